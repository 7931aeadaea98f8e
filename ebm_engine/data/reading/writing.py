"""CSV files that open correctly in a spreadsheet."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike

import pandas as pd
import pyarrow as pa
from pandas.api import types
from pyarrow import compute

from ebm_engine.files import replacing
from ebm_engine.model import temporal_kind
from ebm_engine.text import CLOCK_KINDS, cell_text

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^\s*[-+]?[\d.,]*(?:[eE][-+]?\d+)?%?\s*$"  # a number, or a lone dash
_GUARDED = r"^'(\s*[=+\-@]|[\t\r])"
_IN_FORMULAS, _NEEDS_QUOTES = b"=+-@\t\r", b',"\r\n'


def csv_text(frame: pd.DataFrame) -> str:
    """Write the frame as CSV text with a byte-order mark.

    An apostrophe goes before any text that would run as a formula.
    """

    def as_text(cells: pd.Series) -> pd.Series:
        if temporal_kind(cells) in CLOCK_KINDS:
            cells = cells.astype(object).map(cell_text, na_action="ignore")
        texts = _without_formulas(_flat(pa.array(cells.astype("str"))))
        return pd.Series(pd.array(texts, dtype="str"), cells.index)

    columns = [
        column
        if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column)
        else as_text(column)
        for _, column in frame.items()
    ]
    safe = pd.concat(columns, axis=1).set_axis(as_text(pd.Series(frame.columns)).tolist(), axis=1)
    return "\ufeff" + safe.to_csv(index=False, lineterminator="\r\n")


@contextmanager
def writing_csv(path: str | PathLike[str]) -> Iterator[Callable[[pa.Table], None]]:
    """Give a function that adds rows to a file like `csv_text`'s, which appears at the end.

    Arrow's own writer would quote every text, and the numbers of a text file are text here.
    """
    with replacing(path) as draft, draft.open("wb") as file:
        has_header = False

        def write(table: pa.Table) -> None:
            nonlocal has_header
            if not has_header:
                names = _fields(pa.array(table.column_names)).to_pylist()
                file.write(codecs.BOM_UTF8 + ",".join(names).encode() + b"\r\n")
                has_header = True
            lines = _joined(*map(_fields, table.columns), separator=",")
            file.write(_content(_joined(lines, "\r\n")))

        yield write


def unguarded(text: str) -> str:
    """Take off the apostrophe that keeps a written name or cell from running as a formula."""
    return re.sub(_GUARDED, r"\1", text) if text.startswith("'") else text


def unguarded_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take off the apostrophes that writing adds. It adds none to a plain number, such as -5."""
    if not compute.any(compute.starts_with(cells, "'")).as_py():
        return cells
    bare = compute.replace_substring_regex(cells, _GUARDED, r"\1")
    return compute.if_else(compute.match_substring_regex(bare, _HARMLESS), cells, bare)


def _flat(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return pa.chunked_array(column.cast(pa.large_string()), pa.large_string()).combine_chunks()


def _joined(*pieces: pa.Array | str, separator: str = "") -> pa.Array:
    typed = [
        pa.scalar(piece, pa.large_string()) if isinstance(piece, str) else piece
        for piece in (*pieces, separator)
    ]
    return compute.binary_join_element_wise(*typed, null_handling="replace")


def _content(texts: pa.Array) -> pa.Buffer:
    """Return the texts' bytes end to end. The array must not be a slice."""
    size = compute.sum(compute.binary_length(texts)).as_py() or 0
    return (texts.buffers()[2] or pa.py_buffer(b""))[:size]


def _has_any(texts: pa.Array, letters: bytes) -> bool:
    """Say whether any text holds one of the letters.

    This is far quicker than matching each cell, which most columns are then spared.
    """
    content = texts.buffers()[2].to_pybytes()
    return any(letter in content for letter in letters)


def _fields(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    kind = column.type
    if isinstance(kind.value_type if pa.types.is_dictionary(kind) else kind, pa.BaseExtensionType):
        return _fields(pa.array(column.to_pandas().astype("str")))  # such as periods and intervals
    if pa.types.is_boolean(kind):
        return _flat(compute.if_else(column, "True", "False"))
    if pa.types.is_duration(kind):
        return _flat(pa.array(column.to_pandas().dt.total_seconds()))
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return compute.replace_substring_regex(_flat(column), r"( 00:00:00)?(\.0+)?$", "")
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return _flat(column)
    texts = _without_formulas(_flat(column))
    if not _has_any(texts, _NEEDS_QUOTES):
        return texts
    quoted = _joined('"', compute.replace_substring(texts, '"', '""'), '"')
    return compute.if_else(compute.match_substring_regex(texts, '[,"\r\n]'), quoted, texts)


def _without_formulas(texts: pa.Array) -> pa.Array:
    if not _has_any(texts, _IN_FORMULAS):
        return texts
    suspect = compute.match_substring_regex(texts, _FORMULA).fill_null(False)
    suspects = texts.filter(suspect)
    harmless = compute.match_substring_regex(suspects, _HARMLESS)
    if compute.all(harmless, min_count=0).as_py():
        return texts
    safe = compute.if_else(harmless, suspects, _joined("'", suspects))
    return compute.replace_with_mask(texts, suspect, safe)
