"""Waiting for a job within a request, so that a small file needs no progress display."""

import time

from dashboard.jobs.launcher import Launcher
from dashboard.storage import Workspace
from dashboard.storage.records import ReadRun
from dashboard.storage.status import RunState, Status

BRIEFLY = 3.0
_POLL_SECONDS, _CHECK_SECONDS = 0.02, 1.0


def run_and_wait(launcher: Launcher, workspace: Workspace, run_id: str, seconds: float) -> Status:
    """Give the run's status when it ends, or after `seconds`, or when no job can start.

    A run that ends in that time is not kept, as only the caller knew of it.
    """
    runs, run = workspace.runs, workspace.runs.get(run_id)
    launcher.launch(runs.folder(run_id))
    started = time.monotonic()
    while (status := runs.status(run_id)).is_active:
        if (waited := time.monotonic() - started) > seconds:
            return status
        if waited > BRIEFLY and status.state == RunState.WAITING:
            launcher.end_lost_runs()
            if launcher.trouble():
                return runs.status(run_id)
        time.sleep(_POLL_SECONDS if waited < BRIEFLY else _CHECK_SECONDS)
    is_unread = isinstance(run, ReadRun) and workspace.datasets.get(run.data).reading is None
    if is_unread:
        workspace.datasets.update(run.data, fault=status.why_unfinished)
    runs.delete(run_id)
    return status
