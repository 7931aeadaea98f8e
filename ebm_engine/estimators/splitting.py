"""The columns by which a model's table was split, found again in a user's rows."""

from typing import Any

import pandas as pd
from pandas.api import types

from ebm_engine.data import as_trained, named_column
from ebm_engine.errors import DataError, warn
from ebm_engine.model import Column, ColumnKind, ColumnRule, Model, as_seconds


def own_groups(model: Model, X: Any) -> pd.Series | None:
    if not (name := model.recipe and model.recipe.group):
        return None
    if (cells := named_column(X, name)) is None:
        warn(f"X lacks {name!r}, so a group's rows may be on both sides of a split. Give groups=.")
    return cells


def own_times(model: Model, X: Any) -> pd.Series | None:
    if not (name := model.recipe and model.recipe.time):
        return None
    try:
        return _as_times(model, name, named_column(X, name))
    except DataError as error:
        warn(f"The folds are shuffled, which understates the error on later rows. {error}")
        return None


def _as_times(model: Model, name: str, cells: pd.Series | None) -> pd.Series:
    """Read the cells as the training table's were, whether or not they are a feature."""
    if cells is None:
        raise DataError(f"X lacks {name!r}. Add it, or give times=.")
    file = model.schema.training_file
    rule = file.options.columns.get(name, ColumnRule()) if file else ColumnRule()
    known = model.schema.column_by_name.get(name)
    if order := known.order if known else rule.order:
        ranks = {level: rank for rank, level in enumerate(order)}
        return cells.astype(str).map(ranks)
    if getattr(cells.dtype, "ordered", False):
        return cells
    kind = ColumnKind.NUMBER if types.is_numeric_dtype(cells) else ColumnKind.DATE
    cells = as_trained(model, Column(name, kind, rule.missing), cells)
    return cells if kind == ColumnKind.NUMBER else pd.Series(as_seconds(cells, name))
