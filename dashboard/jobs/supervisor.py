"""Holding a job to its limits from outside its process.

A job watches itself from a thread. That thread cannot run while a library keeps Python's lock, as
parsers of JSON and of workbooks do for as long as a file takes.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec import UNSET
from msgspec.structs import replace

from dashboard.jobs.limits import JobLimits
from dashboard.storage.errors import UnreadableError
from dashboard.storage.json_files import write_record
from dashboard.storage.processes import Process, is_alive, this_machine
from dashboard.storage.status import RunState, read_status

_POLL_SECONDS, _GRACE_SECONDS = 0.2, 1.0


def supervise(run_folder: Path, limits: JobLimits) -> None:
    """Watch the run's job from a thread of this process, until it ends."""

    def watch() -> None:
        with suppress(UnreadableError):  # the job still watches itself
            _watch(run_folder, limits)

    threading.Thread(target=watch, daemon=True).start()


def _watch(folder: Path, limits: JobLimits) -> None:
    job, started, path = None, None, folder / "status.json"
    while (status := read_status(folder)).is_active:
        if status.state == RunState.RUNNING and status.process and status.machine == this_machine():
            job, started = status.process, started or time.monotonic()
            with suppress(OSError, psutil.Error):  # the job or its run has just gone
                if why := limits.exceeded(time.monotonic() - started, job[0]):
                    write_record(
                        path, replace(status, state=RunState.FAILED, message=why, parent=UNSET)
                    )
                    return _kill(job)
                os.utime(path)  # other machines take a silent job for dead
        time.sleep(_POLL_SECONDS)
    if job and (status.state == RunState.CANCELLED or not folder.exists()):
        time.sleep(_GRACE_SECONDS)
        _kill(job)


def _kill(job: Process) -> None:
    with suppress(psutil.Error):
        if is_alive(job):
            psutil.Process(job[0]).kill()
