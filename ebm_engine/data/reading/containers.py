"""Telling workbooks, Parquet, archives and plain text apart, by content rather than by name."""

import gzip
import zipfile
import zlib
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.delimited import read_delimited
from ebm_engine.data.reading.layout import distinct_names, trim
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import BLOCK_BYTES, IN_MEMORY, Bytes, DiskStorage, Storage
from ebm_engine.data.reading.unread import knowing, raw_lines
from ebm_engine.data.reading.workbook import is_workbook, read_workbook
from ebm_engine.errors import DataError
from ebm_engine.model import ReadOptions
from ebm_engine.text import level_name, listing

_GZIP, _ZIP, _PARQUET, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data")
_BATCH_CELLS = 1 << 21
_MOST_UNPACKED_IN_MEMORY = 1 << 27


Source = Path | pd.DataFrame


def read_cells(
    source: Source, options: ReadOptions, limits: Limits, storage: Storage = IN_MEMORY
) -> Cells:
    is_file = isinstance(source, Path)
    cells = (
        _read_file(source, options, limits, storage)
        if isinstance(source, Path)
        else _read_frame(source)
    )
    if not cells.rows:
        with knowing(**vars(cells.form)):
            raise DataError(
                f"The {'file has a header but' if is_file else 'table has'} no rows of data."
            )
    cells.names = distinct_names(cells.names, cells.notes)
    return cells


def _read_file(path: Path, options: ReadOptions, limits: Limits, storage: Storage) -> Cells:
    limits.check("bytes", path.stat().st_size)
    if not path.is_file():
        raise DataError(
            f"{path.name} is {'a folder' if path.is_dir() else 'a stream'}, not a file."
        )
    with path.open("rb") as file:
        start = file.read(4)
    try:
        if start == _PARQUET:
            cells = _read_parquet(path, limits, storage)
        elif start == _OLD_EXCEL or (start == _ZIP and is_workbook(path, limits)):
            cells = trim(read_workbook(path, options, limits), options, IN_MEMORY)
        elif start == _ZIP:
            cells = _read_zip(path, options, limits, storage)
        elif start.startswith(_GZIP):
            cells = _read_gzip(path, options, limits, storage)
        else:
            with path.open("rb") as file:
                cells = _read_text(storage.mapped(file), options, limits, storage)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise DataError(f"The file is compressed, but is damaged or cut short ({error}).") from None
    return cells


def _read_text(data: Bytes, options: ReadOptions, limits: Limits, storage: Storage) -> Cells:
    with knowing(first_lines=raw_lines(data, options.encoding)):
        return trim(read_delimited(data, options, limits, storage), options, storage)


def _unpack(file: IO[bytes] | gzip.GzipFile, size: int, storage: Storage) -> tuple[Bytes, Storage]:
    """Unpack a file. A large text goes to disk, as it may yet turn out to have too many rows."""
    if size > _MOST_UNPACKED_IN_MEMORY and not storage.is_on_disk:
        storage = DiskStorage()
    return storage.join(iter(partial(file.read, BLOCK_BYTES), b"")), storage


def _read_gzip(path: Path, options: ReadOptions, limits: Limits, storage: Storage) -> Cells:
    with gzip.open(path) as file:
        while file.read(BLOCK_BYTES):  # measured before it is held
            limits.check("bytes", file.tell())
        size = file.tell()
        file.seek(0)
        data, storage = _unpack(file, size, storage)
    return _read_text(data, options, limits, storage)


def _read_zip(path: Path, options: ReadOptions, limits: Limits, storage: Storage) -> Cells:
    """Read the archive's one table, or the one named as `sheet`, or else the largest."""
    with zipfile.ZipFile(path) as archive:
        members = {
            member.filename: member
            for member in sorted(archive.infolist(), key=lambda member: -member.file_size)
            if member.filename.lower().endswith(_TABLE_SUFFIXES)
            and not PurePosixPath(member.filename).name.startswith(".")
        }
        if not members:
            raise DataError(
                f"The archive holds no CSV, TSV or TXT file: {listing(archive.namelist())}."
            )
        name = next(iter(members)) if options.sheet is None else str(options.sheet)
        if name not in members:
            raise DataError(f"The archive has no {name!r}. It holds {listing(members)}.")
        limits.check("bytes", members[name].file_size)
        try:
            with archive.open(name) as member:
                data, storage = _unpack(member, members[name].file_size, storage)
        except RuntimeError as error:  # a password, or an unknown method of compression
            raise DataError(f"The archive cannot be unpacked: {error}.") from None
    with knowing(sheet=name, sheets=list(members)):
        cells = _read_text(data, options, limits, storage)
    cells.form.sheet, cells.form.sheets = name, list(members)
    if len(members) > 1 and options.sheet is None:
        remark = f"Read {name!r}, the largest of {listing(members)}. Name another as the sheet."
        cells.notes.add(remark, doubt=True)
    return cells


def _read_parquet(path: Path, limits: Limits, storage: Storage) -> Cells:
    try:
        with parquet.ParquetFile(path) as file:
            sizes = file.metadata
            limits.check("rows", sizes.num_rows)
            limits.check("columns", sizes.num_columns)
            limits.check(
                "bytes", sizes.num_rows * sizes.num_columns
            )  # a cell takes a byte at least
            limits.check(
                "bytes",
                sum(sizes.row_group(i).total_byte_size for i in range(sizes.num_row_groups)),
            )
            batches = file.iter_batches(max(1, _BATCH_CELLS // max(sizes.num_columns, 1)))
            table = storage.table(file.schema_arrow, batches)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the file's
            raise
        raise DataError(f"The Parquet file is damaged or cut short ({error}).") from None
    return _typed_cells(table, Form("parquet"))


def _read_frame(frame: pd.DataFrame) -> Cells:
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
    return _typed_cells(pa.table(columns, names=list(map(str, frame.columns))), Form("frame"))


def _typed_cells(table: pa.Table, form: Form) -> Cells:
    cells = Cells([], [], form, Notes())
    for name, column in zip(table.column_names, table.columns, strict=True):
        kind = column.type
        if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
            cells.notes.add("skipped, as it holds lists, records or raw bytes.", name)
        elif not name.startswith("__index_level_"):
            cells.names.append(name)
            cells.columns.append(column)
    return cells
