"""One user's data sets, runs and models."""

from pathlib import Path
from typing import Any

from dashboard.storage.datasets import Datasets
from dashboard.storage.errors import WorkspaceError
from dashboard.storage.json_files import read_json, write_record
from dashboard.storage.models import Models
from dashboard.storage.own_files import make_folder
from dashboard.storage.queue import Queue
from dashboard.storage.records import DamagedItem, ModelRecord, RunRecord
from dashboard.storage.runs import Runs
from dashboard.storage.store import RecordStore

FORMAT_VERSION = 1


class Workspace:
    def __init__(self, root: Path, queue: Queue | None = None) -> None:
        """A user's workspace is given the `queue` that all users share."""
        self.root = root.resolve()
        make_folder(self.root)
        if not (marker := self.root / "workspace.json").exists():
            write_record(marker, {"format_version": FORMAT_VERSION})
        try:
            version = read_json(marker).get("format_version", FORMAT_VERSION)
        except WorkspaceError:  # it is damaged or the user's own, which need not lock items away
            version = FORMAT_VERSION
        if version != FORMAT_VERSION:
            raise WorkspaceError(
                f"The workspace {self.root} has format_version {version}, and this release reads "
                f"{FORMAT_VERSION}. Upgrade ebm-workbench."
            )
        self.datasets = Datasets(self.root / "datasets")
        self.models = Models(self.root / "models")
        self.runs = Runs(self.root / "runs", queue or Queue(self.root))
        self.stores: dict[str, RecordStore[Any]] = {
            "data": self.datasets,
            "model": self.models,
            "run": self.runs,
        }

    def tidy(self) -> None:
        """Remove what a crash left half written, and readings that nothing refers to any more."""
        for store in self.stores.values():
            store.remove_abandoned()
        listed: list[ModelRecord | RunRecord | DamagedItem] = [
            *self.models.listing(),
            *self.runs.listing(),
        ]
        readings = [item.reading for item in listed if not isinstance(item, DamagedItem)]
        if len(readings) == len(listed):  # a damaged item might need any reading
            self.datasets.remove_readings_except(set(readings))
