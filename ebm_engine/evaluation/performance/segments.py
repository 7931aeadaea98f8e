"""A column cut into a few named groups of rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.model import Model, as_levels, as_positions, temporal_kind
from ebm_engine.text import DAY, MISSING_LABEL, level_name, listing, natural_order, value_text
from ebm_engine.training import quantile_starts

_RANGES, _MOST_NUMBERS, _MOST_LEVELS = 5, 8, 20
_NUMBERS_PER_RANGE = 2.5
# Each kind of period has its code in pandas, and the form of its label.
PERIODS = {
    "day": ("D", "%Y-%m-%d"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "%Y Q%q"),
    "year": ("Y", "%Y"),
}


@dataclass(frozen=True)
class Segments:
    """Segments divide the rows into named groups.

    `codes` holds each row's position in `labels`. Every label has rows.
    """

    codes: Ints
    labels: list[str]

    def rows(self, label: str) -> Flags:
        if label not in self.labels:
            raise ParameterError(
                f"There is no group {label!r}. There are {listing(self.labels, 25)}."
            )
        return np.asarray(self.codes == self.labels.index(label))


def segments(column: pd.Series) -> Segments:
    """Group the rows by level, or into ranges with about equal rows. Missing values come last."""
    if kind := line_kind(column):
        return _with_missing(*_ranges(column, kind, _RANGES, _MOST_NUMBERS))
    return _with_missing(*_levels(column, _MOST_LEVELS))


def ordered_segments(column: pd.Series, ranges: int, most_levels: int | None = None) -> Segments:
    """Group the rows more finely, with levels in their own order and not by size.

    Numbers with a few more values than `ranges`, such as the hours of a day, each keep their own.
    """
    if kind := line_kind(column):
        return _with_missing(*_ranges(column, kind, ranges, int(_NUMBERS_PER_RANGE * ranges)))
    codes, labels = _levels(column, most_levels or len(column))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        order = [level_name(level) for level in column.dtype.categories]
    else:
        order = natural_order(as_levels(column.drop_duplicates())[1])
    places = {label: at for at, label in enumerate(order)}
    ranked = np.argsort([places.get(label, len(order)) for label in labels], kind="stable")
    return _with_missing(np.append(np.argsort(ranked), -1)[codes], [labels[at] for at in ranked])


def periods(dates: pd.Series, unit: str) -> Segments:
    """Group dates by one of the `PERIODS`, in order of time."""
    seconds = as_positions(dates, str(dates.name), "date")
    days, distinct = pd.factorize(np.floor(seconds / DAY), sort=True)
    stamps = pd.DatetimeIndex(distinct.astype(np.int64).astype("datetime64[D]"))
    codes, found = pd.factorize(stamps.to_period(PERIODS[unit][0]))
    labels = [period.strftime(PERIODS[unit][1]) for period in pd.PeriodIndex(found)]
    return _with_missing(np.append(codes, -1)[days], labels)


def group_title(model: Model, name: str, label: str) -> str:
    return relabelled(label, model.schema.caption(name).labels)


def relabelled(label: str, labels: Mapping[str, str]) -> str:
    """Put the user's labels in place of the codes in a level's or a range's text."""
    if label in labels:
        return labels[label]
    return " to ".join(labels.get(end.replace(",", ""), end) for end in label.split(" to "))


def line_kind(column: pd.Series) -> str | None:
    """Name the kind of a column whose values lie along a line, as numbers and dates do."""
    is_number = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    return temporal_kind(column) or ("number" if is_number else None)


def _with_missing(codes: Ints, labels: list[str]) -> Segments:
    if (codes < 0).any():
        codes = np.where(codes < 0, len(labels), codes)
        labels.append(f"({MISSING_LABEL})" if MISSING_LABEL in labels else MISSING_LABEL)
    return Segments(codes, labels)


def _ranges(column: pd.Series, kind: str, ranges: int, most_numbers: int) -> tuple[Ints, list[str]]:
    values = as_positions(column, str(column.name), kind)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    starts = np.arange(len(distinct))
    if len(distinct) > most_numbers:
        starts = np.append(0, quantile_starts(counts, ranges))
    ends = distinct[np.column_stack([starts, np.append(starts[1:], 0)[: len(starts)] - 1])]
    for digits in (5, 17):
        texts = [[value_text(end, kind, digits) for end in both] for both in ends]
        labels = [low if low == high else f"{low} to {high}" for low, high in texts]
        if len(set(labels)) == len(labels):
            break
    codes = np.searchsorted(distinct[starts], values, side="right") - 1
    return np.where(np.isnan(values), -1, codes), labels


def _levels(column: pd.Series, most: int) -> tuple[Ints, list[str]]:
    codes, names = as_levels(column)
    by_size = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable")
    kept = by_size[: most if len(names) <= most else most - 1]
    positions = np.full(len(names) + 1, len(kept))
    positions[kept], positions[-1] = np.arange(len(kept)), -1
    rest = [f"{len(names) - len(kept):,} rarer values"] * (len(kept) < len(names))
    return positions[codes], [names[level] for level in kept] + rest
