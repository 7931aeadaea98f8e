"""Unpacking a file, and telling its format by its content rather than by its name."""

import gzip
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd

from ebm_engine.data.reading.arff_files import is_arff, read_arff
from ebm_engine.data.reading.cells import NOTHING_EXPECTED, Cells, Expected, Form
from ebm_engine.data.reading.delimited import read_delimited
from ebm_engine.data.reading.encoding import as_utf8
from ebm_engine.data.reading.json_records import is_json, read_json
from ebm_engine.data.reading.labelled import find_dialect, read_labelled
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.names import distinct_names
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.parquet import read_parquet
from ebm_engine.data.reading.storage import (
    BLOCK_BYTES,
    IN_MEMORY,
    Bytes,
    DiskStorage,
    Storage,
    as_file,
)
from ebm_engine.data.reading.typed import read_frame
from ebm_engine.data.reading.unread import knowing, raw_lines
from ebm_engine.data.reading.workbook import is_workbook, read_workbook
from ebm_engine.errors import DataError
from ebm_engine.model import ReadOptions
from ebm_engine.text import listing

_GZIP, _ZIP, _PARQUET, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data")
_OTHER_SUFFIXES = (
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".ndjson", ".arff"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
)
_SAS_CATALOG = ".sas7bcat"
_MOST_UNPACKED_IN_MEMORY = 1 << 27

Source = Path | pd.DataFrame


def read_cells(
    source: Source,
    options: ReadOptions,
    limits: Limits,
    storage: Storage = IN_MEMORY,
    expected: Expected = NOTHING_EXPECTED,
) -> Cells:
    is_file = isinstance(source, Path)
    cells = (
        _FileReader(options, expected, limits, storage).read(source)
        if isinstance(source, Path)
        else read_frame(source)
    )
    if not cells.rows:
        has_header = is_file and cells.form.has_layout
        with knowing(**vars(cells.form)):
            raise DataError(
                f"The {'file has a header but' if has_header else 'table has'} no rows of data."
            )
    cells.names = distinct_names(cells.names, cells.notes)
    return cells


@dataclass(frozen=True)
class _FileReader:
    options: ReadOptions
    expected: Expected
    limits: Limits
    storage: Storage

    def read(self, path: Path) -> Cells:
        self.limits.check("bytes", path.stat().st_size)
        if not path.is_file():
            raise DataError(
                f"{path.name} is {'a folder' if path.is_dir() else 'a stream'}, not a file."
            )
        with path.open("rb") as file:
            data = self.storage.mapped(file)
        try:
            if data[:2] == _GZIP:
                return self._read_gzip(data)
            if data[:4] == _ZIP and not is_workbook(archive := zipfile.ZipFile(as_file(data))):
                return self._read_zip(archive)
            return self._read_unpacked(data)
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DataError(
                f"The file is compressed, but is damaged or cut short ({error})."
            ) from None

    def _read_unpacked(self, data: Bytes, catalog: IO[bytes] | None = None) -> Cells:
        options, limits = self.options, self.limits
        if data[:4] == _PARQUET:
            return read_parquet(as_file(data), limits, self.storage)
        if data[:4] in (_OLD_EXCEL, _ZIP):
            return read_workbook(data, options, self.expected.needs, limits)
        if dialect := find_dialect(data[:80]):
            asked = {name: rule.kind for name, rule in options.columns.items() if rule.kind}
            types = {**asked, **self.expected.types}
            return read_labelled(as_file(data), dialect, options.encoding, types, limits, catalog)
        with knowing(first_lines=raw_lines(data, options.encoding)):
            return self._read_text(data)

    def _read_text(self, data: Bytes) -> Cells:
        options, limits, storage, notes = self.options, self.limits, self.storage, Notes()
        may_be_cut = bool(options.footer_rows)
        data, encoding = as_utf8(data, options.encoding, notes, storage, may_be_cut=may_be_cut)
        start = data[:BLOCK_BYTES]
        kind = "arff" if is_arff(start) else "json" if is_json(start) else None
        if kind is None or options.separator or options.header_row is not None:
            needed = self.expected.needs
            return read_delimited(data, encoding, options, needed, notes, limits, storage)
        form = Form(kind, encoding, first_lines=raw_lines(data, None))
        with knowing(**vars(form)):
            if kind == "arff":
                return read_arff(data, form, notes, limits, storage)
            key = None if options.sheet is None else str(options.sheet)
            return read_json(data, key, options.decimal, form, notes, limits, storage)

    def _unpack(self, file: IO[bytes] | gzip.GzipFile, size: int) -> tuple["_FileReader", Bytes]:
        """Unpack a file, and give a reader for it.

        A large one goes to disk, as it may yet turn out to have too many rows.
        """
        is_large = size > _MOST_UNPACKED_IN_MEMORY and not self.storage.is_on_disk
        reader = replace(self, storage=DiskStorage()) if is_large else self
        return reader, reader.storage.join(iter(partial(file.read, BLOCK_BYTES), b""))

    def _read_gzip(self, packed: Bytes) -> Cells:
        with gzip.open(as_file(packed)) as file:
            while file.read(BLOCK_BYTES):  # measured before it is held
                self.limits.check_unpacked(file.tell())
                self.storage.release()
            size = file.tell()
            file.seek(0)
            reader, data = self._unpack(file, size)
        return reader._read_unpacked(data)

    def _read_zip(self, archive: zipfile.ZipFile) -> Cells:
        """Read the archive's one table, or the one named as `sheet`, or else the largest."""
        members, wanted = _tables_in(archive), self.options.sheet
        if not members:
            raise DataError(
                f"The archive holds no table of a kind that is read: {listing(archive.namelist())}."
            )
        name = next(iter(members)) if wanted is None else str(wanted)
        inner_sheet = None
        if name not in members and not (first := next(iter(members))).lower().endswith(
            _TEXT_SUFFIXES
        ):
            name, inner_sheet = first, wanted
        with knowing(sheets=list(members)):
            if name not in members:
                raise DataError(f"The archive has no {name!r}. It holds {listing(members)}.")
        catalogs = [
            one for one in archive.infolist() if one.filename.lower().endswith(_SAS_CATALOG)
        ]
        with knowing(sheet=name, sheets=list(members)):
            self.limits.check_unpacked(sum(one.file_size for one in [members[name], *catalogs[:1]]))
            try:
                with archive.open(name) as member:
                    reader, data = self._unpack(member, members[name].file_size)
                catalog = as_file(archive.read(catalogs[0])) if catalogs else None
            except RuntimeError as error:  # a password, or an unknown method of compression
                raise DataError(f"The archive cannot be unpacked: {error}.") from None
            reader = replace(reader, options=replace(self.options, sheet=inner_sheet))
            cells = reader._read_unpacked(data, catalog)
        if len(members) > 1 or not cells.form.sheets:
            cells.form.sheet, cells.form.sheets = name, list(members)
        if len(members) > 1 and wanted is None:
            remark = f"Read {name!r}, of {listing(members)}. Name another as the sheet."
            cells.notes.add(remark, doubt=True)
        return cells


def _tables_in(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """List an archive's tables by size, with text first, and a readme last."""

    def rank(member: zipfile.ZipInfo) -> tuple[bool, bool, int]:
        name = PurePosixPath(member.filename.lower())
        return name.stem == "readme", name.suffix not in _TEXT_SUFFIXES, -member.file_size

    return {
        member.filename: member
        for member in sorted(archive.infolist(), key=rank)
        if member.filename.lower().endswith(_TEXT_SUFFIXES + _OTHER_SUFFIXES)
        and not PurePosixPath(member.filename).name.startswith(".")
    }
