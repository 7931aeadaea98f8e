"""A new file a chunk at a time, with its cells and typed columns waiting on disk."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Ints
from ebm_engine.data import DiskStorage, Source
from ebm_engine.model import Model, ReadOptions
from ebm_engine.scoring.new_files import NewFile

Tell = Callable[[int, int], None]
_CHUNK_CELLS = 1 << 21


class Chunk(NamedTuple):
    """A Chunk holds some `rows` of a source, by position, their `cells` and the model's columns."""

    rows: Ints
    cells: pa.Table
    frame: pd.DataFrame


class Chunks:
    def __init__(self, model: Model, source: Source, options: ReadOptions, *, target: bool) -> None:
        self._storage = DiskStorage()
        self.file = NewFile(model, source, options, self._storage, target=target)
        self.rows = int(self.file.kept.sum())

    def read(self, added_columns: int, tell: Tell) -> Iterator[Chunk]:
        """Give the rows in order. Wide rows make short chunks."""
        cells, done = self.file.cells, 0
        typed = self._storage.keep(self._typed_columns(tell))
        size = max(1, _CHUNK_CELLS // (len(cells.names) + added_columns))
        for start in range(0, cells.rows, size):
            kept = self.file.kept[start : start + size]
            if not kept.any():
                continue
            parts = {one.column_names[0]: one[0].slice(start, size).to_pandas() for one in typed}
            frame = pd.DataFrame(parts, index=pd.RangeIndex(len(kept)), copy=False)
            chunk = pa.table([one.slice(start, size) for one in cells.columns], names=cells.names)
            if not kept.all():
                chunk, frame = chunk.filter(kept), frame[kept].reset_index(drop=True)
            yield Chunk(start + np.flatnonzero(kept), chunk, frame)
            self._storage.release()
            tell(done := done + len(frame), self.rows)

    def _typed_columns(self, tell: Tell) -> Iterator[pa.Table]:
        self._storage.release()
        for name, column in self.file.columns():
            tell(0, self.rows)
            yield pa.table({name: pa.array(column)})
        pa.default_memory_pool().release_unused()
