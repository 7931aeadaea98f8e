"""Running a job. It reads its request from the workspace, and writes its progress there."""

import os
import select
import signal
import socket
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from dashboard.jobs.limits import JobLimits
from dashboard.jobs.reading import ImportTask, RatingTask, ReadingTask
from dashboard.jobs.scoring import ScoringTask
from dashboard.jobs.studies import StudyTask
from dashboard.jobs.task import Task
from dashboard.jobs.training import TrainingTask
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.errors import UnreadableError
from dashboard.storage.processes import Process, is_alive, process_identity, this_machine
from dashboard.storage.queue import Queue
from dashboard.storage.records import (
    ImportRun,
    RatingRun,
    ReadRun,
    RunRecord,
    ScoreRun,
    TrainRun,
    TuneRun,
)
from dashboard.storage.status import PARENT_STOPPED, RunState, Signal, Status
from dashboard.wording import explain
from ebm_engine.files import patiently

_REPORT_SECONDS, _PATIENCE_SECONDS = 0.15, 15
_Ending = tuple[RunState, str | None]


def _task_for(workspace: Workspace, run: RunRecord) -> Task:
    if isinstance(run, TrainRun):
        return TrainingTask(workspace, run)
    if isinstance(run, ScoreRun):
        return ScoringTask(workspace, run)
    if isinstance(run, ReadRun):
        return ReadingTask(workspace, run)
    if isinstance(run, ImportRun):
        return ImportTask(workspace, run)
    if isinstance(run, RatingRun):
        return RatingTask(workspace, run)
    return StudyTask(workspace, run)


class Job:
    """A job has a process to itself, and ends it to stop, as a kernel cannot be interrupted."""

    def __init__(
        self,
        workspace: Workspace,
        run_id: str,
        parent: Process | None,
        limits: JobLimits,
        is_interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        self._is_interrupted = is_interrupted
        self._workspace, self._parent, self._limits = workspace, parent, limits
        self._run, self._started = workspace.runs.get(run_id), time.monotonic()
        self._task, self._is_transient = _task_for(workspace, self._run), False
        self._process, self._machine = process_identity(os.getpid()), this_machine()

    def _report(self, state: RunState, message: str | None = None) -> bool:
        """Write the status, and say whether that was possible."""
        runs, status = self._workspace.runs, Status()
        if state != RunState.WAITING:
            status = replace(self._task.progress(), seconds=time.monotonic() - self._started)
        status = replace(
            status, state=state, message=message, process=self._process, machine=self._machine
        )
        if status.is_active and self._parent:
            status = replace(status, parent=self._parent)
        if self._is_transient:
            status = replace(status, is_transient=True)
        try:
            patiently(lambda: runs.report(self._run.id, status), _PATIENCE_SECONDS)
        except (OSError, WorkspaceError):
            with suppress(OSError, WorkspaceError):
                runs.signal(self._run.id, Signal.UNWRITABLE)
            return False
        return True

    def _reason_to_end(self) -> _Ending | None:
        workspace, run = self._workspace, self._run
        seconds = time.monotonic() - self._started
        if workspace.runs.has_signal(self._run.id, Signal.CANCEL):
            return RunState.CANCELLED, None
        if not is_alive(self._parent):
            return RunState.DIED, PARENT_STOPPED
        if self._is_interrupted():
            return RunState.DIED, "It was stopped by a signal, as when its server is shut down."
        needs_data = not isinstance(run, ScoreRun | ImportRun | RatingRun)
        if needs_data and not (workspace.datasets.root / str(run.data)).is_dir():
            return RunState.FAILED, "Its data set was deleted."
        if isinstance(run, TuneRun) and seconds > 0.9 * self._limits.seconds:
            workspace.runs.signal(self._run.id, Signal.STOP)  # which keeps the trials so far
        exceeded = self._limits.exceeded(seconds)
        return (RunState.FAILED, exceeded) if exceeded else None

    def _check_in(self, state: RunState) -> None:
        ending = None
        with suppress(OSError):  # the report waits for the workspace, or gives up on it
            ending = self._reason_to_end()
        if not self._report(*ending or (state,)) or ending:
            os._exit(0)

    def wait_for_turn(self) -> None:
        def has_slot() -> bool:
            runs = self._workspace.runs
            first = runs.queue.in_lane_of(runs.root / self._run.id)[: self._limits.slots]
            return self._run.id in [ticket.run_id for ticket in first]

        while not has_slot():
            self._started = time.monotonic()
            self._check_in(RunState.WAITING)
            time.sleep(2 * _REPORT_SECONDS)

    def run(self) -> None:
        self._started, finished = time.monotonic(), threading.Event()

        def watch() -> None:
            while not finished.wait(_REPORT_SECONDS):
                self._check_in(RunState.RUNNING)

        self._check_in(RunState.RUNNING)
        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            self._task.work()
            ending: _Ending = RunState.DONE, None
        except Exception as error:
            self._is_transient = isinstance(error, OSError | MemoryError | UnreadableError)
            ending = self._reason_to_end() or (RunState.FAILED, explain(error))
        finished.set()
        watcher.join()
        self._report(*ending)


def _catch_interruptions() -> Callable[[], bool]:
    """Give a way for any thread to ask whether Ctrl+C or SIGTERM has come.

    A handler would have to wait until the main thread came back from compiled code.
    """
    pair = socket.socketpair()
    pair[1].setblocking(False)
    signal.set_wakeup_fd(pair[1].fileno(), warn_on_full_buffer=False)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    return lambda: bool(select.select(pair[:1], [], [], 0)[0])


def run_queued(site: Path, run_id: str, limits: JobLimits, server: Process | None) -> None:
    """On a `server`, the job waits for a slot. A worker takes a job only when it has one."""
    queue = Queue(site)
    ticket = next((one for one in queue.tickets() if one.run_id == run_id), None)
    if ticket is None or ticket.status.state != RunState.WAITING:
        return
    warnings.simplefilter("ignore")  # they can quote rows, which logs must not hold
    limits.hold_threads()
    if hasattr(os, "nice"):
        os.nice(5)  # pages come first
    workspace = Workspace(ticket.folder.parent.parent, queue)
    try:
        if server:
            job = Job(workspace, run_id, server, limits, _catch_interruptions())
        else:  # a worker that is asked to stop lets its jobs finish
            job = Job(workspace, run_id, process_identity(os.getppid()), limits)
    except WorkspaceError as error:
        return ticket.abandon(str(error))
    if server:
        job.wait_for_turn()
    job.run()
