"""A column cut into a few named groups of rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.model import as_levels, as_positions, temporal_kind
from ebm_engine.text import MISSING_LABEL, listing, value_text
from ebm_engine.training import quantile_starts

_RANGES, _MOST_NUMBERS, _MOST_LEVELS = 5, 8, 20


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
    if (kind := temporal_kind(column)) or (
        types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    ):
        codes, labels = _ranges(column, kind or "number")
    else:
        codes, labels = _levels(column)
    if (codes < 0).any():
        codes = np.where(codes < 0, len(labels), codes)
        labels.append(f"({MISSING_LABEL})" if MISSING_LABEL in labels else MISSING_LABEL)
    return Segments(codes, labels)


def _ranges(column: pd.Series, kind: str) -> tuple[Ints, list[str]]:
    values = as_positions(column, str(column.name), kind)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    starts = np.arange(len(distinct))
    if len(distinct) > _MOST_NUMBERS:
        starts = np.append(0, quantile_starts(counts, _RANGES))
    ends = distinct[np.column_stack([starts, np.append(starts[1:], 0)[: len(starts)] - 1])]
    for digits in (5, 17):
        texts = [[value_text(end, kind, digits) for end in both] for both in ends]
        labels = [low if low == high else f"{low} to {high}" for low, high in texts]
        if len(set(labels)) == len(labels):
            break
    codes = np.searchsorted(distinct[starts], values, side="right") - 1
    return np.where(np.isnan(values), -1, codes), labels


def _levels(column: pd.Series) -> tuple[Ints, list[str]]:
    codes, names = as_levels(column)
    by_size = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable")
    kept = by_size[: _MOST_LEVELS if len(names) <= _MOST_LEVELS else _MOST_LEVELS - 1]
    positions = np.full(len(names) + 1, len(kept))
    positions[kept], positions[-1] = np.arange(len(kept)), -1
    rest = [f"{len(names) - len(kept):,} rarer values"] * (len(kept) < len(names))
    return positions[codes], [names[level] for level in kept] + rest
