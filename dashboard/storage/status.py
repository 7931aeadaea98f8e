"""How a run stands. Its job writes that to the run's folder, and pages read it from there."""

import time
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from dashboard.storage.errors import UnreadableError, WorkspaceError
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.processes import Process, is_alive, this_machine
from dashboard.storage.results import Result, StudyResult, decode_result
from ebm_engine.files import patiently

PARENT_STOPPED = "The server or worker that ran it was stopped."
_LONGEST_SILENCE_SECONDS = 20


class RunState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    DIED = "died"


class Signal(StrEnum):
    """A signal is an empty file beside the status, which fits even on a full disk."""

    STOP = "stop"
    CANCEL = "cancel"
    UNWRITABLE = "unwritable"


class CurvePoint(TypedDict):
    sweep: int
    stage: str
    rounds: int
    training_loss: float
    validation_loss: float | None
    improved: bool


class Status(Struct, frozen=True):
    """`place` is a waiting run's in the queue, from 1. It is filled in when the status is read.

    `parent` is the server or worker of an active job. A failure `is_transient` if its cause lay in
    the machine, and not in the request. The first release takes a status with either key, or any
    other new one, for a failed one, so no other ended run has them.
    """

    state: RunState = RunState.WAITING
    stage: str | None = None
    seconds: float = 0.0
    curve: list[CurvePoint] = []
    loss_name: str = "loss"
    model: str | None = None
    result: Result | None = None
    message: str | None = None
    process: Process | None = None
    machine: str | None = None
    place: int | None = None
    parent: Process | UnsetType = UNSET
    is_transient: bool | UnsetType = UNSET

    @property
    def is_active(self) -> bool:
        return self.state in (RunState.WAITING, RunState.RUNNING)

    @property
    def is_worth_repeating(self) -> bool:
        """Say whether the same request could end otherwise."""
        return self.state != RunState.FAILED or self.is_transient is True

    @property
    def why_unfinished(self) -> str:
        return self.message or "It was cancelled."

    @property
    def study_lines(self) -> list[dict[str, Any]]:
        return self.result.lines if isinstance(self.result, StudyResult) else []

    @property
    def study_scope(self) -> str:
        return self.result.scope if isinstance(self.result, StudyResult) else ""


def _stored(path: Path) -> Status:
    try:
        return read_record(path, Status, decode_result)
    except UnreadableError:  # which says nothing of how the run stands
        raise
    except WorkspaceError as error:
        return Status(RunState.FAILED, message=str(error), is_transient=True)


def read_status(folder: Path) -> Status:
    """A job on this machine is dead if its process is, and one elsewhere if it falls silent."""
    return patiently(lambda: _current_status(folder))


def _current_status(folder: Path) -> Status:
    if not (status := _stored(path := folder / "status.json")).is_active:
        return status
    if (folder / Signal.CANCEL).exists():
        return replace(status, state=RunState.CANCELLED)
    if (folder / Signal.UNWRITABLE).exists():
        why = "The workspace could not be written. Its disk may be full, or its files held open."
        return replace(status, state=RunState.FAILED, message=why, is_transient=True)
    if status.process is None:
        return status
    if status.machine == this_machine():
        return status if is_alive(status.process) else _last_status(path)
    if time.time() - path.stat().st_mtime < _LONGEST_SILENCE_SECONDS:
        return status
    why = "Its server or worker was stopped, or can no longer reach the workspace."
    return replace(status, state=RunState.DIED, message=why)


def _last_status(path: Path) -> Status:
    """Say how a job ended whose process is gone, and store that, as its server may go later."""
    if not (last := _stored(path)).is_active:  # it finished a moment ago
        return last
    why = "Its process was ended from outside, perhaps for lack of memory."
    if not (last.parent and is_alive(last.parent)):
        why = PARENT_STOPPED
    died = replace(last, state=RunState.DIED, message=why, parent=UNSET)
    if last.parent:
        with suppress(OSError):
            write_record(path, died)
    return died
