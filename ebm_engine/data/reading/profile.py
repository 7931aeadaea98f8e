"""What each column of a table is like."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.data.reading.table import Table, reading_of
from ebm_engine.model import MAX_BINS, ColumnRule, as_levels, as_positions, temporal_kind
from ebm_engine.text import CLOCK_KINDS, DAY, clock_step, value_text

_BARS = 16
_LEAST_ROWS_FOR_IDENTIFIER = 12
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|index|idx|no|nr|row|serial)\.?$|^id[\W_])|[^A-Z](ID|Id)$|^ID[a-z]|^.?ID$|번호$|番号$"
)


@dataclass(frozen=True)
class ColumnProfile:
    """A ColumnProfile sums up one column of a table.

    `reason` says why the column is not used as a feature unless the user asks.
    """

    name: str
    type: str
    missing: int
    distinct: int
    summary: str
    bars: list[tuple[str, int]]
    reason: str | None = None


def profile_table(table: Table) -> list[ColumnProfile]:
    rules = reading_of(table).options.columns
    return [
        profile_column(str(name), column, rules.get(str(name), ColumnRule()).kind)
        for name, column in table.frame.items()
    ]


def profile_column(name: str, column: pd.Series, declared: str | None = None) -> ColumnProfile:
    present = column.dropna()
    if (temporal := temporal_kind(column)) or types.is_numeric_dtype(column):
        kind, values = temporal or "number", as_positions(present, name, temporal)
        distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        summary, bars = _describe_numbers(distinct, counts, kind)
        if infinite := int(np.isinf(values).sum()):
            summary += f"; {infinite:,} infinite"
        levels = len(distinct)
        reason = None if temporal else why_numbers_identify(name, values, distinct)
    else:
        codes, names = as_levels(present)
        rows = pd.Series(np.bincount(codes[codes >= 0], minlength=len(names)), index=names)
        is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
        order = [str(level) for level in column.cat.categories] if is_ordered else None
        shown = rows.reindex(order).dropna()[:_BARS] if order else rows.nlargest(_BARS)
        bars = [(str(level)[:60], int(size)) for level, size in shown.items()]
        summary = (" < " if order else ", ").join(level for level, _ in bars[:4]) + ", …" * (
            len(names) > 4
        )
        kind, levels = "ordered" if is_ordered else "category", len(names)
        reason = why_text_identifies(name, levels, len(present))
    if declared is not None:
        reason = f"you marked it as {declared}" if declared in ("identifier", "ignored") else None
    kind = declared or ("identifier" if reason else kind)
    return ColumnProfile(name, kind, len(column) - len(present), levels, summary, bars, reason)


def _describe_numbers(
    distinct: np.ndarray, counts: np.ndarray, kind: str
) -> tuple[str, list[tuple[str, int]]]:
    if not len(distinct):
        return "no values", []

    def text(value: float) -> str:
        return value_text(value, kind, 5)[: 16 if kind == "date" else None]

    median = distinct[np.searchsorted(counts.cumsum(), counts.sum() / 2)]
    summary = f"{text(distinct[0])} to {text(distinct[-1])}, median {text(median)}"
    if len(distinct) <= _BARS:
        return summary, [
            (text(value), int(size)) for value, size in zip(distinct, counts, strict=True)
        ]
    # Round edges give each bar of whole numbers the same count of possible values.
    rough = max(distinct[-1] / _BARS - distinct[0] / _BARS, 1e-300)
    unit = DAY if kind == "date" and rough > DAY else 10 ** np.floor(np.log10(rough))
    step = clock_step(rough) if kind in CLOCK_KINDS else unit * np.ceil(rough / unit)
    first = np.floor(distinct[0] / step + 1e-9)
    sizes = np.bincount((np.floor(distinct / step + 1e-9) - first).astype(np.intp), counts)
    return summary, [
        (f"{text((first + i) * step)} to <{text((first + i + 1) * step)}", int(size))
        for i, size in enumerate(sizes)
    ]


def why_numbers_identify(name: str, values: np.ndarray, distinct: np.ndarray) -> str | None:
    rows = len(values)
    if rows < _LEAST_ROWS_FOR_IDENTIFIER or (distinct % 1).any():
        return None
    if _IDENTIFIER_NAME.search(name) and len(distinct) > max(
        _LEAST_ROWS_FOR_IDENTIFIER - 1, rows / 20
    ):
        return "its name and its many whole numbers suggest an identifier"
    are_years = distinct[0] >= 1800 and distinct[-1] <= 2200 if len(distinct) else False
    if len(distinct) == rows and distinct[-1] - distinct[0] < 1.4 * rows and not are_years:
        return "it numbers the rows"
    return None


def why_text_identifies(name: str, levels: int, rows: int) -> str | None:
    if rows >= _LEAST_ROWS_FOR_IDENTIFIER and levels >= 0.9 * rows:
        return f"{'every' if levels == rows else 'almost every'} row has a value of its own"
    if levels >= MAX_BINS:
        return f"it has {levels:,} different values"
    if _IDENTIFIER_NAME.search(name) and levels > max(50, rows / 20):
        return "its name and its many values suggest an identifier"
    return None
