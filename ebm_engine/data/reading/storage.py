"""Where a file's text and cells are held while it is read: in memory, or on disk."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO
from weakref import WeakSet

import pyarrow as pa

Bytes = bytes | mmap.mmap
BLOCK_BYTES = 1 << 22


class Storage:
    """A Storage holds a file's text and cells in memory."""

    is_on_disk = False

    def mapped(self, file: IO[bytes]) -> Bytes:
        is_empty = not file.seek(0, 2)
        return b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def join(self, blocks: Iterable[bytes | memoryview]) -> Bytes:
        return b"".join(blocks)

    def keep(self, tables: Iterable[pa.Table]) -> list[pa.Table]:
        return list(tables)

    def release(self) -> None:
        """Give back the memory of whatever can be read again."""

    def table(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pa.Table:
        tables = self.keep(pa.Table.from_batches([batch]) for batch in batches)
        return pa.concat_tables(tables or [schema.empty_table()])

    def blocks(self, data: Bytes, start: int = 0) -> Iterator[memoryview]:
        """Yield the text in pieces, each of which ends with a line."""
        while start < len(data):
            end = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
            yield memoryview(data)[start:end]
            self.release()
            start = end


class DiskStorage(Storage):
    """A DiskStorage uses temporary files without names, so that not even a crash leaves one.

    They are mapped, so what they hold is used as if it were in memory.
    """

    is_on_disk = True

    def __init__(self) -> None:
        self._maps = WeakSet[mmap.mmap]()

    def mapped(self, file: IO[bytes]) -> Bytes:
        if isinstance(data := super().mapped(file), mmap.mmap):
            self._maps.add(data)
        return data

    def join(self, blocks: Iterable[bytes | memoryview]) -> Bytes:
        with tempfile.TemporaryFile() as file:
            file.writelines(blocks)
            return self.mapped(file)

    def keep(self, tables: Iterable[pa.Table]) -> list[pa.Table]:
        with tempfile.TemporaryFile() as file:
            ends = [0]
            for table in tables:
                with pa.ipc.new_stream(file, table.schema) as stream:
                    stream.write(table)
                ends.append(file.tell())
                self.release()
            data, kept = pa.py_buffer(self.mapped(file)), []
        for start, end in pairwise(ends):
            kept.append(pa.ipc.open_stream(data[start:end]).read_all())
            self.release()
        return kept

    def release(self) -> None:
        if hasattr(mmap, "MADV_DONTNEED"):  # Windows has none, and trims mapped pages itself
            for data in self._maps:
                data.madvise(mmap.MADV_DONTNEED)


IN_MEMORY = Storage()


def as_file(data: Bytes | memoryview) -> pa.BufferReader:
    """Open the bytes as a file, without copying them."""
    return pa.BufferReader(pa.py_buffer(data))
