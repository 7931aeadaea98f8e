"""What the readers of numbers, dates, times and levels share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Flags, Ints
from ebm_engine.model import Notation
from ebm_engine.text import count

MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "nat", "null", "none", "nil", "missing", "\\n"}
    | {"-", "--", "---", "\u2013", "\u2014", "\u2212", "?", ":", ".", "..", "...", "\u2026"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
SAMPLE = 200


@dataclass
class Parsed:
    """Parsed holds a column's values, what was done to get them, and what the user should check.

    `changes` say what was dropped or rescaled, each with advice on how to undo it. They are doubts
    until the user names a type.
    """

    values: Any
    remarks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    changes: dict[str, str] = field(default_factory=dict)
    unit: str = ""
    notation: Notation = field(default_factory=Notation)


def advice(outcome: str, kind: str) -> str:
    """Name the control that gives another reading, in words that suit Python, flags and pages."""
    return f"To {outcome}, set the type to '{kind}'."


def distinct_texts(column: pa.ChunkedArray) -> tuple[pd.Series, Ints, Ints]:
    """Return the trimmed distinct texts, each row's position among them, and each one's count."""
    encoded = column.dictionary_encode(null_encoding="encode")
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    texts = compute.utf8_trim_whitespace(encoded.chunk(encoded.num_chunks - 1).dictionary)
    texts = texts.fill_null("")
    return pd.Series(texts, dtype="str"), codes, np.bincount(codes, minlength=len(texts))


def spread_sample(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take some cells from the top, the middle and the end."""
    if len(column) <= 3 * SAMPLE:
        return column
    starts = (0, len(column) // 2, len(column) - SAMPLE)
    return pa.chunked_array([chunk for at in starts for chunk in column[at : at + SAMPLE].chunks])


def few_strays(readable: Flags, stray: Flags, counts: Ints) -> bool:
    """Say whether unreadable cells are accidents, and not a sign that the column is text."""
    good, bad = counts[readable].sum(), counts[stray].sum()
    if readable.sum() <= 10 and counts[stray].max(initial=0) >= 10:  # levels such as 1, 2 and 3+
        return False
    return bool(
        good
        and (bad <= 0.05 * (good + bad) or (bad <= 3 and good >= 2 * bad and readable.sum() > bad))
    )


def describe_strays(texts: pd.Series, stray: Flags, codes: Ints, what: str) -> str:
    rows = np.flatnonzero(stray[codes])
    shown = ", ".join(f"{texts[codes[row]][:30]!r} in row {row + 1:,}" for row in rows[:10])
    more = f" and {len(rows) - 10:,} more" if len(rows) > 10 else ""
    return (
        f"{count(len(rows), 'cell')} could not be read as {what} and became missing: {shown}{more}."
    )
