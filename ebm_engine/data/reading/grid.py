"""The rows below a header, before it is known which of them are data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ebm_engine.arrays import Flags
from ebm_engine.data.reading.cell_kinds import Row, cell_kind
from ebm_engine.data.reading.storage import Storage

_ROWS_AT_ONCE = 8


class OddRow(NamedTuple):
    """An OddRow has too many or too few fields. It is the file's `number`-th such row, from 0."""

    number: int
    rows_before: int
    record: Row


@dataclass(frozen=True)
class Grid:
    """A Grid has columns of text. The rows in `odd` were padded or cut to fit them."""

    columns: list[pa.ChunkedArray]
    odd: dict[int, OddRow] = field(default_factory=dict)

    @classmethod
    def with_odd_rows(cls, columns: list[pa.ChunkedArray], odd_rows: Sequence[OddRow]) -> Self:
        runs = [(at, list(run)) for at, run in groupby(odd_rows, lambda row: row.rows_before)]

        def filled_in(j: int, column: pa.ChunkedArray) -> pa.ChunkedArray:
            chunks, done = [], 0
            for at, run in runs:
                cells = [row.record[j] if j < len(row.record) else None for row in run]
                chunks += [*column[done:at].chunks, pa.array(cells, column.type)]
                done = at
            return pa.chunked_array([*chunks, *column[done:].chunks], column.type)

        odd = {row.rows_before + row.number: row for row in odd_rows}
        return cls([filled_in(*one) for one in enumerate(columns)] if odd else columns, odd)

    def __len__(self) -> int:
        return len(self.columns[0])

    def rows(self, start: int, stop: int) -> list[Row]:
        cells = zip(*(column[start:stop].to_pylist() for column in self.columns), strict=True)
        rows = (
            self.odd[at].record if at in self.odd else one for at, one in enumerate(cells, start)
        )
        return [[(cell or "").strip() for cell in row] for row in rows]

    def upwards(self, most: int) -> Iterator[tuple[int, Row]]:
        """Yield up to `most` rows from the last one up, each with its position."""
        first = max(len(self) - most, 0)
        for stop in range(len(self), first, -_ROWS_AT_ONCE):
            start = max(stop - _ROWS_AT_ONCE, first)
            yield from reversed(list(enumerate(self.rows(start, stop), start)))

    def part(self, start: int, stop: int) -> "Grid":
        odd = {at - start: row for at, row in self.odd.items() if start <= at < stop}
        return Grid([column[start:stop] for column in self.columns], odd)

    def without(self, dropped: Flags, storage: Storage) -> "Grid":
        gone = np.flatnonzero(dropped)
        if not dropped[: (kept := len(self) - len(gone))].any():
            return self.part(0, kept)
        filtered = (pa.table({"cells": column.filter(~dropped)}) for column in self.columns)
        odd = {
            at - int(gone.searchsorted(at)): row for at, row in self.odd.items() if not dropped[at]
        }
        return Grid([table[0] for table in storage.keep(filtered)], odd)


def holds_values(column: pa.ChunkedArray) -> bool:
    """Say whether a column starts with numbers or dates."""
    kinds = [cell_kind(cell.strip()) for cell in column[:50].drop_null().to_pylist()]
    return len(kinds) - kinds.count("blank") > 2 * kinds.count("word")
