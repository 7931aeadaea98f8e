"""Dash's managers only start jobs here. All that follows goes through the workspace."""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diskcache
import multiprocess
from dash import Dash, DiskcacheManager, Input

from dashboard.jobs.limits import JobLimits
from dashboard.storage.queue import Queue, Ticket
from dashboard.storage.status import WAITING, Process, is_alive, process_identity, this_machine

RESULT_SECONDS = 3600
_LONGEST_START_SECONDS = 120


class QueueError(Exception):
    """What holds the waiting jobs cannot be reached."""


class Launcher:
    """Goes before one of Dash's managers. `find_run` gives the folder of a run of the user's."""

    server: Process | None = None

    def __init__(self, queue: Queue, find_run: Callable[[str], Path], *for_dash: Any) -> None:
        self._queue, self._find_run = queue, find_run
        super().__init__(*for_dash)

    def _keeper(self) -> str:
        raise NotImplementedError

    def _why_lost(self, ticket: Ticket) -> str | None:
        raise NotImplementedError

    def _start(self, job_fn: Any, *arguments: Any) -> None:
        raise NotImplementedError

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> str:
        """The request's context is not passed on: it holds the user's cookies."""
        folder = self._find_run(args[0])
        ticket = None
        try:
            if ticket := self._queue.join(folder, self._keeper()):
                self._start(job_fn, key, f"{key}-progress", [folder.name], {})
        except QueueError as error:
            if ticket := ticket or self._queue.join(folder, ""):
                ticket.abandon(str(error))
        return folder.name

    def check(self) -> str | None:
        """End the waiting runs that no job will ever take. Gives any trouble with the queue."""
        for ticket in self._queue.tickets():
            is_untaken = ticket.status.state == WAITING and ticket.status.process is None
            if is_untaken and (why := self._why_lost(ticket)):
                ticket.abandon(why)
        try:
            self._keeper()
        except QueueError as error:
            return str(error)
        return None

    def get_result(self, key: str, job: Any) -> dict[str, str]:
        """At once, so that the browser stops asking."""
        return {"_dash_no_update": "_dash_no_update"}

    def get_updated_props(self, key: str) -> dict[str, Any]:
        return {}

    def job_running(self, job: Any) -> bool:
        return False

    def terminate_job(self, job: Any) -> None:
        """Dash would kill a run when the same tab starts another. Jobs end themselves instead."""


class LocalManager(Launcher, DiskcacheManager):
    """A plain fork of a threaded server can hang, and spawning costs seconds: use a fork server."""

    def __init__(self, queue: Queue, find_run: Callable[[str], Path], folder: Path) -> None:
        try:
            cache = diskcache.Cache(str(folder))
        except sqlite3.DatabaseError:  # it holds nothing of value
            shutil.rmtree(folder)
            cache = diskcache.Cache(str(folder))
        super().__init__(queue, find_run, cache)
        self.server = process_identity(os.getpid())
        can_fork = "forkserver" in multiprocess.get_all_start_methods()
        self._processes = multiprocess.get_context("forkserver" if can_fork else "spawn")
        if can_fork:
            from multiprocess import forkserver

            self._processes.set_forkserver_preload(["dashboard.jobs.preload"])
            forkserver.ensure_running()

    def _keeper(self) -> str:
        return json.dumps([this_machine(), self.server])

    def _why_lost(self, ticket: Ticket) -> str | None:
        machine, server = json.loads(ticket.keeper) if ticket.keeper.startswith("[") else ("", None)
        if machine != this_machine() or not is_alive(server):
            return "The server was stopped."
        is_late = time.time() - ticket.since > _LONGEST_START_SECONDS
        return "Its process did not start, perhaps for lack of memory." if is_late else None

    def _start(self, job_fn: Any, *arguments: Any) -> None:
        expiry = {"expire": RESULT_SECONDS}
        try:
            self._processes.Process(
                target=job_fn, args=arguments, kwargs=expiry, daemon=True
            ).start()
        except (OSError, EOFError):
            raise QueueError("The server could not start a process for it.") from None


def register_job(app: Dash, site: Path, limits: JobLimits, server: Process | None) -> None:
    """The one background callback. Its store is in the shell, so it outlasts a change of page."""

    @app.callback(Input("launch", "data"), background=True, prevent_initial_call=True)
    def run_in_background(run_id: str) -> None:
        from dashboard.jobs.running import run_queued

        run_queued(site, run_id, limits, server)
