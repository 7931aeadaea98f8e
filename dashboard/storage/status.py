"""How a run stands. Its job writes that to the run's folder, and pages read it from there."""

import socket
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import psutil

from dashboard.storage.shelf import WorkspaceError, read_json

WAITING, RUNNING, DONE = "waiting", "running", "done"
FAILED, CANCELLED, DIED = "failed", "cancelled", "died"
STOP, CANCEL, UNWRITABLE = "stop", "cancel", "unwritable"  # empty files beside the status
_LONGEST_SILENCE_SECONDS = 20

Process = tuple[int, float]  # an id and a start time, as ids alone get reused


@dataclass(frozen=True)
class Status:
    """`place` is a waiting run's in the queue, from 1. It is not stored."""

    state: str = WAITING
    stage: str | None = None
    seconds: float = 0.0
    curve: list[dict[str, Any]] = field(default_factory=list)
    loss_name: str = "loss"
    model: str | None = None
    result: dict[str, Any] | None = None
    message: str | None = None
    process: Process | None = None
    machine: str | None = None
    place: int | None = None

    @property
    def is_active(self) -> bool:
        return self.state in (WAITING, RUNNING)


def this_machine() -> str:
    """Containers can share a host name, but then not their process ids."""
    return f"{socket.gethostname()} {Path('/proc/self/ns/pid').resolve().name}"


def process_identity(pid: int) -> Process | None:
    """None if no such process is running."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else (pid, process.create_time())
    except psutil.Error:
        return None


def is_alive(identity: Process | None) -> bool:
    found = identity and process_identity(identity[0])
    return bool(identity and found and abs(found[1] - identity[1]) < 5)  # clocks get adjusted


def _stored(path: Path) -> Status:
    try:
        return Status(**read_json(path))
    except (WorkspaceError, TypeError):
        return Status(FAILED, message=f"The stored file {path.name} is missing or damaged.")


def read_status(folder: Path) -> Status:
    """A job on this machine is dead if its process is, and one elsewhere if it falls silent."""
    if not (status := _stored(path := folder / "status.json")).is_active:
        return status
    if (folder / CANCEL).exists():
        return replace(status, state=CANCELLED)
    if (folder / UNWRITABLE).exists():
        why = "The workspace could not be written. Its disk may be full."
        return replace(status, state=FAILED, message=why)
    if status.process is None:
        return status
    if status.machine == this_machine():
        why = "Its process, server or worker was ended from outside, perhaps for lack of memory."
        if is_alive(status.process):
            return status
    else:
        why = "Its worker was stopped, or can no longer reach the workspace."
        if time.time() - path.stat().st_mtime < _LONGEST_SILENCE_SECONDS:
            return status
    last = _stored(path)  # it may have finished a moment ago
    return replace(last, state=DIED, message=why) if last.is_active else last
