"""Finding the header among a file's first rows, by how they differ from the rows below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ebm_engine.data.reading.blocks import Block, find_blocks, main_block
from ebm_engine.data.reading.cell_kinds import CLOCK, RULE, Row, cell_kind, filled_cells
from ebm_engine.data.reading.names import distinct_names, name_key
from ebm_engine.data.reading.notes import Notes
from ebm_engine.errors import DataError
from ebm_engine.text import count, listing

HEAD_ROWS = 200
_MOST_TITLE_ROWS, _MOST_HEADER_ROWS = 40, 4
_LETTER = re.compile(r"[^\W\d_]")
_DASHES = re.compile(r"\[?[-–—]+\]?")
_MADE_UP_NAME = re.compile(r"column_\d+")


@dataclass(frozen=True)
class Header:
    """A Header has a name, perhaps empty, for every field of a row.

    `rows` are its own cells, and `first_data_row` counts records from 0. `following` is the header
    of another table further down, if the first rows show one.
    """

    names: list[str]
    lines: tuple[int, ...]
    first_data_row: int
    rows: Sequence[Row]
    following: Row


class _Head:
    """A _Head holds the first rows, and what each column is like below, where it is surely data."""

    def __init__(self, records: Sequence[Row]) -> None:
        stripped = [[cell.strip().lstrip("\ufeff") for cell in record] for record in records]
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
        self.clocked = [
            j
            for j in range(self.width)
            if j not in self.typed
            and sum(bool(CLOCK.fullmatch(one[j])) for one in sample) > len(sample) / 2
        ]
        self.lettered = {j for j in self.typed if any(_LETTER.search(one[j]) for one in sample)}
        whole = self._without_repeated_names(whole)
        self.values = [Counter(record[j] for record in whole) for j in range(self.width)]

    def _without_repeated_names(self, records: list[list[str]]) -> list[list[str]]:
        """Count a header once, however often it is repeated, so that its names are no levels."""
        for record in records[:_MOST_HEADER_ROWS] if self.typed else ():
            if all(cell_kind(record[j]) == "word" for j in self.typed):
                records = [record, *(other for other in records if other != record)]
        return records

    def filled(self, index: int) -> list[int]:
        """List which of the columns in use the row fills, counting from 0."""
        return [at for at, j in enumerate(self.used) if self.rows[index][j]]

    def words_over_values(self, index: int) -> tuple[int, int]:
        """Count the row's words, and its values, in the columns of numbers and dates."""
        cells = ((self.rows[index][j], self.values[j]) for j in self.typed)
        kinds = Counter(
            "level" if cell and seen[cell] > 2 else cell_kind(cell) for cell, seen in cells
        )
        values = kinds.total() - kinds["word"] - kinds["blank"]
        return kinds["word"], values + len(self._clocks(index))

    def _clocks(self, index: int) -> list[int]:
        """List the row's times and durations that stand above others. Elsewhere they are names."""
        return [j for j in self.clocked if CLOCK.fullmatch(self.rows[index][j])]

    def recurring(self, index: int) -> int:
        row = self.rows[index]
        return sum(self.values[j][row[j]] > 1 for j in self.used if row[j] and j not in self.typed)

    def is_title(self, index: int) -> bool:
        filled, used = self.filled(index), len(self.used)
        if not filled or used < 2:
            return not filled
        if self.lengths[index] < self.width and len(filled) < used:
            return len(filled) < used - 1 or len(filled) == 1 or self.is_header(index + 1)
        if self.rows[index][0].startswith(("# ", "##")) and self.is_header(index + 1):
            return True
        if self.counts_columns(index) and self._has_only_names(index + 1):
            return True
        if len(filled) == 2 and filled[0] == 0 and used > 3 and self._has_every_name(index + 1):
            return True
        if filled == [0] or (len(filled) == 1 and used > 2 and not self._has_text(index + 1)):
            return True
        return filled == [0, 1] and used > 2 and (used > 4 or self.is_header(index + 1))

    def _has_every_name(self, index: int) -> bool:
        """Say whether, after any more details, a header has a name of its own for each column."""
        while (
            self._has_text(index) and len(filled := self.filled(index)) <= 2 and filled[:1] == [0]
        ):
            index += 1
        return self.is_header(index) and len(set(filled_cells(self.rows[index]))) == len(self.used)

    def _has_only_names(self, index: int) -> bool:
        """Say whether a row has names above all the values, where 1st and 3m count as names."""
        cells = {j: self.rows[index][j] for j in self.typed} if self._has_text(index) else {}
        names = [
            cell_kind(cell) == "word" or (j not in self.lettered and bool(_LETTER.search(cell)))
            for j, cell in cells.items()
            if cell_kind(cell) != "blank"
        ]
        return len(names) > 1 and all(names)

    def counts_columns(self, index: int) -> bool:
        cells = [cell.strip("()") for j in self.used if (cell := self.rows[index][j])]
        counting = [str(number) for number in range(len(cells) + 1)]
        is_full = len(cells) >= len(self.used) - 1
        return is_full and len(cells) > 2 and cells in (counting[1:], counting[:-1])

    def underlines_header(self, index: int) -> bool:
        """Say whether a row is a rule or dashes, or numbers the columns as no data would."""
        row = self.rows[index]
        if all(row[j] and RULE.fullmatch(row[j]) for j in self.used):
            return True
        marks = {j: row[j] for j in self.used if row[j]}  # as in a row of units where none applies
        if len(marks) > 1 and all(
            _DASHES.fullmatch(mark) and self.values[j][mark] == 1 for j, mark in marks.items()
        ):
            return True
        over_text = any(row[j] and self.kinds[j].keys() == {"word"} for j in self.used)
        return self.counts_columns(index) and (over_text or row[self.used[-1]].startswith("("))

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
        if self._repeats_name_above(index):
            return True
        above, own = self.filled(index - 1), self.filled(index)
        under_merged_cells = len(set(own).difference(above, [0])) > max(0, len(own) // 4)
        return under_merged_cells and not self.is_data(index)

    def _repeats_name_above(self, index: int) -> bool:
        """Say whether a row has no figures and repeats a name, as if cells were merged down."""
        row, above = self.rows[index], self.rows[index - 1]
        kinds = {j: cell_kind(row[j]) for j in self.typed if row[j]}
        has_figures = any(
            kind != "word" and (kind == "blank" or self.kinds[j][kind]) for j, kind in kinds.items()
        )
        repeats = any(row[j] == above[j] and cell_kind(row[j]) == "word" for j in self.used)
        return repeats and bool(kinds) and (not has_figures or self._has_only_names(index))

    def is_data(self, index: int) -> bool:
        row = self.rows[index]
        counting = [str(number) for number in range(len(self.used) + 1)]
        cells = [row[j] for j in self.used]
        if self.words_over_values(index)[0] or (
            len(cells) > 2 and cells in (counting[1:], counting[:-1])
        ):
            return False
        balance = len(self._clocks(index))
        for j in self.used:
            kind, kinds, values = cell_kind(row[j]), self.kinds[j], self.values[j]
            if j not in self.typed:
                few_levels = len(values) <= values.total() / 3
                balance += 1 if row[j] and values[row[j]] > 1 else -few_levels
            elif kind != "blank":  # years and dates also serve as names
                balance += 1 if kind == "number" or kinds[kind] > kinds.total() / 10 else -1
        return balance > 0

    def header_span(self, has_header: bool) -> tuple[int, int]:
        """Find where the header starts and stops. If there is none, both are the first row."""
        start = 0
        while start < min(_MOST_TITLE_ROWS, len(self.rows) - 1) and self.is_title(start):
            start += 1
        if not has_header or (len(self.rows) > start + 1 and self.is_data(start)):
            return start, start
        stop, last = start + 1, min(start + _MOST_HEADER_ROWS, len(self.rows) - 1)
        while stop < last and not self.underlines_header(stop) and self.continues_header(stop):
            stop += 1
        return start, stop


def find_header(
    records: Sequence[Row],
    lines: Sequence[int],
    given: tuple[int, ...] | None,
    needed: Sequence[str],
    notes: Notes,
) -> Header:
    """Find the header among the first records.

    `lines` has each record's line number, and `given` those of the header if the user knows.
    If the header lacks a `needed` name and other lines have them all, those are the header.
    """
    blocks = find_blocks(records)
    if given:
        chosen = [index for index, line in enumerate(lines) if line in given]
        if not chosen or not any(any(records[index]) for index in chosen):
            raise DataError(
                f"Line {given[0]:,} is empty or past the end, so it cannot be the header."
            )
        span = chosen[0], chosen[-1] + 1
    else:
        block = main_block(blocks, records)
        head = _Head(records[block.start : block.stop])
        start, stop = head.header_span(has_header=given is None)
        span = block.start + start, block.start + stop
        if given is None and (other := _span_with(needed, records, span, blocks)):
            span, given = other, tuple(lines[slice(*other)])
    start, stop = span
    later = next((one for one in blocks if one.start > stop), Block(len(records), 0, None))
    if given:
        block = Block(start, later.start, start)
        head = _Head(records[start : later.start])
    own = slice(start - block.start, stop - block.start)
    names = _join(head.rows[own], head.width)
    if stop > start:
        named = max(len(_without_blank_end(record)) for record in records[start:stop])
        if named > head.width:  # the rows are then refused as ragged
            names = [cell.strip() for cell in records[stop - 1]]
        elif head.used and (longest := max(head.lengths[own])) <= head.used[-1]:
            names = names[:longest]
    _note_guesses(records, lines, span, given, blocks, notes)
    is_underlined = given is None and own.start < own.stop < len(head.rows) - 1
    if is_underlined := is_underlined and head.underlines_header(own.stop):
        remark = (
            f"Skipped line {lines[stop]}, which underlines or numbers the columns. To keep it, "
            "give the header's line."
        )
        notes.add(remark, doubt=True)
    following = () if later.header is None else records[later.header]
    return Header(names, tuple(lines[start:stop]), stop + is_underlined, head.rows[own], following)


def _note_guesses(
    records: Sequence[Row],
    lines: Sequence[int],
    span: tuple[int, int],
    given: tuple[int, ...] | None,
    blocks: Sequence[Block],
    notes: Notes,
) -> None:
    start, stop = span
    if titles := [" ".join(cells) for cells in map(filled_cells, records[:start]) if cells]:
        remark = f"Skipped {count(len(titles), 'line')} above the table, from {titles[0][:60]!r}."
        others = [
            lines[one.header] for one in blocks if one.header is not None and one.stop <= start
        ]
        if not given:
            remark += " If the header is among them, give its line"
            remark += f", such as {listing(others)}." if others else "."
        notes.add(remark, doubt=not given)
    if given is None and stop - start != 1:
        joined = f"Lines {lines[start]} to {lines[stop - 1]} were joined into the column names."
        absent = (
            "The first row looks like data, so the columns were named column_1, column_2 and so on."
        )
        notes.add(joined if stop > start else absent, doubt=True)


def _span_with(
    needed: Sequence[str], records: Sequence[Row], found: tuple[int, int], blocks: Sequence[Block]
) -> tuple[int, int] | None:
    """Find other lines that have all the needed names, if those that were `found` do not."""
    wanted = set(map(name_key, needed))

    def has_all(span: tuple[int, int]) -> bool:
        rows = [[cell.strip() for cell in record] for record in records[slice(*span)]]
        if (width := max(map(len, rows), default=0)) < len(wanted) or not any(rows[0]):
            return False
        names = _join([row + [""] * (width - len(row)) for row in rows], width)
        return wanted <= set(map(name_key, distinct_names(names, Notes())))

    if all(map(_MADE_UP_NAME.fullmatch, wanted)) or has_all(found):
        return None
    headers = [one.header for one in blocks if one.header is not None]
    starts = sorted({*range(min(_MOST_TITLE_ROWS + 1, len(records))), *headers})
    spans = ((at, at + rows) for rows in range(1, _MOST_HEADER_ROWS + 1) for at in starts)
    return next(filter(has_all, spans), None)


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
