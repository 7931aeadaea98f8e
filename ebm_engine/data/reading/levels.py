"""Text as levels: spellings that differ only in surrounding spaces or letter case are one."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.parsed import MISSING_MARKS, Parsed, distinct_texts
from ebm_engine.errors import DataError
from ebm_engine.text import NO_BREAK_SPACE, level_key, likely_order, listing


def level_keys(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Return the `level_key` of many texts at once: what spellings of one level have in common."""
    lower = compute.utf8_lower(compute.utf8_trim_whitespace(texts))
    return compute.replace_substring(lower, NO_BREAK_SPACE, " ")


def _is_tidy(column: pa.ChunkedArray) -> bool:
    """Say whether the cells can stay as they are, with nothing to trim, merge or remark on."""
    spellings = column.unique().drop_null()
    keys = level_keys(spellings)
    is_ascii = compute.all(compute.string_is_ascii(spellings)).as_py()
    normal = spellings if is_ascii else compute.utf8_normalize(spellings, "NFC")
    return bool(
        compute.utf8_trim_whitespace(normal).equals(spellings)
        and not compute.any(compute.is_in(keys, pa.array(MISSING_MARKS, keys.type))).as_py()
        and (_are_mostly_distinct(len(keys), len(column)) or len(keys.unique()) == len(keys))
    )


def _are_mostly_distinct(spellings: int, rows: int) -> bool:
    """Say whether so many spellings differ that they are identifiers, whose letter case matters."""
    return spellings > max(50, 0.9 * rows)


def read_levels(column: pa.ChunkedArray, *, merge_case: bool) -> Parsed:
    parsed = Parsed(None)
    if _is_tidy(column):
        parsed.values = pd.array(column, dtype="str")
        return parsed
    texts, codes, counts = distinct_texts(column)
    spellings = pa.array(texts)
    if not compute.all(compute.string_is_ascii(spellings)).as_py():
        texts = texts.str.normalize("NFC")
    keys = pd.Series(level_keys(pa.array(texts)), dtype="str")
    if not _are_mostly_distinct(len(texts), len(codes)) and keys.duplicated().any():
        merged = texts
        if merge_case:
            rows = pd.Series(counts).groupby(texts).transform("sum")
            commonest_first = rows.sort_values(ascending=False, kind="stable").index
            merged = texts[commonest_first].groupby(keys).transform("first").sort_index()
        if len(changed := merged[merged.duplicated() & (merged != "")].unique()):
            parsed.remarks.append(
                f"spellings that differ only in spaces or letter case became {listing(changed)}."
            )
        texts = merged
    if marks := sorted(set(texts[keys.isin(MISSING_MARKS)]) - {""}):
        parsed.remarks.append(f"{listing(marks)} was kept as a level. Declare it missing if it is.")
    parsed.values = texts.mask(texts == "").array.take(codes)
    return parsed


def put_in_order(parsed: Parsed, order: Sequence[str], name: str) -> None:
    """Make the values an ordered category.

    Without an `order`, the levels take their natural one.
    """
    present = parsed.values.dropna().unique().tolist()
    if not order:
        order, is_sure = likely_order(present)
        if not is_sure:
            parsed.doubts.append(f"no order was given, so it is {listing(order)}. Give the order.")
    rank = {level_key(level): position for position, level in enumerate(order)}
    if unlisted := [level for level in present if level_key(level) not in rank]:
        raise DataError(f"The order given for {name!r} leaves out {listing(unlisted)}.")
    levels = sorted(present, key=lambda level: rank[level_key(level)])
    parsed.values = parsed.values.astype(pd.CategoricalDtype(levels, ordered=True))
