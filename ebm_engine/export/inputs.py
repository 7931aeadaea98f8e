"""What an export reads: the original columns, and how each feature's bin follows from them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import WEEKDAYS, DateReader, NumberReader
from ebm_engine.export.levels import Levels
from ebm_engine.model import MISSING, Feature, Model, as_numbers, as_seconds
from ebm_engine.scoring import Source, Training, role

NUMBER, DATE, CATEGORY = "number", "date", "category"
DAY = 86_400


@dataclass(frozen=True)
class Column:
    """`missing` has the numbers, or dates in seconds, that the recipe declares missing."""

    name: str
    kind: str
    missing: tuple[float, ...] = ()
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Input:
    """A feature. Bin 0 is for missing values.

    With `levels`, they give the bin, and the last is for unseen levels. Otherwise the bin is 1
    plus the number of `cuts` at or below the column's value, or its date's `part` (Monday is 0).
    `model_bins` gives the feature's own bin for each of these, or `feature.n_bins` for unseen.
    """

    feature: Feature
    column: Column
    part: str | None
    levels: Levels | None
    cuts: Floats
    model_bins: Ints


def read_inputs(model: Model) -> tuple[dict[int, Input], Column | None]:
    """An input for each feature in use, by its position in the model, and any exposure."""
    training = Training(model)
    origins: dict[str, tuple[Source, Column, str | None]] = {}
    for source in training.needed():
        column = Column(source.name, str(source.type), _codes(source, training), source.unit or "")
        parts: dict[str, str | None] = {source.name: None, **source.parts}
        origins |= {name: (source, column, part) for name, part in parts.items()}
    inputs = {
        at: _input(model.features[at], *origins[model.features[at].name], model.recipe is not None)
        for at in model.used_features
    }
    exposure = role(model, "exposure")
    return inputs, origins[exposure][1] if exposure else None


def _input(
    feature: Feature, source: Source, column: Column, part: str | None, has_recipe: bool
) -> Input:
    if not feature.has_levels:
        return Input(feature, column, part, None, feature.cuts, np.arange(feature.n_bins))
    if part:
        return Input(feature, column, part, None, *_part_as_ranges(feature, part))
    levels = Levels(feature.levels, source.missing, is_loose=has_recipe)
    return Input(feature, column, None, levels, feature.cuts, np.arange(feature.n_bins + 1))


def _codes(source: Source, training: Training) -> tuple[float, ...]:
    """The values that are declared missing, read as the training file's cells were."""
    if source.type == CATEGORY or not source.missing:
        return ()
    cells, options, habits = pa.chunked_array([source.missing]), training.options, training.habits
    if source.type == DATE:
        dates = DateReader(options.day_first, bool(habits.day_first), is_sure=True)
        parsed = dates.read(cells, forced=True)
    else:
        numbers = NumberReader(options.decimal, habits.decimal or ".")
        parsed = numbers.read(cells, forced=True, unit=source.unit)
    assert parsed is not None
    convert = as_seconds if source.type == DATE else as_numbers
    return tuple(convert(pd.Series(parsed.values).dropna(), source.name).tolist())


def _part_as_ranges(feature: Feature, part: str) -> tuple[Floats, Ints]:
    """A date's part is a whole number, so a range for each value stands in for its levels."""
    if part == "weekday":
        names = dict(enumerate(WEEKDAYS))
    else:
        seen = [int(level) for level in feature.levels] or [0]
        names = {value: str(value) for value in range(min(seen) - 1, max(seen) + 2)}
    bins = feature.bins(pd.Series(list(names.values()))) % (feature.n_bins + 1)  # unseen goes last
    return np.array(list(names)[1:], np.float64), np.append(MISSING, bins)
