"""Running a job. It reads its request from the workspace, and writes its progress there."""

import os
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dashboard.jobs.limits import JobLimits
from dashboard.jobs.scoring import Scoring
from dashboard.jobs.studies import Study
from dashboard.jobs.training import Training
from dashboard.storage import Workspace
from dashboard.storage.queue import Queue
from dashboard.storage.runs import SCORE, TRAIN, TUNE
from dashboard.storage.shelf import WorkspaceError
from dashboard.storage.status import (
    CANCEL,
    CANCELLED,
    DIED,
    DONE,
    FAILED,
    RUNNING,
    STOP,
    UNWRITABLE,
    WAITING,
    Process,
    Status,
    is_alive,
    process_identity,
    this_machine,
)
from dashboard.wording import explain

_REPORT_SECONDS = 0.15
_JOBS: dict[str, Any] = {TRAIN: Training, SCORE: Scoring}


class Job:
    """It has its process to itself, and ends that to stop: a kernel cannot be interrupted."""

    def __init__(
        self, workspace: Workspace, run_id: str, parent: Process | None, limits: JobLimits
    ) -> None:
        self._workspace, self._parent, self._limits = workspace, parent, limits
        self._run, self._started = workspace.runs.get(run_id), time.monotonic()
        self._work = _JOBS.get(self._run.facts["kind"], Study)(workspace, self._run)
        self._identity = Status(process=process_identity(os.getpid()), machine=this_machine())

    def _report(self, state: str, message: str | None = None) -> bool:
        """False if that was impossible."""
        runs, status = self._workspace.runs, replace(self._identity, state=state, message=message)
        if state != WAITING:
            status = replace(
                status, seconds=time.monotonic() - self._started, **self._work.progress()
            )
        try:
            runs.report(self._run.id, status)
        except (OSError, WorkspaceError):
            with suppress(OSError, WorkspaceError):  # an empty file fits even on a full disk
                runs.ask_to(self._run.id, UNWRITABLE)
            return False
        return True

    def _reason_to_end(self) -> tuple[str, str | None] | None:
        workspace, facts = self._workspace, self._run.facts
        seconds = time.monotonic() - self._started
        if workspace.runs.is_asked_to(self._run.id, CANCEL):
            return CANCELLED, None
        if not is_alive(self._parent):
            return DIED, "The server or worker that ran it was stopped."
        if facts["reading"] and not (workspace.datasets.root / facts["data"]).is_dir():
            return FAILED, "Its data set was deleted."
        if facts["kind"] == TUNE and seconds > 0.9 * self._limits.seconds:
            workspace.runs.ask_to(self._run.id, STOP)  # which keeps the trials so far
        broken = self._limits.broken(seconds)
        return (FAILED, broken) if broken else None

    def _check_in(self, state: str) -> None:
        ending = self._reason_to_end()
        if not self._report(*ending or (state,)) or ending:
            os._exit(0)

    def wait_for_turn(self) -> None:
        def has_slot() -> bool:
            first = self._workspace.runs.queue.tickets()[: self._limits.slots]
            return self._run.id in [ticket.run_id for ticket in first]

        while not has_slot():
            self._started = time.monotonic()
            self._check_in(WAITING)
            time.sleep(2 * _REPORT_SECONDS)

    def run(self) -> None:
        self._started, finished = time.monotonic(), threading.Event()

        def watch() -> None:
            while not finished.wait(_REPORT_SECONDS):
                self._check_in(RUNNING)

        self._check_in(RUNNING)
        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            self._work.work()
            ending: tuple[str, str | None] = DONE, None
        except Exception as error:
            ending = self._reason_to_end() or (FAILED, explain(error))
        finished.set()
        watcher.join()
        self._report(*ending)


def run_queued(site: Path, run_id: str, limits: JobLimits, server: Process | None) -> None:
    """On a `server`, the job waits for a slot. A worker takes a job only when it has one."""
    queue = Queue(site)
    ticket = next((one for one in queue.tickets() if one.run_id == run_id), None)
    if ticket is None or ticket.status.state != WAITING:
        return
    warnings.simplefilter("ignore")  # they can quote rows, which logs must not hold
    limits.hold_threads()
    if hasattr(os, "nice"):
        os.nice(5)  # pages come first
    workspace = Workspace(ticket.folder.parent.parent, queue)
    try:
        job = Job(workspace, run_id, server or process_identity(os.getppid()), limits)
    except WorkspaceError as error:
        return ticket.abandon(str(error))
    if server:
        job.wait_for_turn()
    job.run()
