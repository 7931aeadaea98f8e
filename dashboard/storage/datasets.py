"""Data sets: the original file, and each reading of it that is in use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from msgspec import Struct, structs

from dashboard.storage.errors import WorkspaceError
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.own_files import PRIVATE_FOLDER, new_id, remove_if_abandoned, staging
from dashboard.storage.records import DatasetRecord
from dashboard.storage.store import RecordStore, checked_id
from ebm_engine.data import (
    ColumnProfile,
    Form,
    Limits,
    RaggedError,
    Reading,
    profile_table,
    read_cells,
    read_with,
)
from ebm_engine.files import patiently
from ebm_engine.model import ReadOptions


class ReadingRecord(Struct, frozen=True):
    rows: int
    columns: list[ColumnProfile]
    notes: list[str]
    doubts: list[str]
    options: ReadOptions
    form: Form
    units: dict[str, str]


@dataclass(frozen=True)
class StoredTable:
    """A reading of a data set never changes, so a model can rely on its rows."""

    folder: Path
    rows: int
    columns: list[ColumnProfile]
    notes: list[str]
    doubts: list[str]
    reading: Reading

    @property
    def frame(self) -> pd.DataFrame:
        return read_frame(self.folder / "table.parquet")

    def column(self, name: str) -> ColumnProfile:
        for column in self.columns:
            if column.name == name:
                return column
        raise WorkspaceError(f"The data set has no column {name!r}.")


@lru_cache(maxsize=4)
def read_frame(path: Path) -> pd.DataFrame:
    try:
        return patiently(lambda: pd.read_parquet(path))
    except (OSError, pa.ArrowException):
        raise WorkspaceError(f"The stored rows ({path.name}) are missing or damaged.") from None


class Datasets(RecordStore[DatasetRecord]):
    noun = "data set"
    record_type = DatasetRecord

    def add(
        self,
        file_name: str,
        write_original: Callable[[Path], object],
        options: ReadOptions | None = None,
        **more: Any,
    ) -> str:
        """A ragged file is kept unread, as an override may fix it. Other faults keep nothing.

        `more` sets the optional fields of `DatasetRecord`.
        """
        record = DatasetRecord(name=file_name, file_name=file_name, reading=None, **more)
        with staging(self.root / (dataset_id := new_id())) as folder:
            write_original(folder / "original")
            try:
                reading = _store_reading(folder, options or ReadOptions())
                record = structs.replace(record, reading=reading)
            except RaggedError as error:
                lines = error.form.first_lines
                record = structs.replace(record, fault=str(error), first_lines=lines)
            self._write_new(folder, record)
        return dataset_id

    def add_reading(self, dataset_id: str, options: ReadOptions) -> str:
        return _store_reading(self.folder(dataset_id), options)

    def read_again(self, dataset_id: str, options: ReadOptions) -> None:
        """If the options fail, the current reading stays."""
        self.update(dataset_id, reading=self.add_reading(dataset_id, options), fault=None)

    def applicable_options(self, dataset_id: str, options: ReadOptions) -> ReadOptions:
        """Drop the choices about columns that the file lacks when laid out that way."""
        if not (options.columns or options.leave_out):
            return options
        names = read_cells(
            self.folder(dataset_id) / "original", options, Limits.from_environment()
        ).names
        rules = {name: rule for name, rule in options.columns.items() if name in names}
        conditions = tuple(text for text in options.leave_out if text.startswith(tuple(names)))
        return replace(options, columns=rules, leave_out=conditions)

    def table(self, dataset_id: str, reading: str | None = None) -> StoredTable:
        dataset = self.get(dataset_id)
        if not (reading := reading or dataset.reading):
            raise WorkspaceError(f"{dataset.name} could not be read. {dataset.fault}")
        folder = self.folder(dataset_id) / "readings" / checked_id(reading, "reading")
        stored = read_record(folder / "reading.json", ReadingRecord)
        how = Reading(stored.options, stored.form, stored.units)
        return StoredTable(folder, stored.rows, stored.columns, stored.notes, stored.doubts, how)

    def remove_readings_except(self, used: set[str | None]) -> None:
        for dataset in self.items():
            for folder in (self.root / dataset.id).glob("readings/*"):
                if folder.name not in {*used, dataset.reading}:
                    remove_if_abandoned(folder)


def _store_reading(dataset: Path, options: ReadOptions) -> str:
    table, reading = read_with(dataset / "original", options), new_id()
    (dataset / "readings").mkdir(PRIVATE_FOLDER, exist_ok=True)
    with staging(dataset / "readings" / reading) as folder:
        table.frame.to_parquet(folder / "table.parquet", index=False)
        record = ReadingRecord(
            rows=len(table.frame),
            columns=profile_table(table),
            notes=table.notes,
            doubts=table.doubts,
            options=table._reading.options,
            form=table._reading.form,
            units=table._reading.units,
        )
        write_record(folder / "reading.json", record)
    return reading
