"""Tables whose columns already have types, as those of frames and Parquet files do."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.cells import Cells, Form, is_text
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.text import level_name

UNUSABLE = "skipped, as it holds lists, records or raw bytes."
_LARGEST_EXACT_FLOAT = 2**53


def read_frame(frame: pd.DataFrame) -> Cells:
    return typed_cells(arrow_table(frame), Form("frame"), Notes())


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    def as_arrow(column: pd.Series) -> pa.Array:
        try:
            if pd.api.types.infer_dtype(column) == "period":  # Arrow takes no Period objects
                column = column.infer_objects()
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # it mixes types, as a sheet's column may
            return pa.array(
                column.astype(object).map(level_name, na_action="ignore"),
                pa.string(),
                from_pandas=True,
            )

    columns = [as_arrow(column) for _, column in frame.items()]
    return pa.table(columns, names=list(map(str, frame.columns)))


def typed_cells(table: pa.Table, form: Form, notes: Notes) -> Cells:
    cells = Cells([], [], form, notes)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not is_usable(column.type):
            notes.add(UNUSABLE, name, doubt=True)
        elif not name.startswith("__index_level_"):
            cells.names.append(name)
            cells.columns.append(_plain(column))
    return cells


def is_usable(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_usable(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return kind.extension_name == "pandas.interval" or is_usable(kind.storage_type)
    raw_bytes = (pa.binary(), pa.large_binary(), pa.binary_view())
    return not (pa.types.is_nested(kind) or kind in raw_bytes)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn the kinds that a scored file could not show into text."""
    kind = column.type
    if pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    if pa.types.is_fixed_size_binary(kind):
        return _each_as_text(column, _bytes_as_text)
    if isinstance(kind, pa.UuidType | pa.JsonType):
        return _each_as_text(column, str)
    return column


def _each_as_text(column: pa.ChunkedArray, as_text: Callable[[Any], str]) -> pa.ChunkedArray:
    chunks = (
        [None if value is None else as_text(value) for value in chunk.to_pylist()]
        for chunk in column.chunks
    )
    return pa.chunked_array([pa.array(one, pa.large_string()) for one in chunks], pa.large_string())


def _bytes_as_text(value: bytes) -> str:
    is_legible = value.isascii() and value.decode().isprintable()
    return value.decode() if is_legible else f"0x{value.hex()}"


def whole_if_possible(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give whole numbers as integers, for the formats that store every number as a float."""
    if not pa.types.is_floating(column.type):
        return column
    is_exact = compute.less(compute.abs(column), float(_LARGEST_EXACT_FLOAT))
    is_whole = compute.and_(is_exact, compute.equal(column, compute.floor(column)))
    return column.cast(pa.int64()) if compute.all(is_whole).as_py() else column


def unpacked_bytes(column: pa.Array | pa.ChunkedArray) -> int:
    """Count a column's bytes, with a text counted again for each cell that repeats it."""
    if isinstance(column, pa.ChunkedArray):
        return sum(map(unpacked_bytes, column.chunks))
    if not (pa.types.is_dictionary(column.type) and is_text(column.dictionary)):
        return int(column.nbytes)
    lengths = compute.binary_length(column.dictionary).take(column.indices)
    return int(column.indices.nbytes + (compute.sum(lengths).as_py() or 0))


def within_limits(batches: Iterable[pa.RecordBatch], limits: Limits) -> Iterator[pa.RecordBatch]:
    """Pass the batches on, until they add up to more than the limits."""
    rows = size = 0
    for batch in batches:
        limits.check("rows", rows := rows + len(batch))
        limits.check_unpacked(size := size + sum(map(unpacked_bytes, batch.columns)))
        yield batch
