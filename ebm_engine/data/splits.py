"""Which rows are held out: the test rows, and the folds of a cross-validation."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags, Ints
from ebm_engine.data.arguments import group_codes
from ebm_engine.data.rows import Rows
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import Recipe

TEST_SHARE = 0.2


class Fold(NamedTuple):
    """A Fold marks the rows to train on, and those to measure on."""

    training: Flags
    held_out: Flags


def draw_folds(rows: Rows, count: int) -> list[Fold]:
    """Draw folds that move forward in time if the rows span any, and shuffled ones if not.

    There are fewer than `count` if some would hold out no row.
    """
    is_by_group = rows.groups is not None and not rows.spans_time
    units = (
        np.unique(rows.groups, return_inverse=True)[1]
        if is_by_group and rows.groups is not None
        else np.arange(len(rows))
    )
    if not (isinstance(count, Integral) and 2 <= count <= units.max() + 1):
        what = "groups" if is_by_group else "rows"
        raise ParameterError(
            f"folds must be from 2 to the number of {what}, {units.max() + 1}, not {count!r}."
        )
    folds = _forward_folds(rows, count) if rows.spans_time else _shuffled_folds(rows, units, count)
    return [fold for fold in folds if fold.held_out.any()]


def _shuffled_folds(rows: Rows, units: Ints, count: int) -> list[Fold]:
    """Hold out whole groups, or else an even share of each class.

    Rows are never held out if that would leave their class without any.
    """
    order = np.random.default_rng(0).permutation(units.max() + 1)
    if rows.classes is not None and rows.groups is None:
        order = order[np.argsort(rows.codes[order], kind="stable")]
    fold_of_row = (np.argsort(order) % count)[units]
    parts = [fold_of_row == number for number in range(count)]
    if rows.classes is not None:
        parts = [part & np.isin(rows.codes, rows.codes[~part]) for part in parts]
    return [Fold(~part, part) for part in parts]


def _forward_folds(rows: Rows, count: int) -> list[Fold]:
    """Cut the rows into periods, and hold out each but the first from those before it.

    Rows at one moment stay together, and those without a time are always trained on.
    """
    assert rows.times is not None
    times, ordered = rows.times, np.sort(rows.times[rows.times >= 0])
    earliest = max(
        len(ordered) // (count + 1),
        int(ordered.searchsorted(max(_learnable_from(rows), ordered[0]), "right")),
    )
    if earliest == len(ordered):
        raise DataError(
            f"Some values of {rows.name or 'y'!r} occur only at the latest time, so no earlier "
            "rows can be trained on to predict later ones."
        )
    starts = np.unique(ordered[earliest + np.arange(count) * (len(ordered) - earliest) // count])
    return [
        Fold(times < start, (times >= start) & (times < end))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    ]


def _learnable_from(rows: Rows) -> int:
    """Find the first time by which every class has occurred, or two different numbers have."""
    first_times = np.sort(pd.Series(rows.times).groupby(rows.values).min())
    return int((first_times[:2] if rows.classes is None else first_times)[-1])


def time_ranks(times: pd.Series, name: str) -> Ints:
    """Number the moments from the earliest, with -1 for a row that has none."""
    if types.is_string_dtype(times) and not getattr(times.dtype, "ordered", False):
        raise DataError(
            f"{name!r} is text. A split by time needs dates, numbers or an ordered category."
        )
    return pd.factorize(times, sort=True)[0]


def choose_test_rows(frame: pd.DataFrame, rows: Rows, recipe: Recipe) -> Flags:
    """Mark a fifth of the rows, which all have a target. The same table gives the same rows."""
    rng = np.random.default_rng(0)
    if recipe.time is not None:
        return _latest_rows(frame[recipe.time], recipe.time)
    if recipe.group is not None:
        groups = group_codes(frame[recipe.group])
        order = rng.permutation(groups.max() + 1)
        sizes = np.bincount(groups)[order]
        if len(order) < 3:
            raise DataError(
                f"{recipe.group!r} has only two groups. A split by group needs three or more."
            )
        taken = np.abs(sizes.cumsum()[:-2] - TEST_SHARE * len(rows)).argmin() + 1
        return np.isin(groups, order[:taken])
    order = rng.permutation(len(rows))
    test = np.zeros(len(rows), bool)
    if rows.classes is not None:
        order = order[np.argsort(rows.values[order], kind="stable")]
    elif recipe.event is not None:
        order = order[np.argsort(rows.values[order] >= 0, kind="stable")]
    test[order[2 :: round(1 / TEST_SHARE)]] = True
    if rows.classes is not None:  # a class of one row stays in training
        test &= np.bincount(rows.codes)[rows.codes] > 1
    return test


def _latest_rows(times: pd.Series, name: str) -> Flags:
    """Mark the latest rows as the test rows.

    Rows at one moment stay together, and those without a time go to training.
    """
    codes = time_ranks(times, name)
    if codes.max() < 1:
        raise DataError(
            f"{name!r} has fewer than two different values, so it cannot split the rows."
        )
    from_here_on = np.bincount(codes[codes >= 0])[::-1].cumsum()[::-1]
    return np.asarray(codes > np.abs(from_here_on[1:] - TEST_SHARE * len(times)).argmin())
