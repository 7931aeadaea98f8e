"""From a target's column to numbers or classes, in training and in new rows alike."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats, Labels
from ebm_engine.data.arguments import MAX_CLASSES, class_labels, find_classes
from ebm_engine.data.reading.conditions import COMPARISONS
from ebm_engine.data.reading.names import matching_column
from ebm_engine.data.spelling import in_known_spelling
from ebm_engine.errors import DataError
from ebm_engine.model import (
    CLASSIFICATION,
    REGRESSION,
    THRESHOLD_TESTS,
    Column,
    ColumnKind,
    Recipe,
    Target,
    Threshold,
    as_levels,
    as_numbers,
    temporal_kind,
)
from ebm_engine.text import CLOCK_KINDS, as_number, either, level_name, listing, number_text

_MOST_NUMBERED_CLASSES = 10


def infer_task(column: pd.Series) -> str:
    if temporal_kind(column) in CLOCK_KINDS:
        column = pd.Series(as_numbers(column, str(column.name)))
    if not types.is_numeric_dtype(column):
        return CLASSIFICATION
    values = column.dropna().unique()
    are_codes = (
        len(values) <= min(_MOST_NUMBERED_CLASSES, column.count() / 4)
        and (values == np.floor(values)).all()
    )
    return CLASSIFICATION if len(values) <= 2 or are_codes else REGRESSION


@dataclass(frozen=True)
class EncodedTarget:
    """An EncodedTarget holds a target's description, its classes and each row's value.

    `values` are numbers, or positions in `classes`. NaN marks a row without a target.
    """

    target: Target
    classes: Labels | None
    values: Floats


def make_target(column: pd.Series, recipe: Recipe) -> EncodedTarget:
    name, present = recipe.target, column.dropna()
    if types.is_datetime64_any_dtype(column):
        raise DataError(f"{name!r} holds dates, and a target must be numbers or classes.")
    if not len(present):
        raise DataError(f"The target {name!r} is empty in every row.")
    if temporal_kind(column) in CLOCK_KINDS:  # as classes, they go by their names
        present = present.astype(object).map(level_name)
    classes: Labels | None = None
    if recipe.task == REGRESSION:
        target = Target.of(name, None)
    elif recipe.threshold is not None:
        column = pd.Series(as_numbers(column, name))
        threshold = Threshold(recipe.threshold_test, recipe.threshold)
        target = Target(Column(name, ColumnKind.NUMBER), threshold=threshold)
        signs, number = THRESHOLD_TESTS[threshold.test][::-1], number_text(threshold.value, 15)
        classes = np.array([f"{sign} {number}" for sign in signs], dtype=object)
    elif recipe.positive:
        target, classes = _grouped_levels(present, recipe)
    else:
        classes = _own_classes(present, name)
        target = Target.of(name, classes)
    values = target_values(target, classes, column)
    if classes is not None and np.nanmin(values) == np.nanmax(values):
        raise _one_class(name, level_name(classes[int(np.nanmax(values))]))
    return EncodedTarget(target, classes, values)


def target_values(target: Target, classes: Labels | None, cells: pd.Series) -> Floats:
    """Give each row's number, or its position in `classes`; NaN if it is missing or unknown.

    A cell may hold a level, or the name of a class.
    """
    if classes is None:
        numbers = as_numbers(cells, target.name or "y")
        return np.where(np.isfinite(numbers), numbers, np.nan)
    if target.is_by_threshold and (
        types.is_numeric_dtype(cells) or temporal_kind(cells) in CLOCK_KINDS
    ):
        return _by_threshold(target, as_numbers(cells, target.name or "y"))
    known = {level_name(label): at for at, label in enumerate(classes)} | {**target.class_of_level}
    codes, levels = as_levels(in_known_spelling(cells, list(known)))
    others = _by_threshold(target, np.array([as_number(level) for level in levels], np.float64))
    positions = [known.get(level, other) for level, other in zip(levels, others, strict=True)]
    return np.array([*positions, np.nan], np.float64)[codes]


def _by_threshold(target: Target, numbers: Floats) -> Floats:
    if target.threshold is None:
        return np.full(len(numbers), target.class_of_others, np.float64)
    passes = COMPARISONS[target.threshold.test](numbers, target.threshold.value)
    return np.where(np.isnan(numbers), np.nan, passes)


def _one_class(name: str, only: str) -> DataError:
    return DataError(
        f"The target {name!r} has only one class, {only!r}. Training needs two or more."
    )


def _own_classes(column: pd.Series, name: str) -> Labels:
    if (distinct := column.nunique()) > MAX_CLASSES:
        raise DataError(
            f"{name!r} has {distinct:,} different values, and the most classes is {MAX_CLASSES}. "
            "Use regression, a threshold or a group of levels."
        )
    if distinct < 2:
        raise _one_class(name, level_name(column.iloc[0]))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return np.asarray(column.cat.remove_unused_categories().cat.categories)
    if types.is_float_dtype(column) and not (column % 1).any() and column.abs().max() < 2**53:
        column = column.astype(np.int64)  # whole numbers that an empty cell had made floats
    return find_classes(class_labels(column))[0]


def levels_in_order(column: pd.Series) -> list[str]:
    return [
        level_name(level) for level in pd.Categorical(column).remove_unused_categories().categories
    ]


def _grouped_levels(column: pd.Series, recipe: Recipe) -> tuple[Target, Labels]:
    name, levels = recipe.target, levels_in_order(column)
    wanted = {level: matching_column(level, levels) for level in recipe.positive}
    if unknown := [level for level, found in wanted.items() if found is None]:
        raise DataError(f"{name!r} has no level {listing(unknown)}. It has {listing(levels, 8)}.")
    inside = [level for level in levels if level in wanted.values()]
    outside = [level for level in levels if level not in inside]
    if len(levels) == 2 and outside:
        own = _own_classes(column, name)
        classes = own if level_name(own[1]) == inside[0] else own[::-1]
        return Target.of(name, classes), classes
    is_number = types.is_numeric_dtype(column)
    target = Target(
        Column(name, ColumnKind.NUMBER if is_number else ColumnKind.CATEGORY),
        {level: int(level in inside) for level in levels},
    )
    is_ordered = is_number or getattr(column.dtype, "ordered", False)
    if is_ordered and len(inside) > 1 and levels == outside + inside:
        labels = [f"below {inside[0]}", f"{inside[0]} or above"]
        target = replace(target, threshold=Threshold(">=", float(inside[0])) if is_number else None)
    else:
        rest = either(outside) if 0 < len(outside) <= 3 else f"not {either(inside)}"
        labels = [rest, either(inside)]
    return target, np.array(labels, dtype=object)
