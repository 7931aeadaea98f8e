"""What an export reads: the original columns, and how each feature's bin follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import WEEKDAYS, code_values
from ebm_engine.export.levels import Levels
from ebm_engine.model import (
    MISSING,
    Column,
    ColumnKind,
    Feature,
    Formula,
    Model,
    Read,
    Schema,
    Style,
)

NUMBER, DATE, TIME, DURATION, CATEGORY = (kind.value for kind in ColumnKind)


@dataclass(frozen=True)
class InputColumn:
    """An InputColumn is one of the user's columns that an export reads.

    `missing` has the numbers, or the seconds, that the recipe declares missing. `minutes_first`
    says that training read the duration 3:45 as minutes and seconds.
    """

    name: str
    kind: str
    missing: tuple[float, ...] = ()
    unit: str = ""
    minutes_first: bool = False


@dataclass(frozen=True, eq=False)
class Operand:
    """An Operand is what a formula reads: a column's value, or its date's `part`.

    With `levels` it is 1 for any of them, 0 for an unseen one, and missing for bin 0. If it goes
    `by_position`, it is the level's bin itself.
    """

    column: InputColumn
    part: str | None
    levels: Levels | None
    by_position: bool = False


@dataclass(frozen=True, eq=False)
class Input:
    """An Input says how a feature's bin follows from a column. Bin 0 is for missing values.

    With `levels`, they give the bin, and the last is for unseen levels. Otherwise the bin is 1
    plus the number of `cuts` at or below the column's value, or its date's `part` (Monday is 0).
    `model_bins` gives the feature's own bin for each of these, or `feature.n_bins` for unseen.

    The `column` of a `formula` only names its result. `operands` has what it reads, by step.
    That of a combination gives a number for each two levels, which the `cuts` tell apart.
    """

    feature: Feature
    column: InputColumn
    part: str | None
    levels: Levels | None
    cuts: Floats
    model_bins: Ints
    formula: Formula | None = None
    operands: Mapping[int, Operand] = field(default_factory=dict)

    @property
    def readings(self) -> list[Operand]:
        """List what is read from the user's columns."""
        return list(self.operands.values()) or [Operand(self.column, self.part, self.levels)]


def read_inputs(model: Model) -> tuple[dict[int, Input], InputColumn | None]:
    """Give an input for each feature in use, by its position in the model, and any exposure."""
    schema = model.schema
    inputs = {at: _input(model, at) for at in model.used_features}
    return inputs, _input_column(schema, schema.exposure) if schema.exposure else None


def _input_column(schema: Schema, column: Column) -> InputColumn:
    codes = code_values(schema, column)
    minutes_first = schema.notation(column).style == Style.MINUTES_SECONDS
    return InputColumn(column.name, column.kind.value, codes, column.unit or "", minutes_first)


def _input(model: Model, position: int) -> Input:
    schema, feature = model.schema, model.features[position]
    source, derived = schema.source_of(feature.name), schema.derived_by_name.get(feature.name)
    column, part = _input_column(schema, source), derived.part if derived else None
    if position in model.arithmetic:
        formula, cuts, bins = model.arithmetic[position]
        operands = {at: _operand(schema, read) for at, read in formula.reads.items()}
        bins = bins % (feature.n_bins + 1)  # unseen goes last
        return Input(feature, column, None, None, cuts, bins, formula, operands)
    if not feature.has_levels:
        return Input(feature, column, part, None, feature.cuts, np.arange(feature.n_bins))
    if part:
        return Input(feature, column, part, None, *_part_as_ranges(feature, part))
    levels = Levels(feature.levels, source.missing, is_loose=schema.training_file is not None)
    return Input(feature, column, None, levels, feature.cuts, np.arange(feature.n_bins + 1))


def _operand(schema: Schema, read: Read) -> Operand:
    source, is_loose = schema.column_by_name[read.column], schema.training_file is not None
    levels = None if read.levels is None else Levels(read.levels, source.missing, is_loose)
    return Operand(_input_column(schema, source), read.part, levels, read.by_position)


def _part_as_ranges(feature: Feature, part: str) -> tuple[Floats, Ints]:
    """Return the cuts for a date's part, and the model's bin for each range.

    A date's part is a whole number, so a range for each value stands in for its levels.
    """
    if part == "weekday":
        names = dict(enumerate(WEEKDAYS))
    else:
        seen = [int(level) for level in feature.levels] or [0]
        names = {value: str(value) for value in range(min(seen) - 1, max(seen) + 2)}
    bins = feature.bins(pd.Series(list(names.values()))) % (feature.n_bins + 1)  # unseen goes last
    return np.array(list(names)[1:], np.float64), np.append(MISSING, bins)
