"""JSON records, as cells of text: an array of objects, one object to a line, or pandas' forms."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.limits import NUMBER_BYTES, Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.numbers import decimal_votes
from ebm_engine.data.reading.storage import Bytes, Storage
from ebm_engine.data.reading.typed import UNUSABLE
from ebm_engine.errors import DataError
from ebm_engine.text import listing

_AROUND = r"(?:\s+|(?://|#|```)[^\r\n]*)*+"  # a comment or a code fence may surround a document
_OPENING = r'(?:\[\s*)*(?:\{\s*(?:\}|"(?:\\.|[^"\\])*"\s*:)|\[\s*(?:\]|\[\s*[-\d"\]]))'
_START = re.compile(
    rb"(?:\xef\xbb\xbf)?" + rf"{_AROUND}(?={_OPENING})([^\r\n]{{0,65536}})".encode()
)
_NEXT_CELL = re.compile(r" *[\t,;|]\s*\S| +[^\s{\[/#`]")
_SPACE = re.compile(_AROUND)
_VALUE_BYTES = 64  # what a parsed value takes, roughly

Record = dict[str, Any]


class _Number(str):
    """A _Number is a JSON number as it was written, so that a long identifier keeps its digits."""

    __slots__ = ()


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def is_json(start: bytes) -> bool:
    """Say whether the text starts as JSON, and not as a table with JSON in its first cell."""
    if not (found := _START.match(start)):
        return False
    line = found[1].decode(errors="replace")
    try:
        return not _NEXT_CELL.match(line, _DECODER.raw_decode(line)[1])
    except (json.JSONDecodeError, RecursionError):  # it goes on below, or reading will say why not
        return True


def read_json(
    data: Bytes,
    key: str | None,
    decimal: str | None,
    form: Form,
    notes: Notes,
    limits: Limits,
    storage: Storage,
) -> Cells:
    """Read the records. If one object holds several lists of them, `key` may name one."""
    values = 0
    for block in map(bytes, storage.blocks(data)):
        values += block.count(b",") + block.count(b"{")
        limits.check_unpacked(values * _VALUE_BYTES)
    try:
        documents = list(_documents(str(data, "utf-8-sig")))
        records = _records(documents, key, form, notes)
        limits.check("rows", len(records))
        columns = _columns(records, limits)
    except json.JSONDecodeError as error:
        raise DataError(f"The JSON file is damaged or cut short ({error}).") from None
    except RecursionError:
        raise DataError("The JSON file is nested too deeply to be a table.") from None
    cells = Cells([], [], form, notes)
    for name, column in columns.items():
        if any(isinstance(value, list) for value in column):
            notes.add(UNUSABLE, name, doubt=True)
        elif any(column) or not any(other.startswith(f"{name}.") for other in columns):
            cells.names.append(_encodable(name))
            cells.columns.append(pa.chunked_array([_cells(column, decimal)]))
    return cells


def _documents(text: str) -> Iterator[Any]:
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        document, end = _DECODER.raw_decode(text, start)
        yield document


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _records(documents: list[Any], key: str | None, form: Form, notes: Notes) -> list[Record]:
    found = documents if len(documents) > 1 else documents[0]
    if isinstance(found, dict):
        found = _records_within(found, key, form, notes)
    if not _is_records(found):
        raise DataError('The JSON file holds no records, such as [{"age": 40}, {"age": 52}].')
    return list(found)


def _records_within(document: Record, key: str | None, form: Form, notes: Notes) -> list[Any]:
    """Find the records of a single object, which may itself be the only one."""
    names, rows, parts = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and isinstance(rows, list) and not _is_records(rows):
        if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
            raise DataError("The JSON file's rows do not each have a value for every column.")
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    lists = {name: one for name, one in _flattened(document) if one and _is_records(one)}
    lists.pop("schema.fields", None)  # pandas describes the columns there
    if lists:
        name = max(lists, key=lambda name: len(lists[name])) if key is None else key
        if name not in lists:
            raise DataError(f"The JSON file has no records {name!r}. It has {listing(lists)}.")
        form.sheet, form.sheets = name, list(lists)
        if key is None and len(lists) > 1:
            remark = f"Read {name!r}, the longest of {listing(lists)}. Name another as the sheet."
            notes.add(remark, doubt=True)
        else:
            notes.add(f"Read the records under {name!r}.")
        return list(lists[name])
    if all(isinstance(part, list) for part in parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and _is_records(parts):
        return _records_by_label(document, notes)
    return [document]


def _records_by_label(document: dict[str, Record], notes: Notes) -> list[Record]:
    """Read an object of objects. Rows are labelled by numbers, or else outnumber the columns."""
    inner = list(dict.fromkeys(label for part in document.values() for label in part))
    outer_counts, inner_counts = (all(map(str.isdecimal, keys)) for keys in (document, inner))
    rows_are_outer = outer_counts if outer_counts != inner_counts else len(document) > len(inner)
    labels = list(document) if rows_are_outer else inner
    notes.add(f"Took the keys {listing(labels, 3)} as the rows' labels.", doubt=True)
    if rows_are_outer:
        return list(document.values())
    rows: dict[str, Record] = {label: {} for label in inner}
    for name, part in document.items():
        for label, value in part.items():
            rows[label][name] = value
    return list(rows.values())


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _columns(records: list[Record], limits: Limits) -> dict[str, list[Any]]:
    def new_column() -> list[Any]:
        limits.check("columns", len(columns) + 1)
        limits.check_unpacked((len(columns) + 1) * len(records) * NUMBER_BYTES)
        return [None] * len(records)

    columns = defaultdict[str, list[Any]](new_column)
    for row, record in enumerate(records):
        for name, value in _flattened(record):
            columns[name][row] = str(value) if isinstance(value, bool) else value or None
    return dict(columns)


def _encodable(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can escape but UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def _cells(column: list[str | None], decimal: str | None) -> pa.Array:
    """Make a column in which no decimal mark, given or guessed, changes a true number."""
    if not any(isinstance(cell, _Number) and "." in cell for cell in column):
        return _texts(column)
    texts = [cell for cell in column if cell and not isinstance(cell, _Number)]
    if not texts:
        return pa.array([cell and float(cell) for cell in column], pa.float64(), from_pandas=True)
    votes = decimal_votes(pd.Series(_texts(texts), dtype="str"))
    mark = decimal or max(".,", key=votes.__getitem__)

    def among_texts(number: str) -> str:
        could_be_thousands = number[-4:-3] == "." and number[-3:].isdecimal()
        return number.replace(".", mark) + "0" * could_be_thousands

    return _texts([among_texts(cell) if isinstance(cell, _Number) else cell for cell in column])


def _texts(column: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(column, pa.large_string())
    except UnicodeEncodeError:
        return pa.array([text and _encodable(text) for text in column], pa.large_string())
