"""Data sets: the original file, and each reading of it that is in use."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dashboard.storage.own_files import new_id, remove_if_abandoned, staging
from dashboard.storage.shelf import (
    Shelf,
    WorkspaceError,
    checked_id,
    read_json,
    write_json,
)
from ebm_engine.data import (
    ColumnProfile,
    Form,
    Limits,
    RaggedError,
    Reading,
    ReadOptions,
    profile_table,
    read_cells,
    read_with,
)


@dataclass(frozen=True)
class StoredTable:
    """One reading of a data set. It never changes, so a model can rely on its rows."""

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
        return pd.read_parquet(path)
    except (OSError, pa.ArrowException):
        raise WorkspaceError(f"The stored rows ({path.name}) are missing or damaged.") from None


class Datasets(Shelf):
    noun = "data set"
    required = ("reading",)

    def add(
        self,
        file_name: str,
        write_original: Callable[[Path], object],
        options: ReadOptions | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> str:
        """A ragged file is kept unread, as an override may fix it. Other faults keep nothing."""
        dataset_id = new_id()
        with staging(self.root / dataset_id) as folder:
            write_original(folder / "original")
            try:
                state: dict[str, Any] = {
                    "reading": _store_reading(folder, options or ReadOptions())
                }
            except RaggedError as error:
                state = {"reading": None, "fault": str(error), "first_lines": error.first_lines}
            self._write_record(
                folder, file_name, {"file_name": file_name, **state, **(facts or {})}
            )
        return dataset_id

    def add_reading(self, dataset_id: str, options: ReadOptions) -> str:
        return _store_reading(self.folder(dataset_id), options)

    def read_again(self, dataset_id: str, options: ReadOptions) -> None:
        """If the options fail, the current reading stays."""
        self.update(dataset_id, reading=self.add_reading(dataset_id, options), fault=None)

    def fitting(self, dataset_id: str, options: ReadOptions) -> ReadOptions:
        """The options, without choices about columns that the file lacks when laid out that way."""
        if not (options.columns or options.leave_out):
            return options
        names = read_cells(
            self.folder(dataset_id) / "original", options, Limits.from_environment()
        ).names
        rules = {name: rule for name, rule in options.columns.items() if name in names}
        conditions = tuple(text for text in options.leave_out if text.startswith(tuple(names)))
        return replace(options, columns=rules, leave_out=conditions)

    def table(self, dataset_id: str, reading: str | None = None) -> StoredTable:
        item = self.get(dataset_id)
        if not (reading := reading or item.facts["reading"]):
            raise WorkspaceError(f"{item.name} could not be read. {item.facts['fault']}")
        folder = self.folder(dataset_id) / "readings" / checked_id(reading, "reading")
        stored = read_json(folder / "reading.json")
        try:
            how = Reading(ReadOptions(**stored["options"]), Form(**stored["form"]), stored["units"])
            columns = [ColumnProfile(**column) for column in stored["columns"]]
            notes = stored["notes"], stored["doubts"]
            return StoredTable(folder, stored["rows"], columns, *notes, how)
        except (KeyError, TypeError):
            raise WorkspaceError("The stored file reading.json is damaged.") from None

    def remove_readings_except(self, used: set[str]) -> None:
        for item in self.items():
            for folder in () if item.damage else (self.root / item.id).glob("readings/*"):
                if folder.name not in {*used, item.facts["reading"]}:
                    remove_if_abandoned(folder)


def _store_reading(dataset: Path, options: ReadOptions) -> str:
    table, reading = read_with(dataset / "original", options), new_id()
    (dataset / "readings").mkdir(exist_ok=True)
    with staging(dataset / "readings" / reading) as folder:
        table.frame.to_parquet(folder / "table.parquet", index=False)
        stored = {
            "rows": len(table.frame),
            "columns": [asdict(column) for column in profile_table(table)],
            "notes": table.notes,
            "doubts": table.doubts,
        }
        write_json(folder / "reading.json", stored | asdict(table._reading))
    return reading
