"""From a table to a training problem: the target, the other columns' roles, and the test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags, Floats, Ints, Labels
from ebm_engine.data.arguments import MAX_CLASSES, class_labels, find_classes
from ebm_engine.data.reading.conditions import COMPARISONS
from ebm_engine.data.reading.names import matching_column
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import as_levels, as_numbers
from ebm_engine.text import either, level_name, listing, number_text

CLASSIFICATION, REGRESSION = TASKS = ("classification", "regression")
THRESHOLD_TESTS = {">=": ("≥", "<"), ">": (">", "≤"), "<=": ("≤", ">"), "<": ("<", "≥")}
_MOST_NUMBERED_CLASSES = 10


@dataclass(frozen=True)
class Recipe:
    """A classification target can be made from `positive` levels, or from a `threshold`.

    Test rows are the latest by `time`, or else whole values of `group`, or else random.
    """

    target: str
    task: str
    features: tuple[str, ...]
    positive: tuple[str, ...] = ()
    threshold: float | None = None
    threshold_test: str = ">="
    weight: str | None = None
    exposure: str | None = None
    group: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        used = (self.target, self.weight, self.exposure, self.group)
        object.__setattr__(
            self, "features", tuple(name for name in self.features if name not in used)
        )
        object.__setattr__(self, "positive", tuple(self.positive))
        if self.target in (self.weight, self.exposure, self.group):
            raise ParameterError(
                f"The target {self.target!r} cannot also be the weight, exposure or group."
            )
        if self.task == REGRESSION and (self.positive or self.threshold is not None):
            raise ParameterError(
                "A positive class or a threshold makes a classification, not a regression."
            )
        if self.task == CLASSIFICATION and self.exposure:
            raise ParameterError(
                "An exposure needs a regression with a Poisson, gamma or Tweedie objective."
            )
        if not self.features:
            raise ParameterError("There is no feature to train on. Choose at least one.")


def infer_task(column: pd.Series) -> str:
    if not types.is_numeric_dtype(column):
        return CLASSIFICATION
    values = column.dropna().unique()
    are_codes = (
        len(values) <= min(_MOST_NUMBERED_CLASSES, column.count() / 4)
        and (values == np.floor(values)).all()
    )
    return CLASSIFICATION if len(values) <= 2 or are_codes else REGRESSION


@dataclass(frozen=True)
class Target:
    """`values` are numbers, or positions in `classes`; NaN where the row has no target."""

    values: Floats
    classes: Labels | None = None


def make_target(column: pd.Series, recipe: Recipe) -> Target:
    name, present = recipe.target, column.notna().to_numpy()
    if types.is_datetime64_any_dtype(column):
        raise DataError(f"{name!r} holds dates, and a target must be numbers or classes.")
    if not present.any():
        raise DataError(f"The target {name!r} is empty in every row.")
    if recipe.task == REGRESSION:
        return Target(as_numbers(column, name))
    if recipe.threshold is not None:
        chosen = COMPARISONS[recipe.threshold_test](as_numbers(column, name), recipe.threshold)
        signs = THRESHOLD_TESTS[recipe.threshold_test][::-1]
        classes = np.array(
            [f"{sign} {number_text(recipe.threshold, 15)}" for sign in signs], dtype=object
        )
    elif recipe.positive:
        chosen, classes = _group_levels(column, recipe)
    else:
        if (distinct := column.nunique()) > MAX_CLASSES:
            raise DataError(
                f"{name!r} has {distinct:,} different values, and the most classes is "
                f"{MAX_CLASSES}. "
                "Use regression, a threshold or a group of levels."
            )
        classes, codes = _own_classes(column[present], name)
        values = np.full(len(column), np.nan)
        values[present] = codes
        return Target(values, classes)
    if chosen[present].all() or not chosen[present].any():
        only = classes[int(chosen[present][0])]
        raise DataError(
            f"The target {name!r} has only one class, {only!r}. Training needs two or more."
        )
    return Target(np.where(present, chosen, np.nan), classes)


def _own_classes(column: pd.Series, name: str) -> tuple[Labels, Ints]:
    if column.nunique() < 2:
        only = level_name(column.iloc[0])
        raise DataError(
            f"The target {name!r} has only one class, {only!r}. Training needs two or more."
        )
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        used = column.cat.remove_unused_categories()
        return used.cat.categories.to_numpy(), used.cat.codes.to_numpy()
    if types.is_float_dtype(column) and not (column % 1).any() and column.abs().max() < 2**53:
        column = column.astype(np.int64)  # whole numbers that an empty cell had made floats
    return find_classes(class_labels(column))


def levels_in_order(column: pd.Series) -> list[str]:
    return [
        level_name(level) for level in pd.Categorical(column).remove_unused_categories().categories
    ]


def _group_levels(column: pd.Series, recipe: Recipe) -> tuple[Flags, Labels]:
    levels = levels_in_order(column)
    wanted = {level: matching_column(level, levels) for level in recipe.positive}
    if unknown := [level for level, found in wanted.items() if found is None]:
        raise DataError(
            f"{recipe.target!r} has no level {listing(unknown)}. It has {listing(levels, 8)}."
        )
    inside = [level for level in levels if level in wanted.values()]
    outside = [level for level in levels if level not in inside]
    codes, names = as_levels(column)
    chosen = np.array([*(name in inside for name in names), False])[codes]
    if len(levels) <= 2:
        own = _own_classes(column.dropna(), recipe.target)[0]
        return chosen, own if inside == levels[1:] else own[::-1]
    is_ordered = types.is_numeric_dtype(column) or getattr(column.dtype, "ordered", False)
    if is_ordered and len(inside) > 1 and levels == outside + inside:
        return chosen, np.array([f"below {inside[0]}", f"{inside[0]} or above"], dtype=object)
    rest = either(outside) if 0 < len(outside) <= 3 else f"not {either(inside)}"
    return chosen, np.array([rest, either(inside)], dtype=object)


def exposure_offset(frame: pd.DataFrame, name: str) -> Floats:
    """log(exposure), of shape (rows, 1); NaN where the exposure is missing, zero or negative."""
    exposure = as_numbers(frame[name], name)
    return np.log(np.where((exposure > 0) & np.isfinite(exposure), exposure, np.nan))[:, None]
