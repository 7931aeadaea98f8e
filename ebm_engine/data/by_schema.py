"""The user's columns as a model's schema means them, whether from a file, a frame or JSON."""

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.dates import date_part
from ebm_engine.data.reading.missing_codes import code_values
from ebm_engine.data.spelling import in_known_spelling
from ebm_engine.model import Column, ColumnKind, Model, as_levels, as_numbers, as_seconds
from ebm_engine.text import level_key


def as_trained(model: Model, column: Column, cells: pd.Series) -> pd.Series:
    """Blank the column's missing codes, and spell its levels as training did."""
    if column.kind == ColumnKind.CATEGORY:
        return in_known_spelling(cells, model.levels_by_name[column.name], column.missing)
    if not column.missing:
        return cells
    if types.is_string_dtype(cells.dtype) or isinstance(cells.dtype, pd.CategoricalDtype):
        codes, levels = as_levels(cells)
        keys = set(map(level_key, column.missing))
        cells = cells.mask(np.array([*(level_key(one) in keys for one in levels), False])[codes])
    convert = as_seconds if column.kind == ColumnKind.DATE else as_numbers
    return cells.mask(np.isin(convert(cells, column.name), code_values(model.schema, column)))


def model_columns(model: Model, column: Column, cells: pd.Series) -> dict[str, pd.Series]:
    """Give the column as the model knows it, and then what is derived from it."""
    dates = own = as_trained(model, column, cells)
    if (derived := model.derived_from(column)) and not types.is_datetime64_dtype(own):
        dates = pd.to_datetime(pd.Series(as_seconds(own, column.name), own.index), unit="s")
    return {column.name: own} | {one.name: date_part(dates, one.part) for one in derived}


def exposure_offset(exposure: pd.Series) -> Floats:
    """Return log(exposure), of shape (rows, 1).

    An exposure of zero predicts zero. One that is missing, negative or infinite predicts nothing.
    """
    values = as_numbers(exposure, str(exposure.name))
    with np.errstate(divide="ignore"):
        return np.log(np.where((values >= 0) & np.isfinite(values), values, np.nan))[:, None]
