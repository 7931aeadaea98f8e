"""Data sets: the original file, and each reading of it that is in use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from msgspec import Struct

from dashboard.storage.earlier_layouts import as_first_laid_out
from dashboard.storage.earlier_readings import as_first_read
from dashboard.storage.errors import WorkspaceError
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.own_files import PRIVATE_FOLDER, new_id, remove_if_abandoned, staging
from dashboard.storage.records import DatasetRecord
from dashboard.storage.results import Unread
from dashboard.storage.store import RecordStore, checked_id
from ebm_engine import DataError
from ebm_engine.data import (
    ColumnProfile,
    Form,
    Limits,
    Reading,
    Table,
    matching_column,
    parse_condition,
    profile_table,
    read_cells,
    read_with,
    reading_of,
)
from ebm_engine.files import patiently
from ebm_engine.model import Notation, ReadOptions, part_name

_NOT_YET = "It has not been read yet."


class ReadingRecord(Struct, frozen=True, omit_defaults=True):
    rows: int
    columns: list[ColumnProfile]
    notes: list[str]
    doubts: list[str]
    options: ReadOptions
    form: Form
    units: dict[str, str]
    notations: dict[str, Notation] | None = None
    doubt_columns: dict[str, list[str]] = {}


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

    def add_unread(
        self, file_name: str, write_original: Callable[[Path], object], **more: Any
    ) -> str:
        """Store the file as it is. `more` sets the optional fields of `DatasetRecord`."""
        record = DatasetRecord(
            name=file_name,
            file_name=file_name,
            reading=None,
            fault=_NOT_YET,
            first_lines=[],
            **more,
        )
        with staging(self.root / (dataset_id := new_id())) as folder:
            write_original(folder / "original")
            self._write_new(folder, record)
        return dataset_id

    def add(
        self,
        file_name: str,
        write_original: Callable[[Path], object],
        options: ReadOptions | None = None,
        **more: Any,
    ) -> str:
        """Store a file of the app's own, and read it at once. A user's file is read by a job."""
        dataset_id = self.add_unread(file_name, write_original, **more)
        self.read_again(dataset_id, options or ReadOptions())
        return dataset_id

    def options(self, dataset_id: str) -> ReadOptions:
        """Give the options of the current reading, or else those that were tried last."""
        if (dataset := self.get(dataset_id)).reading:
            return self.table(dataset_id).reading.options
        return dataset.tried or ReadOptions()

    def add_reading(self, dataset_id: str, options: ReadOptions, after: str | None = None) -> str:
        """`after` is the reading that the options were changed from, if not the current one."""
        original = self.original(dataset_id)
        after = after or self.get(dataset_id).reading
        earlier = self.table(dataset_id, after) if after else None
        if not earlier or earlier.reading.notations is not None:
            return self.store_reading(dataset_id, read_with(original, options))
        options, layout_doubts = as_first_laid_out(earlier.reading, original, options)
        table = read_with(original, options)
        kept, doubts = as_first_read(earlier.reading, earlier.columns, earlier.frame, table)
        rules = reading_of(table).options.columns
        retyped = [name for name, rule in kept.columns.items() if rule != rules.get(name)]
        table = read_with(original, kept) if doubts else table
        if retyped:
            reading_of(table).doubt_columns[doubts[0]] = retyped
        doubts = layout_doubts + doubts
        table = replace(table, notes=table.notes + doubts, doubts=table.doubts + doubts)
        return self.store_reading(dataset_id, table)

    def original(self, dataset_id: str) -> Path:
        return self.folder(dataset_id) / "original"

    def store_reading(self, dataset_id: str, table: Table) -> str:
        return _store_reading(self.folder(dataset_id), table)

    def read_again(self, dataset_id: str, options: ReadOptions) -> None:
        """If the options fail, the current reading stays.

        Another layout can rename the columns. The choices about those that it lacks are set aside,
        and come back with their columns.
        """
        dataset = self.get(dataset_id)
        aside = dataset.set_aside
        if dataset.reading is None:
            self.update(dataset_id, tried=options)
        try:
            if dataset.reading and _layout(options) != _layout(self.options(dataset_id)):
                options, aside = _sort_choices(self.folder(dataset_id), options, aside)
            reading = self.add_reading(dataset_id, options)
        except DataError as error:
            if dataset.reading is None:
                self._note_unread(dataset, error)
            raise
        cleared = dict.fromkeys(("fault", "first_lines", "unread", "tried"))
        self.update(dataset_id, reading=reading, set_aside=aside, **cleared)

    def _note_unread(self, dataset: DatasetRecord, error: DataError) -> None:
        """What an earlier try found stays, so that a wrong option does not hide the controls."""
        unread = Unread.after(error)
        unread = unread if unread.form else dataset.unread or unread
        lines = unread.form.first_lines if unread.form else []
        self.update(dataset.id, fault=str(error), first_lines=lines, unread=unread)

    def table(self, dataset_id: str, reading: str | None = None) -> StoredTable:
        dataset = self.get(dataset_id)
        if not (reading := reading or dataset.reading):
            raise WorkspaceError(f"{dataset.name} could not be read. {dataset.fault}")
        folder = self.folder(dataset_id) / "readings" / checked_id(reading, "reading")
        stored = read_record(folder / "reading.json", ReadingRecord)
        how = Reading(
            stored.options, stored.form, stored.units, stored.notations, stored.doubt_columns
        )
        return StoredTable(folder, stored.rows, stored.columns, stored.notes, stored.doubts, how)

    def remove_readings_except(self, used: set[str | None]) -> None:
        for dataset in self.items():
            for folder in (self.root / dataset.id).glob("readings/*"):
                if folder.name not in {*used, dataset.reading}:
                    remove_if_abandoned(folder)


def _layout(options: ReadOptions) -> ReadOptions:
    return replace(options, columns={}, leave_out=())


def _sort_choices(
    dataset: Path, options: ReadOptions, aside: ReadOptions | None
) -> tuple[ReadOptions, ReadOptions | None]:
    """Part all the choices into those about columns that this layout has, and the others."""
    aside = aside or ReadOptions()
    rules = {**aside.columns, **options.columns}
    conditions = tuple(dict.fromkeys((*options.leave_out, *aside.leave_out)))
    if not (rules or conditions):
        return options, None
    names = read_cells(dataset / "original", options, Limits.from_environment()).names
    ruled = {name: rule for name, rule in rules.items() if matching_column(name, names)}
    names += [part_name(name, part) for name, rule in ruled.items() for part in rule.parts]
    tested = tuple(condition for condition in conditions if _tests_one_of(names, condition))
    others = ReadOptions(
        columns={name: rule for name, rule in rules.items() if name not in ruled},
        leave_out=tuple(condition for condition in conditions if condition not in tested),
    )
    applicable = replace(options, columns=ruled, leave_out=tested)
    return applicable, None if others == ReadOptions() else others


def _tests_one_of(names: list[str], condition: str) -> bool:
    try:
        parse_condition(condition, names)
    except DataError:
        return False
    return True


def _store_reading(dataset: Path, table: Table) -> str:
    reading, how = new_id(), reading_of(table)
    (dataset / "readings").mkdir(PRIVATE_FOLDER, exist_ok=True)
    with staging(dataset / "readings" / reading) as folder:
        table.frame.to_parquet(folder / "table.parquet", index=False)
        record = ReadingRecord(
            rows=len(table.frame),
            columns=profile_table(table),
            notes=table.notes,
            doubts=table.doubts,
            options=how.options,
            form=how.form,
            units=how.units,
            notations=how.notations,
            doubt_columns=how.doubt_columns,
        )
        write_record(folder / "reading.json", record)
    return reading
