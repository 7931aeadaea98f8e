"""Runs: requests for background work. Pages and jobs meet here, so neither needs the other."""

import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from dashboard.storage.errors import WorkspaceError, no_data_set
from dashboard.storage.json_files import write_record
from dashboard.storage.own_files import PRIVATE_FILE, new_id, private_lock, staging
from dashboard.storage.queue import Queue
from dashboard.storage.records import (
    CompareRun,
    DatasetRecord,
    ImportRun,
    ModelRecord,
    RatingRun,
    ReadRun,
    Run,
    RunKind,
    RunRecord,
    ScoreRun,
    SimplifyRun,
    TrainRun,
    TuneRun,
)
from dashboard.storage.status import RunState, Signal, Status, read_status
from dashboard.storage.store import RecordStore
from ebm_engine.model import ReadOptions, Recipe
from ebm_engine.scoring import ReasonStyle

_LONGEST_LAUNCH_SECONDS, _MOST_RECENT = 30, 20
_STUDIES: dict[RunKind, type[CompareRun | TuneRun | SimplifyRun]] = {
    RunKind.COMPARE: CompareRun,
    RunKind.TUNE: TuneRun,
    RunKind.SIMPLIFY: SimplifyRun,
}
_Writer = Callable[[Path], object]
R = TypeVar("R", bound=Run)


class Runs(RecordStore[RunRecord]):
    noun = "run"
    record_type = RunRecord

    def __init__(self, root: Path, queue: Queue) -> None:
        super().__init__(root)
        self.queue = queue

    def add(
        self,
        data: str,
        reading: str,
        subject: str,
        recipe: Recipe,
        parameters: Mapping[str, Any],
        **more: Any,
    ) -> str:
        """Add a training run. `more` sets the optional fields of `TrainRun`."""
        run = TrainRun(
            name=subject,
            subject=subject,
            data=data,
            reading=reading,
            recipe=recipe,
            parameters=dict(parameters),
            **more,
        )
        return self._add(run)

    def add_study(self, model: ModelRecord, kind: RunKind, **options: Any) -> str:
        if model.data is None or model.reading is None or model.parameters is None:
            raise no_data_set()
        study = _STUDIES[kind]
        run = study(
            name=f"{study.activity} {model.name}",
            subject=model.subject,
            model=model.id,
            data=model.data,
            reading=model.reading,
            parameters=model.parameters,
            **options,
        )
        return self._add(run)

    def add_scoring(
        self,
        model: ModelRecord,
        file_name: str,
        write: _Writer,
        options: ReadOptions | None = None,
        reasons: int = 3,
        style: ReasonStyle | None = None,
        adverse_reasons: int | None = None,
    ) -> str:
        run = ScoreRun(
            name=f"{ScoreRun.activity} {file_name}",
            subject=file_name,
            model=model.id,
            data=model.data,
            reading=None,
            file_name=file_name,
            options=options or ReadOptions(),
            reasons=reasons,
            style=style,
            adverse_reasons=adverse_reasons,
        )
        return self._add(run, write)

    def add_reading(self, dataset: DatasetRecord, options: ReadOptions) -> str:
        """The run takes the place of the data set's last one, if that has ended."""
        if (last := self.last_reading(dataset.id)) and not last[1].is_active:
            self.delete(last[0].id)
        name = f"{ReadRun.activity} {dataset.name}"
        return self._add(
            ReadRun(name=name, subject=dataset.name, data=dataset.id, reading=None, options=options)
        )

    def last_reading(self, dataset_id: str) -> tuple[ReadRun, Status] | None:
        with suppress(WorkspaceError):  # deleted a moment ago
            for run in self.of_kind(ReadRun):
                if run.data == dataset_id:
                    return run, self.status(run.id)
        return None

    def add_import(self, file_name: str, write: _Writer) -> str:
        name = f"{ImportRun.activity} {file_name}"
        return self._add(ImportRun(name=name, subject=file_name, data=None, reading=None), write)

    def add_rating(self, model: ModelRecord, file_name: str, write: _Writer) -> str:
        name = f"{RatingRun.activity} {file_name}"
        run = RatingRun(name=name, subject=file_name, model=model.id, data=model.data, reading=None)
        return self._add(run, write)

    def add_again(self, run_id: str) -> str:
        run, file = self.get(run_id), self.folder(run_id) / "input"
        return self._add(run, partial(shutil.copyfile, file) if file.exists() else None)

    def _add(self, run: RunRecord, write_input: _Writer | None = None) -> str:
        """Asking again for what is already under way, as a double click does, gives that run."""
        with nullcontext() if write_input else private_lock(self.root.with_suffix(".lock")):
            for other in () if write_input else self.items()[:_MOST_RECENT]:
                is_same = other == replace(run, id=other.id, name=other.name, created=other.created)
                if is_same and self.status(other.id).is_active:
                    return other.id
            with staging(self.root / (run_id := new_id())) as folder:
                if write_input:
                    write_input(folder / "input")
                self._write_new(folder, run)
                write_record(folder / "status.json", Status())
        return run_id

    def get_as(self, run_id: object, kind: type[R]) -> R:
        """Refuse a run of another kind, which an address can name."""
        if not isinstance(run := self.get(run_id), kind):
            raise WorkspaceError("This address names another kind of run.")
        return run

    def of_kind(self, kind: type[R]) -> list[R]:
        return [run for run in self.items() if isinstance(run, kind)]

    def report(self, run_id: str, status: Status) -> None:
        write_record(self.folder(run_id) / "status.json", status)

    def status(self, run_id: str) -> Status:
        if (status := read_status(folder := self.folder(run_id))).state != RunState.WAITING:
            return status
        if place := self.queue.place(folder):
            return replace(status, place=place)
        if time.time() - self.get(run_id).created < _LONGEST_LAUNCH_SECONDS:
            return status
        if (status := read_status(folder)).state != RunState.WAITING:  # a job has just taken it
            return status
        why = "The page was closed before it could start."
        return replace(status, state=RunState.DIED, message=why)

    def active(self) -> list[RunRecord]:
        """List the runs in the queue, and those that are about to join it."""
        queued, found = {ticket.run_id for ticket in self.queue.tickets()}, []
        for run in self.items():
            if run.id in queued or time.time() - run.created < _LONGEST_LAUNCH_SECONDS:
                with suppress(WorkspaceError):  # deleted a moment ago
                    found += [run] * self.status(run.id).is_active
        return found

    def signal(self, run_id: str, signal: Signal) -> None:
        (self.folder(run_id) / signal).touch(PRIVATE_FILE)

    def has_signal(self, run_id: str, signal: Signal) -> bool:
        return (self.root / run_id / signal).exists()
