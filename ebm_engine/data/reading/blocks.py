"""Dividing a file's first rows into the tables, details and comments that they hold."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from ebm_engine.data.reading.cell_kinds import Row, count_values, filled_cells, names_over_values

_MOST_CAPTIONS, _ROWS_COMPARED, _CELLS_COMPARED = 5, 4, 30


class Block(NamedTuple):
    """A Block is the records from `start` to `stop`. `header` is that of its names, if clear."""

    start: int
    stop: int
    header: int | None


def find_blocks(records: Sequence[Row]) -> list[Block]:
    """Start a block at each header that follows a gap, unless it repeats the header before."""
    rows = [record[:_CELLS_COMPARED] for record in records]
    filled = [at for at, record in enumerate(records) if any(map(str.strip, record))]
    comments = len(list(takewhile(lambda at: rows[at][0].startswith("#"), filled)))
    if 1 < comments < len(filled):  # the last may be the header
        filled = filled[comments - 1 :]
    if not filled:
        return [Block(0, len(records), None)]
    starts = {filled[0]: _header_after(rows, filled, 0)}
    for place, (before, at) in enumerate(pairwise(filled), 1):
        if at - before > 1 and (header := _header_after(rows, filled, place)) is not None:
            last = next(reversed(starts.values()))
            if last is None or filled_cells(rows[last]) != filled_cells(rows[header]):
                starts[at] = header
    stops = [*list(starts)[1:], len(records)]
    return [Block(at, stop, starts[at]) for at, stop in zip(starts, stops, strict=True)]


def _header_after(rows: Sequence[Row], filled: list[int], place: int) -> int | None:
    """Find a header at the `place` among the filled rows, or just below it and its captions."""
    for here in range(place, min(place + _MOST_CAPTIONS, len(filled))):
        row = rows[filled[here]]
        if filled[here] - filled[place] > here - place:  # the next gap has its own turn
            break
        below = [rows[at] for at in filled[here + 1 : here + 1 + _ROWS_COMPARED]]
        above = rows[filled[here - 1]] if here else []
        # One word among the numbers of a table that goes on is a stray word, and not a name.
        goes_on = count_values(above) and len(filled_cells(above)) == len(filled_cells(row))
        if names_over_values(row, below) > bool(goes_on):
            return filled[here]
        if len(filled_cells(row)) > 1 and count_values(row):
            break
    return None


def main_block(blocks: Sequence[Block], records: Sequence[Row]) -> Block:
    """Choose the block with the most values. A first one of labels and details is no table."""
    if len(blocks) == 1:
        return blocks[0]

    def size(block: Block) -> int:
        rows = [record[:_CELLS_COMPARED] for record in records[block.start : block.stop]]
        if block.header is None:
            rows = [row for row in rows if count_values(row) > 1 or len(filled_cells(row)) > 2]
        return sum(bool(count_values(row)) * len(filled_cells(row)) for row in rows)

    return max(blocks, key=size)
