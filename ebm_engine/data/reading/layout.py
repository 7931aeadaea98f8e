"""From a grid of cells to one table: no empty rows, no repeated headers and no foot."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Flags, Ints
from ebm_engine.data.reading.cell_kinds import Row, filled_cells
from ebm_engine.data.reading.cells import Cells
from ebm_engine.data.reading.footer import count_foot_rows, is_remark
from ebm_engine.data.reading.grid import Grid, OddRow
from ebm_engine.data.reading.header import Header
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.stacks import find_next_table, repeated_headers
from ebm_engine.data.reading.storage import Storage
from ebm_engine.text import count, listing

_TO_KEEP = "To keep them, set the foot rows to 0."
_MOST_REMARKS, _MOST_QUOTED = 200, 3


def trim(
    cells: Cells,
    header: Header,
    footer_rows: int | None,
    storage: Storage,
    odd_rows: Sequence[OddRow] = (),
) -> OddRow | None:
    """Take out of the cells whatever is not data. Return the first odd row that is left, if any."""
    notes, named = cells.notes, enumerate(zip(cells.names, cells.columns, strict=False))
    kept = [j for j, (name, column) in named if name or not _blank(column).all()]
    if not (cells.rows and kept):
        cells.columns = []
        return next(iter(odd_rows), None)
    if len(kept) < len(cells.names):
        notes.add(f"Skipped {count(len(cells.names) - len(kept), 'empty column')}.")
    grid = Grid.with_odd_rows([cells.columns[j] for j in kept], odd_rows)
    cells.names, cells.columns = [cells.names[j] for j in kept], []

    empty = _empty_rows(grid, storage)
    if empty.any():
        notes.add(f"Skipped {count(int(empty.sum()), 'empty row')}.")
    grid, gaps = _without(grid, empty, np.flatnonzero(empty[:-1] & ~empty[1:]) + 1, storage)
    if footer_rows != 0:
        header_rows = [[row[j] if j < len(row) else "" for j in kept] for row in header.rows]
        repeats = repeated_headers(grid, header_rows)
        _note_repeats(grid, repeats, notes)
        grid, gaps = _without(grid, repeats, gaps, storage)
    rows = len(grid)
    if footer_rows is None:
        grid = _first_table(grid, gaps, header.following, notes)
    gaps = gaps[(gaps > 0) & (gaps < len(grid))]
    foot = _foot(grid, len(grid) - int(gaps[-1]) if len(gaps) else 0, footer_rows)
    if foot.any():
        remark = (
            f"Skipped {count(int(foot.sum()), 'row')} of totals or notes at the foot "
            f"({_openings(grid, foot)})."
        )
        is_guess = footer_rows is None
        notes.add(
            f"{remark} If that is wrong, set the foot rows." if is_guess else remark,
            doubt=is_guess,
        )
        grid = grid.without(foot, storage)
    cells.columns, cells.form.footer_rows = grid.columns, rows - len(grid)
    return next(iter(grid.odd.values()), None)


def _blank(column: pa.ChunkedArray) -> Flags:
    return np.array(compute.utf8_is_space(column).fill_null(True), bool)


def _empty_rows(grid: Grid, storage: Storage) -> Flags:
    empty = _blank(grid.columns[0])
    for column in grid.columns[1:]:
        if empty.any():
            empty &= _blank(column)
            storage.release()
    empty[list(grid.odd)] = False
    return empty


def _without(grid: Grid, dropped: Flags, gaps: Ints, storage: Storage) -> tuple[Grid, Ints]:
    """Drop rows, and give the new positions of the rows that follow a gap."""
    gaps = gaps[~dropped[gaps]]
    return grid.without(dropped, storage), gaps - np.flatnonzero(dropped).searchsorted(gaps)


def _openings(grid: Grid, marked: Flags) -> str:
    """Quote the first cells of the first few marked rows."""
    rows = (grid.rows(at, at + 1)[0] for at in np.flatnonzero(marked)[:_MOST_QUOTED].tolist())
    quoted = dict.fromkeys(repr(cell[:60]) for row in rows for cell in filled_cells(row)[:1])
    return ", ".join([*quoted, *["…"] * bool(marked.sum() > _MOST_QUOTED)])


def _note_repeats(grid: Grid, repeats: Flags, notes: Notes) -> None:
    if repeats.any():
        remark = (
            "The header is repeated further down, so the tables were joined. Skipped "
            f"{count(int(repeats.sum()), 'row')} between them ({_openings(grid, repeats)})."
        )
        notes.add(f"{remark} {_TO_KEEP}", doubt=True)


def _first_table(grid: Grid, gaps: Ints, known_header: Row, notes: Notes) -> Grid:
    if not (other := find_next_table(grid, gaps, known_header)):
        return grid
    rest, names = len(grid) - other.start, listing(other.names, 3)
    if not other.is_sure:
        remark = (
            f"Row {other.start + 1:,} looks like the header of another table ({names}), but was "
            f"read as data. To skip it and all below, set the foot rows to {rest}."
        )
        notes.add(remark, doubt=True)
        return grid
    remark = (
        f"Skipped the last {count(rest, 'row')}, where another table starts ({names}). To read "
        "that one, give its header's line."
    )
    notes.add(remark, doubt=True)
    return grid.part(0, other.start)


def _foot(grid: Grid, after_gap: int, given: int | None) -> Flags:
    """Mark the rows at the foot.

    Notes that do not fit the columns are skipped whatever is `given`, which may or may not count
    them.
    """
    rows, foot = len(grid), np.zeros(len(grid), bool)
    found = count_foot_rows(grid, after_gap) if given is None or grid.odd else 0
    foot[rows - min(rows, found if given is None else given) :] = True
    if given:
        foot[[at for at in range(rows - found, rows) if at not in grid.odd][-given:]] = True
    if grid.odd:
        foot[[at for at in grid.odd if at >= rows - found]] = True
        first = next((at for at in grid.odd if not foot[at]), rows)
        if rows - first <= _MOST_REMARKS and all(map(is_remark, grid.rows(first, rows))):
            foot[list(grid.odd)] = True
    return foot
