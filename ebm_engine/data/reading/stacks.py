"""Tables that are stacked in one file, with the same header or with another."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Flags, Ints
from ebm_engine.data.reading.cell_kinds import Row, cell_kind, filled_cells, names_over_values
from ebm_engine.data.reading.footer import count_foot_rows
from ebm_engine.data.reading.grid import Grid, holds_values

_PADDING = ' \t"\ufeff'  # files that were joined end to end each bring a byte-order mark
_MOST_CAPTIONS, _MOST_CAPTIONED_TABLES, _MOST_CANDIDATES = 6, 2_000, 50
_COLUMNS_COMPARED, _ROWS_COMPARED = 12, 4


class NextTable(NamedTuple):
    """A NextTable is a row that looks like another header.

    `start` is the row of its first caption. It `is_sure` if more than its words set it apart.
    """

    start: int
    names: list[str]
    is_sure: bool


def repeated_headers(grid: Grid, header_rows: Sequence[Row]) -> Flags:
    """Mark each repeat of the header, with the captions and totals that lead up to it."""
    marked, named = np.zeros(len(grid), bool), np.zeros(len(grid), bool)
    for row in header_rows:
        if len(filled_cells(row)) > 1 and "word" in map(cell_kind, row):
            first = next(j for j, cell in enumerate(row) if cell)
            same = _equal(grid.columns[first], row[first])
            named |= same
            for column, cell in zip(grid.columns, row, strict=True):
                if same.any():
                    same[same] = _equal(column.filter(same), cell)
            marked |= same
    if not marked.any() or ((named & ~marked).any() and not _value_columns(grid)):
        return np.zeros(len(grid), bool)  # among rows of words, the names may also be levels
    start = 0
    for at in map(int, np.flatnonzero(marked)[:_MOST_CAPTIONED_TABLES]):
        table = grid.part(start, at)
        table = table.part(0, len(table) - _count_captions(table))
        marked[start + len(table) - count_foot_rows(table, 0) : at] = True
        start = at + 1
    return marked


def find_next_table(grid: Grid, gaps: Ints, known_header: Row) -> NextTable | None:
    """Find the first header of another table.

    `gaps` lists the rows that follow an empty one, and `known_header` was seen to follow one.
    """
    typed, candidates = _value_columns(grid), set(islice(grid.odd, _MOST_CANDIDATES))
    for j in typed:
        is_wordy = compute.greater_equal(compute.ascii_ltrim_whitespace(grid.columns[j]), "A")
        if not compute.any(is_wordy).as_py():
            continue
        if len(typed) > 1:  # a row of NA is no header
            differs = compute.not_equal(*(grid.columns[k] for k in typed)).fill_null(True)
            is_wordy = compute.and_(is_wordy, differs)
        candidates.update(np.flatnonzero(is_wordy.fill_null(False))[:_MOST_CANDIDATES].tolist())
    narrow = Grid(grid.columns[: max([_COLUMNS_COMPARED, *typed]) + 1], grid.odd)
    for at in sorted({*candidates, *gaps[:_MOST_CANDIDATES].tolist()} - {0}):
        row, *below = narrow.rows(at, at + 1 + _ROWS_COMPARED)
        if not (names := names_over_values(row, below)):
            continue
        captions, cells = _count_captions(narrow.part(0, at)), filled_cells(row)
        widths = [len(filled_cells(one)) for one in (*narrow.rows(at - 1, at), *below)]
        is_other_shape = len(widths) > 2 and set(widths[1:]) == {len(cells)} != {widths[0]}
        is_sure = (
            (at in grid.odd and at + 1 in grid.odd)
            or cells == filled_cells(known_header[: len(row)])
            or (at - captions in gaps and bool(captions or names > 1 or is_other_shape))
            or (captions > 0 and names > 1)
        )
        if is_sure or (names > 1 and at not in grid.odd):
            return NextTable(at - captions, cells, is_sure)
    return None


def _equal(column: pa.ChunkedArray, cell: str) -> Flags:
    same = compute.equal(compute.utf8_trim(column, _PADDING), cell)
    return np.array(same.fill_null(not cell), bool)


def _value_columns(grid: Grid) -> list[int]:
    found = (j for j, column in enumerate(grid.columns[:_MOST_CANDIDATES]) if holds_values(column))
    return list(islice(found, 2))


def _count_captions(above: Grid) -> int:
    """Count the last rows that have words but no figures, and too few cells to be data."""
    captions = 0
    for at, row in above.upwards(min(_MOST_CAPTIONS, len(above) - 1)):
        cells = filled_cells(row)
        is_short = at in above.odd or (len(cells) == 1 and bool(row[0]))
        if not is_short or {"number", "date"} & set(map(cell_kind, cells)):
            break
        if at not in above.odd and compute.index(above.columns[0][:at], row[0]).as_py() >= 0:
            break
        captions += 1
    return captions
