"""CSV, TSV and the like, as cells of text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from ebm_engine.data.reading.cells import FILE_KINDS, Cells, Form, preview
from ebm_engine.data.reading.grid import OddRow
from ebm_engine.data.reading.header import HEAD_ROWS, find_header
from ebm_engine.data.reading.layout import trim
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.spaces import Spacing, find_spacing, is_spaced_table, looks_aligned
from ebm_engine.data.reading.storage import BLOCK_BYTES, Bytes, Storage, as_file
from ebm_engine.data.reading.unread import UnreadError, knowing
from ebm_engine.errors import DataError
from ebm_engine.model import SEPARATORS, ReadOptions
from ebm_engine.text import count

_HEAD_BYTES = 1 << 22
_MOST_ODD_CELLS, _LONGEST_NOTE = 200_000, 100_000
_SHARE_THAT_RIVALS = 0.8
_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()} | {" ": "space"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_BLANK = re.compile(r'[\s\x1a"]*')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


class RaggedError(UnreadError):
    """The lines differ in width, which another separator or header row may explain."""


def read_delimited(
    data: Bytes,
    encoding: str,
    options: ReadOptions,
    needed: Sequence[str],
    notes: Notes,
    limits: Limits,
    storage: Storage,
) -> Cells:
    """Read text that is in UTF-8 by now, though the file had it in `encoding`."""
    start = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0
    wanted = HEAD_ROWS + max(options.header_row or [0])
    head_bytes = data[start:_HEAD_BYTES].splitlines(keepends=True)[: 4 * wanted]
    lines = [line.decode(errors="replace") for line in head_bytes]
    text = "".join(lines)
    if not text.strip():
        raise DataError("The file is empty.")
    if len(_CONTROL.findall(text)) > 2 + len(text) / 50:
        raise DataError(f"The file is binary, and not of a kind that is read: {FILE_KINDS}.")
    form = Form("text", encoding, first_lines=preview(lines))
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    if declared:
        lines[0] = "\n"
    given = options.separator or (declared[1] if declared else None)
    separator, spacing = _find_separator(lines, given)
    form.separator = separator
    if separator != "," and options.separator is None:
        name = _SEPARATOR_NAMES.get(separator, repr(separator))
        notes.add(f"The separator is a {name}.")
    if spacing:
        tabbed = spacing.head_with_tabs([line.encode() for line in lines])
        separator, lines = "\t", [line.decode() for line in tabbed]
    limits.check(
        "columns",
        max(map(len, csv.reader([line[:100_000] for line in lines[:3]], delimiter=separator))),
    )

    starts, records = zip(*islice(_records(lines, separator), wanted), strict=True)
    limits.check("columns", max(map(len, records)))
    header = find_header(records, starts, options.header_row, needed, notes)
    form.header_row = header.lines
    first_line = (
        starts[header.first_data_row] if header.first_data_row < len(starts) else len(lines) + 1
    )
    start += sum(map(len, head_bytes[: first_line - 1]))
    if spacing:
        blocks = map(bytes, storage.blocks(data, start))
        data, start = storage.join(map(spacing.with_tabs, blocks)), 0
    elif any(
        cell.startswith(' "')
        for record in csv.reader(lines, delimiter=separator)
        for cell in record
    ):
        spaced = re.compile(b'(%b) +"' % re.escape(separator.encode()))
        data, start = (
            storage.join(spaced.sub(rb'\1"', one) for one in storage.blocks(data, start)),
            0,
        )
    if len(header.names) == 1 and given is None and looks_aligned(head_bytes):
        remark = (
            "The lines look like columns that are set apart by spaces, but have different numbers "
            "of cells, so each was read as one. Fill any empty cells, or name the separator."
        )
        notes.add(remark, doubt=True)
    body = _Body(
        data, start, separator, len(header.names), first_line, options.footer_rows, storage
    )
    with knowing(**vars(form)):
        cells = Cells(header.names, body.read(limits), form, notes)
        if odd := trim(cells, header, options.footer_rows, storage, body.odd_rows()):
            body.refuse_odd_row(odd.number)
    return cells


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


def _find_separator(lines: list[str], given: str | None) -> tuple[str, Spacing | None]:
    """Find the separator that gives most lines the same width, and how any runs of spaces do.

    A comma loses ties, because it also sits in numbers.
    """

    @cache
    def agreeing_lines(separator: str) -> int:
        try:
            widths = Counter(len(record) for _, record in _records(lines, separator) if record)
        except DataError:
            return 0
        alone = widths.pop(1, 0)
        agreeing = max(widths.values(), default=0)
        return agreeing if widths.total() > 1 + alone / 10 or widths.total() >= alone else 0

    if given not in (None, " "):
        return given, None
    best = given or max(SEPARATORS.values(), key=agreeing_lines)
    agreeing, sample = agreeing_lines(best), [line.encode() for line in lines]
    spacing = find_spacing(sample) if any(" " in line for line in lines) else None
    if given:
        has_runs = any("  " in line or "\t" in line for line in lines)
        return given, spacing if spacing and spacing.agreeing + has_runs > agreeing else None
    if spacing and spacing.agreeing >= agreeing:
        rival = best if agreeing > spacing.agreeing * _SHARE_THAT_RIVALS else None
        if is_spaced_table(sample, spacing, rival):
            return " ", None if agreeing_lines(" ") > spacing.agreeing else spacing
    return best if agreeing else ",", None


class _Body:
    """A _Body reads the lines below the header.

    Lines of another width are set aside, as they may be notes, captions or another table.
    """

    def __init__(
        self,
        text: Bytes,
        start: int,
        separator: str,
        width: int,
        first_line: int,
        footer_rows: int | None,
        storage: Storage,
    ) -> None:
        self._text, self._data = text, memoryview(text)[start:]
        self._separator, self._width = separator, width
        self._first_line, self._footer_rows, self._storage = first_line, footer_rows or 0, storage
        self._most_odd_rows = max(_MOST_ODD_CELLS // max(width, 10), 200, 2 * self._footer_rows)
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
            self.refuse_odd_row(0)
            raise DataError(f"The file cannot be read as a table ({error}).") from None
        limits.check("rows", len(table))
        if len(table):
            self._check_last_quote(table.column(self._width - 1)[-1].as_py() or "")
        return list(table.columns)

    def _check_last_quote(self, last_cell: str) -> None:
        """Refuse an open quote in the last column.

        It would swallow the rest of the file without making any line ragged.
        """
        swallowed = last_cell.splitlines()[1:]
        if self._footer_rows and all(
            one.count(self._separator) < self._width - 1 for one in swallowed
        ):
            return  # the file was cut within a text of several lines, in a row that is skipped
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
            as_file(self._data),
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
        return bool(_BLANK.fullmatch(text.replace(self._separator, "")))

    def _set_aside(self, row: Any) -> str:
        if not self._is_blank(row.text):
            self._odd_rows.append((row.number - 1 - self._skipped, row.text))
        self._skipped += 1
        return "skip" if len(self._odd_rows) <= self._most_odd_rows else "error"

    def odd_rows(self) -> list[OddRow]:
        return [
            OddRow(number, rows_before, self._odd_record(number, text))
            for number, (rows_before, text) in enumerate(self._odd_rows)
        ]

    def _odd_record(self, number: int, text: str) -> list[str]:
        """Split an odd row. One whose quote swallowed whole rows is no note, and is refused."""
        lines = text.splitlines()
        if len(text) > _LONGEST_NOTE or (
            text.count('"') % 2
            and any(one.count(self._separator) == self._width - 1 > 0 for one in lines[1:])
        ):
            self.refuse_odd_row(number)
        return next(_records([text], self._separator))[1]

    def refuse_odd_row(self, number: int) -> None:
        """Raise an error that names the line of the odd row with this number."""
        lines = io.TextIOWrapper(as_file(self._data), "utf-8", newline="")
        records = (
            one for one in _records(lines, self._separator) if not self._is_blank("".join(one[1]))
        )
        odd = (one for one in records if len(one[1]) != self._width)
        for line, record in islice(odd, number, number + 1):
            advice = (
                "Look for a missing or extra separator, or a quote that is not closed."
                if next(records, None)
                else "It is the last line: if the file was cut short there, set the foot rows to 1."
            )
            raise RaggedError(
                f"The file is ragged: line {line + self._first_line - 1:,} has "
                f"{count(len(record), 'field')} where {self._width:,} are expected "
                f"({self._separator.join(record)[:60]!r}). {advice}"
            )
        if self._odd_rows:  # the two parsers disagree about a stray quote
            text = self._odd_rows[number][1]
            raise RaggedError(f"The file is ragged, at {text[:60]!r}. Look for a stray quote.")
