"""The user's columns as a model's schema means them, whether from a file, a frame or JSON."""

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.dates import date_part
from ebm_engine.data.reading.missing_codes import code_values
from ebm_engine.data.spelling import in_known_spelling
from ebm_engine.model import (
    Column,
    ColumnKind,
    Model,
    Style,
    as_clock,
    as_levels,
    as_numbers,
    as_positions,
    as_seconds,
    clock_column,
)
from ebm_engine.text import CLOCK_KINDS, DAY, DURATION, TIME, level_key


def as_trained(model: Model, column: Column, cells: pd.Series) -> pd.Series:
    """Blank the column's missing codes, and spell its levels as training did."""
    if column.kind == ColumnKind.CATEGORY:
        return in_known_spelling(cells, model.levels_by_name[column.name], column.missing)
    is_text = types.is_string_dtype(cells.dtype) or isinstance(cells.dtype, pd.CategoricalDtype)
    if column.missing and is_text:
        codes, levels = as_levels(cells)
        keys = set(map(level_key, column.missing))
        cells = cells.mask(np.array([*(level_key(one) in keys for one in levels), False])[codes])
    if column.kind in CLOCK_KINDS and is_text:
        minutes_first = model.schema.notation(column).style == Style.MINUTES_SECONDS
        seconds = as_clock(cells, column.name, column.kind, minutes_first)
        is_time = column.kind == TIME and not ((seconds < 0) | (seconds >= DAY)).any()
        cells = (
            clock_column(seconds, TIME if is_time else DURATION)
            .set_axis(cells.index)
            .rename(column.name)
        )
    if not column.missing:
        return cells
    positions = as_positions(cells, column.name, column.kind)
    return cells.mask(np.isin(positions, code_values(model.schema, column)))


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
