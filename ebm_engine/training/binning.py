"""Choosing a column's bins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError, warn
from ebm_engine.kernels import find_bins
from ebm_engine.model import MAX_BINS, Feature, as_levels, infer_kind
from ebm_engine.text import CLOCK_KINDS, DAY, likely_order, listing
from ebm_engine.training.cuts import METHODS, choose_cuts

_ROUND_UNITS = {"date": DAY, **dict.fromkeys(CLOCK_KINDS, 60)}


def fit_feature(
    name: str, column: pd.Series, declared: Any, max_bins: int, method: str
) -> tuple[Feature, Ints]:
    """Return a column's feature and each row's bin.

    `declared` is None, a kind, a binning method, the levels in order (text) or the cuts (numbers).
    """
    cuts = None
    if declared is None or isinstance(declared, str):
        kind = declared or infer_kind(column)
    elif all(isinstance(level, str) for level in declared):
        return _fit_ordinal(name, column, list(declared))
    else:
        kind, cuts = "continuous", np.unique(np.asarray(declared, dtype=np.float64))
    if kind in METHODS:
        kind, method = "continuous", kind
    if kind == "ordinal":
        return _fit_ordinal(name, column, _own_order(name, column))
    if kind == "nominal":
        codes, names = as_levels(column)
        return _category(name, kind, names), codes + 1
    values = Feature(name, kind).numbers(column)
    distinct, counts = _distinct(values)
    if cuts is None:
        cuts = choose_cuts(method, distinct, counts, max_bins - 1, _ROUND_UNITS.get(kind, 1))
    feature = _numbers(name, kind, distinct, cuts)
    return feature, find_bins(values, feature.cuts)


def _distinct(values: Floats) -> tuple[Floats, Ints]:
    """Return the finite values, sorted, and how often each occurs."""
    ordered = np.sort(values)
    ordered = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
    if not len(ordered):
        return np.zeros(1), np.ones(1, np.int64)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return ordered[starts], np.diff(starts, append=len(ordered))


def _numbers(name: str, kind: str, distinct: Floats, cuts: Floats) -> Feature:
    """Make the numeric feature, without cuts that would leave a bin empty."""
    starts, first = np.unique(distinct.searchsorted(cuts), return_index=True)
    inside = (starts > 0) & (starts < len(distinct))
    starts, cuts = starts[inside], cuts[first[inside]]
    lowest, highest = distinct[np.append(0, starts)], distinct[np.append(starts - 1, -1)]
    return Feature(name, kind, cuts, lowest, highest)


def check_level_count(name: str, levels: int) -> None:
    if levels >= MAX_BINS:
        raise DataError(
            f"Column {name!r} has {levels:,} levels, and the limit is {MAX_BINS - 1:,}. "
            "If it identifies rows, leave it out."
        )


def _category(name: str, kind: str, levels: Sequence[str]) -> Feature:
    check_level_count(name, len(levels))
    return Feature(name, kind, levels=tuple(levels))


def _own_order(name: str, column: pd.Series) -> list[str]:
    """Order the levels by their dtype, or as numbers. Words have no order to go by."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical or types.infer_dtype(column) not in ("string", "mixed", "mixed-integer"):
        levels = as_levels(column.dropna().drop_duplicates().sort_values())[1]
        # pandas sorts the categories of text unless it is given their order.
        if not is_categorical or column.cat.ordered or levels != sorted(levels):
            return levels
    order, is_sure = likely_order(as_levels(column)[1])
    if not is_sure:
        warn(
            f"{name!r} is ordinal, but its order was not given, so it is taken as "
            f"{listing(order)}. List its levels in feature_types, lowest first."
        )
    return order


def _fit_ordinal(name: str, column: pd.Series, order: list[str]) -> tuple[Feature, Ints]:
    present = set(as_levels(column)[1])
    if unlisted := sorted(present.difference(order)):
        raise DataError(f"The order given for {name!r} leaves out {listing(unlisted)}.")
    levels = [level for level in dict.fromkeys(order) if level in present]
    feature = _category(name, "ordinal", levels)
    return feature, feature.bins(column)
