"""CSV, TSV and the like, as cells of text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from ebm_engine.data.reading.cells import Cells, Form, preview
from ebm_engine.data.reading.encoding import as_utf8
from ebm_engine.data.reading.footer import is_remark
from ebm_engine.data.reading.header import HEAD_ROWS, find_header
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import BLOCK_BYTES, Bytes, Storage
from ebm_engine.data.reading.unread import UnreadError, knowing
from ebm_engine.errors import DataError
from ebm_engine.model import SEPARATORS, ReadOptions
from ebm_engine.text import count

_HEAD_BYTES = 1 << 22
_MOST_FOOT_LINES = 200
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


class RaggedError(UnreadError):
    """The lines differ in width, which another separator or header row may explain."""


def read_delimited(data: Bytes, options: ReadOptions, limits: Limits, storage: Storage) -> Cells:
    notes = Notes()
    data, encoding = as_utf8(data, options.encoding, notes, storage)
    start = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0
    wanted = HEAD_ROWS + max(options.header_row or [0])
    head_bytes = data[start:_HEAD_BYTES].splitlines(keepends=True)[: 4 * wanted]
    lines = [line.decode(errors="replace") for line in head_bytes]
    text = "".join(lines)
    if not text.strip():
        raise DataError("The file is empty.")
    if len(_CONTROL.findall(text)) > 2 + len(text) / 50:
        raise DataError("The file is binary: it is not text, a workbook or Parquet.")
    first_lines = preview(lines)
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    if declared:
        lines[0] = "\n"
    separator = options.separator or (declared[1] if declared else _find_separator(lines))
    if separator != "," and options.separator is None:
        name = {mark: name for name, mark in SEPARATORS.items()}.get(separator, repr(separator))
        notes.add(f"The separator is a {name}.")
    limits.check(
        "columns",
        max(map(len, csv.reader([line[:100_000] for line in lines[:3]], delimiter=separator))),
    )

    starts, records = zip(*islice(_records(lines, separator), wanted), strict=True)
    limits.check("columns", max(map(len, records)))
    header = find_header(records, starts, options.header_row, notes)
    first_line = (
        starts[header.first_data_row] if header.first_data_row < len(starts) else len(lines) + 1
    )
    start += sum(map(len, head_bytes[: first_line - 1]))
    if any(
        cell.startswith(' "')
        for record in csv.reader(lines, delimiter=separator)
        for cell in record
    ):
        spaced = re.compile(b'(%b) +"' % re.escape(separator.encode()))
        blocks = storage.blocks(data, start)
        data, start = storage.join(spaced.sub(rb'\1"', block) for block in blocks), 0
    body = _Body(data, start, separator, len(header.names), first_line, notes, storage)
    form = Form("text", encoding, separator, header_row=header.lines, first_lines=first_lines)
    with knowing(**vars(form)):
        columns = body.read(limits)
    return Cells(header.names, columns, form, notes)


def _records(lines: Any, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record, and the line on which it starts."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "), 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(
            f"Line {line:,} has a quote that is never closed, or a huge cell."
        ) from None


def _find_separator(lines: list[str]) -> str:
    """Find the separator that gives most lines the same width.

    A comma loses ties, because it also sits in numbers.
    """

    def agreeing_lines(separator: str) -> int:
        try:
            widths = Counter(len(record) for _, record in _records(lines, separator) if record)
        except DataError:
            return 0
        alone = widths.pop(1, 0)
        agreeing = max(widths.values(), default=0)
        return agreeing if widths.total() > 1 + alone / 10 or widths.total() >= alone else 0

    best = max(SEPARATORS.values(), key=agreeing_lines)
    return best if agreeing_lines(best) else ","


class _Body:
    """A _Body reads the lines below the header.

    Only blank lines and notes at the foot may have another width.
    """

    def __init__(
        self,
        text: Bytes,
        start: int,
        separator: str,
        width: int,
        first_line: int,
        notes: Notes,
        storage: Storage,
    ) -> None:
        self._text, self._data = text, memoryview(text)[start:]
        self._separator, self._width = separator, width
        self._first_line, self._notes, self._storage = first_line, notes, storage
        self._skipped = 0
        self._odd_rows: list[tuple[int, str]] = []  # the rows before it, and its text

    def read(self, limits: Limits) -> list[pa.ChunkedArray]:
        if not bytes(self._data[:_HEAD_BYTES]).strip():
            return []
        try:
            if len(self._data) / self._width > limits.rows:  # count before holding any of them
                rows = 0
                for batch in arrow_csv.open_csv(*self._arguments(only=["0"])):
                    limits.check("rows", rows := rows + len(batch))
                    self._storage.release()
            table = self._read_in_order() if self._storage.is_on_disk else self._read_at_once()
        except pa.ArrowInvalid as error:
            self._refuse_odd_row()
            raise DataError(f"The file cannot be read as a table ({error}).") from None
        limits.check("rows", len(table))
        self._check_foot(table)
        if len(table):
            self._check_last_quote(table.column(self._width - 1)[-1].as_py() or "")
        return list(table.columns)

    def _check_last_quote(self, last_cell: str) -> None:
        """Refuse an open quote in the last column.

        It would swallow the rest of the file without making any line ragged.
        """
        after_quote = bytes(self._data[-4096:]).rpartition(b'"')[2]
        if "\n" in last_cell and after_quote.strip() and len(last_cell) > len(after_quote) - 3:
            raise DataError(f"A quote is never closed, before {last_cell[:30]!r}.")

    def _read_in_order(self) -> pa.Table:
        batches = arrow_csv.open_csv(*self._arguments())
        return self._storage.table(batches.schema, batches)

    def _read_at_once(self) -> pa.Table:
        """Read on several threads, or on one after a failure: only that can locate an odd row."""
        source, reading, _, converting = self._arguments()
        reading.use_threads, has_quotes = True, self._text.find(b'"') >= 0
        parsing = arrow_csv.ParseOptions(delimiter=self._separator, newlines_in_values=has_quotes)
        try:
            return arrow_csv.read_csv(source, reading, parsing, converting)
        except pa.ArrowInvalid:
            return self._read_in_order()

    def _arguments(self, only: Sequence[str] = ()) -> tuple[Any, ...]:
        names = [str(position) for position in range(self._width)]
        self._skipped, self._odd_rows = 0, []
        return (
            pa.BufferReader(pa.py_buffer(self._data)),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=self._separator,
                newlines_in_values=True,
                invalid_row_handler=self._set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                include_columns=only,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    def _is_blank(self, text: str) -> bool:
        return not text.replace(self._separator, "").strip(' \t\x1a"')

    def _set_aside(self, row: Any) -> str:
        if not self._is_blank(row.text):
            self._odd_rows.append((row.number - 1 - self._skipped, row.text))
        self._skipped += 1
        return "skip" if len(self._odd_rows) <= _MOST_FOOT_LINES else "error"

    def _check_foot(self, table: pa.Table) -> None:
        if not self._odd_rows:
            return
        texts = [text for _, text in self._odd_rows]
        below = table.slice(self._odd_rows[0][0], _MOST_FOOT_LINES).to_pylist()
        at_foot = [record for _, record in _records(texts, self._separator)]
        at_foot += [[cell or "" for cell in row.values()] for row in below]
        if len(below) == _MOST_FOOT_LINES or not len(table) or not all(map(is_remark, at_foot)):
            self._refuse_odd_row()
        self._notes.add(f"Skipped {count(len(texts), 'line')} at the foot, from {texts[0][:60]!r}.")

    def _refuse_odd_row(self) -> None:
        lines = io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")
        for line, record in _records(lines, self._separator):
            if len(record) != self._width and not self._is_blank("".join(record)):
                raise RaggedError(
                    f"The file is ragged: line {line + self._first_line - 1:,} has "
                    f"{count(len(record), 'field')} where {self._width:,} are expected "
                    f"({self._separator.join(record)[:60]!r}). Look for a missing or extra "
                    "separator, or a quote that is not closed."
                )
