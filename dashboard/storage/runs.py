"""Runs: requests for background work. Pages and jobs meet here, so neither needs the other."""

import json
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from dashboard.storage.own_files import new_id, staging
from dashboard.storage.queue import Queue
from dashboard.storage.shelf import Item, Shelf, WorkspaceError, write_json
from dashboard.storage.status import DIED, WAITING, Status, read_status
from ebm_engine.data import Recipe

TRAIN, COMPARE, TUNE, SIMPLIFY, SCORE = "train", "compare", "tune", "simplify", "score"
ACTIVITIES = {
    TRAIN: "Training",
    COMPARE: "Comparing",
    TUNE: "Tuning",
    SIMPLIFY: "Simplifying",
    SCORE: "Scoring",
}
_LONGEST_LAUNCH_SECONDS, _MOST_RECENT = 30, 20
_Writer = Callable[[Path], object]


class Runs(Shelf):
    noun = "run"
    required = ("kind", "data", "reading", "subject")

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
        facts = {"data": data, "reading": reading, "subject": subject, "recipe": asdict(recipe)}
        return self._add(subject, {"kind": TRAIN, **facts, "parameters": parameters, **more})

    def add_study(self, model: Item, kind: str, **options: Any) -> str:
        facts = {name: model.facts[name] for name in ("data", "reading", "subject", "parameters")}
        request = {"kind": kind, "about": model.id, **facts, **options}
        return self._add(f"{ACTIVITIES[kind]} {model.name}", request)

    def add_scoring(
        self,
        model: Item,
        file_name: str,
        write: _Writer,
        options: Mapping[str, Any] | None = None,
        reasons: int = 3,
    ) -> str:
        """`options` are those of `ReadOptions`."""
        facts = {"kind": SCORE, "about": model.id, "data": model.facts["data"], "reading": None}
        facts |= {"subject": file_name, "file_name": file_name}
        facts |= {"options": options or {}, "reasons": reasons}
        return self._add(f"Scoring {file_name}", facts, write)

    def add_again(self, run_id: str) -> str:
        run, file = self.get(run_id), self.folder(run_id) / "input"
        return self._add(
            run.name, run.facts, partial(shutil.copyfile, file) if file.exists() else None
        )

    def _add(self, name: str, facts: Mapping[str, Any], write_input: _Writer | None = None) -> str:
        """Asking again for what is already under way, as a double click does, gives that run."""
        run_id, request = new_id(), json.loads(json.dumps(facts))
        with nullcontext() if write_input else FileLock(self.root.with_suffix(".lock")):
            for run in () if write_input else self.items()[:_MOST_RECENT]:
                if run.facts == request and self.status(run.id).is_active:
                    return run.id
            with staging(self.root / run_id) as folder:
                if write_input:
                    write_input(folder / "input")
                self._write_record(folder, name, facts)
                write_json(folder / "status.json", asdict(Status()))
        return run_id

    def about(self, model: Item, kind: str) -> list[Item]:
        wanted = model.id, kind
        return [r for r in self.items() if (r.facts.get("about"), r.facts.get("kind")) == wanted]

    def report(self, run_id: str, status: Status) -> None:
        write_json(self.folder(run_id) / "status.json", vars(status))

    def status(self, run_id: str) -> Status:
        if (status := read_status(folder := self.folder(run_id))).state != WAITING:
            return status
        if place := self.queue.place(folder):
            return replace(status, place=place)
        if time.time() - self.get(run_id).created < _LONGEST_LAUNCH_SECONDS:
            return status
        if (status := read_status(folder)).state != WAITING:  # a job took it a moment ago
            return status
        return replace(status, state=DIED, message="The page was closed before it could start.")

    def active(self) -> list[Item]:
        """Those in the queue, and those that are about to join it."""
        queued, found = {ticket.run_id for ticket in self.queue.tickets()}, []
        for run in self.items():
            if run.id in queued or time.time() - run.created < _LONGEST_LAUNCH_SECONDS:
                with suppress(WorkspaceError):  # deleted a moment ago
                    found += [run] * self.status(run.id).is_active
        return found

    def ask_to(self, run_id: str, action: str) -> None:
        (self.folder(run_id) / action).touch()

    def is_asked_to(self, run_id: str, action: str) -> bool:
        return (self.root / run_id / action).exists()
