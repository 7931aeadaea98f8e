"""Parquet files, whose few bytes can stand for a huge table."""

import pyarrow as pa
from pyarrow import parquet

from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.limits import NUMBER_BYTES, Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import Storage
from ebm_engine.data.reading.typed import UNUSABLE, is_usable, typed_cells, within_limits
from ebm_engine.errors import DataError

_BATCH_CELLS = 1 << 21
_LEAST_CELL_BYTES = 4
_CELL_BYTES = dict.fromkeys(("INT64", "INT96", "DOUBLE"), NUMBER_BYTES)


def read_parquet(source: pa.NativeFile, limits: Limits, storage: Storage) -> Cells:
    notes = Notes()
    try:
        file = parquet.ParquetFile(source)
        sizes, fields = file.metadata, file.schema_arrow
        _check_stated_size(sizes, limits)
        for field in fields:
            if not is_usable(field.type):
                notes.add(UNUSABLE, field.name, doubt=True)
        schema = pa.schema([_without_view(field) for field in fields if is_usable(field.type)])
        # A text that many cells repeat is measured while it is still held once.
        packed = parquet.ParquetFile(source, metadata=sizes, read_dictionary=_repeating(sizes))
        batches = packed.iter_batches(
            _batch_rows(sizes, limits), columns=None if len(schema) == len(fields) else schema.names
        )
        table = storage.table(schema, (one.cast(schema) for one in within_limits(batches, limits)))
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the file's
            raise
        raise DataError(f"The Parquet file is damaged or cut short ({error}).") from None
    return typed_cells(table, Form("parquet"), notes)


def _without_view(field: pa.Field) -> pa.Field:
    """Arrow cannot turn a dictionary's texts into views."""
    return field.with_type(pa.large_string()) if pa.types.is_string_view(field.type) else field


def _check_stated_size(sizes: parquet.FileMetaData, limits: Limits) -> None:
    limits.check("rows", sizes.num_rows)
    limits.check("columns", sizes.num_columns)
    row_bytes = sum(
        max(_CELL_BYTES.get(column.physical_type, _LEAST_CELL_BYTES), column.length)
        for column in sizes.schema
    )
    limits.check_unpacked(sizes.num_rows * row_bytes)
    limits.check_unpacked(
        sum(sizes.row_group(group).total_byte_size for group in range(sizes.num_row_groups))
    )


def _text_chunks(sizes: parquet.FileMetaData) -> list[tuple[int, parquet.ColumnChunkMetaData]]:
    """List each row group's part of each column of text, with the column's position."""
    texts = [at for at, column in enumerate(sizes.schema) if column.logical_type.type == "STRING"]
    groups = map(sizes.row_group, range(sizes.num_row_groups))
    return [(at, group.column(at)) for group in groups for at in texts]


def _repeating(sizes: parquet.FileMetaData) -> list[int]:
    """List the columns of text that are stored as positions in a dictionary."""
    chunks = _text_chunks(sizes)
    by_delta = {at for at, chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    return sorted({at for at, chunk in chunks if "DICT" in "".join(chunk.encodings)} - by_delta)


def _batch_rows(sizes: parquet.FileMetaData, limits: Limits) -> int:
    """Choose how many rows to unpack before they are measured.

    A text that is stored as a change to the one before can be as long as its whole chunk.
    """
    longest = max(
        (
            chunk.total_uncompressed_size
            for _, chunk in _text_chunks(sizes)
            if "DELTA_BYTE_ARRAY" in chunk.encodings
        ),
        default=1,
    )
    safe_rows = max(limits.bytes // longest, 256)
    return int(max(1, min(_BATCH_CELLS // max(sizes.num_columns, 1), safe_rows)))
