"""The user's columns as a model's schema means them, whether from a file, a frame or JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data.combining import combined, combined_levels
from ebm_engine.data.reading.dates import date_part
from ebm_engine.data.reading.missing_codes import code_values
from ebm_engine.data.spelling import in_known_spelling
from ebm_engine.errors import DataError
from ebm_engine.model import (
    MISSING,
    UNSEEN,
    Column,
    ColumnKind,
    Feature,
    Model,
    Read,
    Schema,
    Style,
    as_clock,
    as_levels,
    as_numbers,
    as_positions,
    as_seconds,
    clock_column,
)
from ebm_engine.text import CLOCK_KINDS, DAY, DURATION, TIME, level_key

Table = pd.DataFrame | Mapping[str, pd.Series]


def as_trained(model: Model, column: Column, cells: pd.Series) -> pd.Series:
    """Blank the column's missing codes, and spell its levels as training did."""
    if column.kind == ColumnKind.CATEGORY:
        return in_known_spelling(cells, model.levels_by_name.get(column.name, ()), column.missing)
    return _without_codes(model.schema, column, cells)


def _without_codes(schema: Schema, column: Column, cells: pd.Series) -> pd.Series:
    is_text = types.is_string_dtype(cells.dtype) or isinstance(cells.dtype, pd.CategoricalDtype)
    if column.missing and is_text:
        codes, levels = as_levels(cells)
        keys = set(map(level_key, column.missing))
        cells = cells.mask(np.array([*(level_key(one) in keys for one in levels), False])[codes])
    if column.kind in CLOCK_KINDS and is_text:
        minutes_first = schema.notation(column).style == Style.MINUTES_SECONDS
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
    return cells.mask(np.isin(positions, code_values(schema, column)))


def model_columns(model: Model, column: Column, cells: pd.Series) -> dict[str, pd.Series]:
    """Give the column as the model knows it, and then what is derived from it."""
    own, derived = as_trained(model, column, cells), model.derived_from(column)
    dates = _as_dates(own, column.name) if derived else own
    return {column.name: own} | {one.name: date_part(dates, one.part) for one in derived}


def _as_dates(cells: pd.Series, name: str) -> pd.Series:
    if types.is_datetime64_dtype(cells):
        return cells
    return pd.to_datetime(pd.Series(as_seconds(cells, name), cells.index), unit="s")


def read_values(schema: Schema, column: Column, read: Read, cells: pd.Series) -> Floats:
    """Give what a formula reads from a column, whose missing codes come first."""
    if read.levels is not None:
        if schema.training_file is not None:
            cells = in_known_spelling(cells, read.levels, column.missing)
        bins = Feature(column.name, "nominal", levels=read.levels).bins(cells)
        if read.by_position:
            return np.where(bins == UNSEEN, len(read.levels) + 1.0, bins)
        return np.where(bins == MISSING, np.nan, bins > MISSING)
    cells = _without_codes(schema, column, cells)
    if not read.part:
        return as_positions(cells, column.name, column.kind)
    dates = _as_dates(cells, column.name).dt
    return as_numbers(getattr(dates, read.part.replace("weekday", "day_of_week")), column.name)


def formula_values(schema: Schema, name: str, table: Table) -> pd.Series:
    """Compute a formula. A combination takes its parts as they are spelled, as training does."""
    formula = schema.formulas[name]
    if formula.combines:
        return combined(*(table[column] for column in formula.columns)).rename(name)

    def values(read: Read) -> Floats:
        return read_values(schema, schema.column_by_name[read.column], read, table[read.column])

    return pd.Series(formula.values(values), table[formula.columns[0]].index, name=name)


def _combined_as_trained(model: Model, name: str, table: Table, literal: bool) -> pd.Series:
    """Combine two columns, each of which is matched as it would be as a feature."""

    def levels(column: Column) -> tuple[Ints, list[str]]:
        is_loose = model.schema.training_file is not None and not literal
        cells = table[column.name]
        codes, names = as_levels(as_trained(model, column, cells) if is_loose else cells)
        return codes, list(map(model.combined_features[column.name].spelled, names))

    first, second = model.schema.sources_of(name)
    found = combined_levels(levels(first), levels(second))
    return found.set_axis(table[first.name].index).rename(name)


def formula_columns(model: Model, table: Table, literal: bool = False) -> dict[str, pd.Series]:
    """Compute each of the model's formulas whose columns the table has.

    If the levels are `literal`, a combination takes codes and spellings as they stand.
    """
    found = {}
    for name, formula in model.schema.formulas.items():
        try:
            if all(column in table for column in formula.columns):
                found[name] = (
                    _combined_as_trained(model, name, table, literal)
                    if formula.combines
                    else formula_values(model.schema, name, table)
                )
        except DataError:
            if name in model.used_formulas:  # no other column may stop a prediction
                raise
    return found


def with_formula_columns(model: Model, frame: pd.DataFrame, literal: bool = False) -> pd.DataFrame:
    """Add the model's formulas to a frame, in place of any columns that have their names."""
    if not (computed := formula_columns(model, frame, literal)):
        return frame
    return pd.DataFrame(dict(frame.items()) | computed, copy=False)


def with_changes(model: Model, row: pd.DataFrame, changes: Mapping[str, Any]) -> pd.DataFrame:
    """Change some values of a frame of one row. What is derived from them follows."""
    changed = row.copy()
    for name, value in changes.items():
        changed[name] = [value]
    for column in filter(None, map(model.schema.column_by_name.get, changes)):
        for one in model.derived_from(column):
            if one.name not in changes:
                changed[one.name] = model_columns(model, column, changed[column.name])[one.name]
    return with_formula_columns(model, changed) if changes else changed


def exposure_offset(exposure: pd.Series) -> Floats:
    """Return log(exposure), of shape (rows, 1).

    An exposure of zero predicts zero. One that is missing, negative or infinite predicts nothing.
    """
    values = as_numbers(exposure, str(exposure.name))
    with np.errstate(divide="ignore"):
        return np.log(np.where((values >= 0) & np.isfinite(values), values, np.nan))[:, None]
