"""Which rows are held out: the test rows, and the folds of a cross-validation."""

from numbers import Integral

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags
from ebm_engine.data.arguments import group_codes
from ebm_engine.data.rows import Rows
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import Recipe

TEST_SHARE = 0.2


def draw_folds(rows: Rows, count: int) -> list[Flags]:
    """Mark the rows that each fold holds out: whole groups, or else an even share of each class.

    Rows are never held out if that would leave their class without any.
    """
    units = (
        np.arange(len(rows))
        if rows.groups is None
        else np.unique(rows.groups, return_inverse=True)[1]
    )
    if not (isinstance(count, Integral) and 2 <= count <= units.max() + 1):
        what = "rows" if rows.groups is None else "groups"
        raise ParameterError(
            f"folds must be from 2 to the number of {what}, {units.max() + 1}, not {count!r}."
        )
    order = np.random.default_rng(0).permutation(units.max() + 1)
    if rows.classes is not None and rows.groups is None:
        order = order[np.argsort(rows.codes[order], kind="stable")]
    fold_of_row = (np.argsort(order) % count)[units]
    folds = [fold_of_row == number for number in range(count)]
    if rows.classes is None:
        return folds
    return [fold & np.isin(rows.codes, rows.codes[~fold]) for fold in folds]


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
    test[order[2 :: round(1 / TEST_SHARE)]] = True
    if rows.classes is not None:  # a class of one row stays in training
        test &= np.bincount(rows.codes)[rows.codes] > 1
    return test


def _latest_rows(times: pd.Series, name: str) -> Flags:
    """Mark the latest rows as the test rows.

    Rows at one moment stay together, and those without a time go to training.
    """
    if types.is_string_dtype(times) and not getattr(times.dtype, "ordered", False):
        raise DataError(
            f"{name!r} is text. A split by time needs dates, numbers or an ordered category."
        )
    codes, moments = pd.factorize(times, sort=True)
    if len(moments) < 2:
        raise DataError(
            f"{name!r} has fewer than two different values, so it cannot split the rows."
        )
    from_here_on = np.bincount(codes[codes >= 0])[::-1].cumsum()[::-1]
    return np.asarray(codes > np.abs(from_here_on[1:] - TEST_SHARE * len(times)).argmin())
