"""Finding the header among a file's first rows, by how they differ from the rows below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.numbers import looks_like_number
from ebm_engine.data.reading.parsed import MISSING_MARKS
from ebm_engine.errors import DataError
from ebm_engine.text import count

HEAD_ROWS = 200
_MOST_TITLE_ROWS, _MOST_HEADER_ROWS = 40, 4
_YEAR = re.compile(r"(19|20)\d\d")
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T].*)?|\d{4}-\d\d|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}"
)

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """A Header has a name, perhaps empty, for every field of a row.

    `first_data_row` counts records from 0.
    """

    names: list[str]
    lines: tuple[int, ...]
    first_data_row: int


def cell_kind(cell: str) -> str:
    if cell.casefold() in MISSING_MARKS:
        return "blank"
    if _DATE.fullmatch(cell):
        return "date"
    return ("year" if _YEAR.fullmatch(cell) else "number") if looks_like_number(cell) else "word"


class _Head:
    """A _Head holds the first rows, and what each column is like below, where it is surely data."""

    def __init__(self, records: Sequence[Row]) -> None:
        stripped = [[cell.strip() for cell in record] for record in records]
        filled = [record for record in stripped if any(record)]
        widths = Counter(len(record) for record in filled if len(record) > 1)
        self.width = max(widths, key=widths.__getitem__, default=1)
        self.lengths = [len(record) for record in records]
        self.rows = [(record + [""] * self.width)[: self.width] for record in stripped]
        whole = [record for record in filled if len(record) == self.width]
        sample = whole[max(1, min(len(whole) // 3, _MOST_TITLE_ROWS)) :][:60]
        self.used = [j for j in range(self.width) if any(record[j] for record in whole)]
        self.kinds = [Counter(cell_kind(record[j]) for record in sample) for j in range(self.width)]
        self.typed = [
            j
            for j, kinds in enumerate(self.kinds)
            if kinds.total() - kinds["blank"] > 2 * kinds["word"]
        ]
        self.values = [Counter(record[j] for record in whole) for j in range(self.width)]

    def filled(self, index: int) -> list[int]:
        """List which of the columns in use the row fills, counting from 0."""
        return [at for at, j in enumerate(self.used) if self.rows[index][j]]

    def words_over_values(self, index: int) -> tuple[int, int]:
        """Count the row's words, and its values, in the columns of numbers and dates."""
        cells = ((self.rows[index][j], self.values[j]) for j in self.typed)
        kinds = Counter(
            "level" if cell and seen[cell] > 2 else cell_kind(cell) for cell, seen in cells
        )
        return kinds["word"], kinds.total() - kinds["word"] - kinds["blank"]

    def recurring(self, index: int) -> int:
        row = self.rows[index]
        return sum(self.values[j][row[j]] > 1 for j in self.used if row[j] and j not in self.typed)

    def is_title(self, index: int) -> bool:
        filled, used = self.filled(index), len(self.used)
        if not filled or used < 2:
            return not filled
        if self.lengths[index] < self.width and len(filled) < used:
            return len(filled) < used - 1 or len(filled) == 1 or self.is_header(index + 1)
        if filled == [0] or (len(filled) == 1 and used > 2 and not self._has_text(index + 1)):
            return True
        return filled == [0, 1] and used > 2 and (used > 4 or self.is_header(index + 1))

    def _has_text(self, index: int) -> bool:
        return index < len(self.rows) and any(self.rows[index])

    def is_header(self, index: int) -> bool:
        """Say whether a row clearly holds names: words above numbers, and nothing that recurs."""
        if not self._has_text(index):
            return False
        words, values = self.words_over_values(index)
        return words > 3 * values and self.recurring(index) <= (words - 1) / 2

    def continues_header(self, index: int) -> bool:
        if self.is_header(index) or not self._has_text(index):
            return self.is_header(index)
        above, own = self.filled(index - 1), self.filled(index)
        under_merged_cells = len(set(own).difference(above, [0])) > max(0, len(own) // 4)
        return under_merged_cells and not self.is_data(index)

    def is_data(self, index: int) -> bool:
        row = self.rows[index]
        counting = [str(number) for number in range(len(self.used) + 1)]
        cells = [row[j] for j in self.used]
        if self.words_over_values(index)[0] or (
            len(cells) > 2 and cells in (counting[1:], counting[:-1])
        ):
            return False
        balance = 0
        for j in self.used:
            kind, kinds, values = cell_kind(row[j]), self.kinds[j], self.values[j]
            if j not in self.typed:
                few_levels = len(values) <= values.total() / 3
                balance += 1 if row[j] and values[row[j]] > 1 else -few_levels
            elif kind != "blank":  # years and dates also serve as names
                balance += 1 if kind == "number" or kinds[kind] > kinds.total() / 10 else -1
        return balance > 0

    def first_table_row(self) -> int:
        last = min(_MOST_TITLE_ROWS, len(self.rows) - 1)
        start = 0
        for index in range(last):  # details of an export, a blank line, then the header
            if not any(self.rows[index]) and self.is_header(index + 1):
                start = index + 1
                break
        while start < last and self.is_title(start):
            start += 1
        return start


def find_header(
    records: Sequence[Row], lines: Sequence[int], given: tuple[int, ...] | None, notes: Notes
) -> Header:
    """Find the header among the first records.

    `lines` has each record's line number, and `given` those of the header if the user knows.
    """
    if given:
        chosen = [index for index, line in enumerate(lines) if line in given]
        if not chosen or not any(any(records[index]) for index in chosen):
            raise DataError(
                f"Line {given[0]:,} is empty or past the end, so it cannot be the header."
            )
        start, stop = chosen[0], chosen[-1] + 1
        head = _Head([()] * start + list(records[start:]))
    else:
        head = _Head(records)
        start = stop = head.first_table_row()
        if given is None and not (len(head.rows) > start + 1 and head.is_data(start)):
            stop += 1
            while stop < min(start + _MOST_HEADER_ROWS, len(records) - 1) and head.continues_header(
                stop
            ):
                stop += 1
    if titles := [
        " ".join(record).strip() for record in records[:start] if "".join(record).strip()
    ]:
        notes.add(f"Skipped {count(len(titles), 'line')} above the table, from {titles[0][:60]!r}.")
    if given is None and stop - start != 1:
        joined = f"Lines {lines[start]} to {lines[stop - 1]} were joined into the column names."
        absent = (
            "The first row looks like data, so the columns were named column_1, column_2 and so on."
        )
        notes.add(joined if stop > start else absent, doubt=True)
    names = _join(head.rows[start:stop], head.width)
    if stop > start:
        named = max(len(_without_blank_end(records[index])) for index in range(start, stop))
        longest = max(head.lengths[start:stop])
        if named > head.width:  # the rows are then refused as ragged
            names = [cell.strip() for cell in records[stop - 1]]
        elif head.used and longest <= head.used[-1]:
            names = names[:longest]
    return Header(names, tuple(lines[start:stop]), stop)


def _without_blank_end(record: Row) -> Row:
    return record[: max((at + 1 for at, cell in enumerate(record) if cell.strip()), default=0)]


def _join(rows: Sequence[Row], width: int) -> list[str]:
    """Join the header's rows into one name for each column.

    A merged cell's text is saved only in its first column, so it carries to the right.
    """
    names, carried = [], [""] * len(rows)
    for j in range(width):
        cells = [row[j] for row in rows]
        first = next((at for at, cell in enumerate(cells) if cell), 0)
        carried = carried[:first] + cells[first:]
        names.append(" ".join(dict.fromkeys(part for part in carried if part)))
    return names
