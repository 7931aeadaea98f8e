"""Jobs as processes of the web server's own machine."""

import json
import os
import time

import multiprocess

from dashboard.jobs.launcher import Launcher, LaunchError
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.runner import run_queued
from dashboard.storage.processes import is_alive, process_identity, this_machine
from dashboard.storage.queue import Ticket
from dashboard.storage.site import Site

_LONGEST_START_SECONDS = 120


class LocalLauncher(Launcher):
    """It uses a fork server, as a plain fork of a threaded server can hang and spawning is slow.

    The fork server is that of `multiprocess`, which leaves the standard library's to the host.
    """

    def __init__(self, site: Site, limits: JobLimits) -> None:
        super().__init__(site.queue)
        self._root, self._limits, self._server = site.root, limits, process_identity(os.getpid())
        can_fork = "forkserver" in multiprocess.get_all_start_methods()
        self._processes = multiprocess.get_context("forkserver" if can_fork else "spawn")
        if can_fork:
            from multiprocess import forkserver

            self._processes.set_forkserver_preload(["dashboard.jobs.preload"])
            forkserver.ensure_running()

    def _identity(self) -> str:
        return json.dumps([this_machine(), self._server])

    def _why_lost(self, ticket: Ticket) -> str | None:
        is_local = ticket.launcher_id.startswith("[")
        machine, server = json.loads(ticket.launcher_id) if is_local else ("", None)
        if machine != this_machine() or not is_alive(server):
            return "The server was stopped."
        is_late = time.time() - ticket.since > _LONGEST_START_SECONDS
        return "Its process did not start, perhaps for lack of memory." if is_late else None

    def _start(self, run_id: str) -> None:
        arguments = self._root, run_id, self._limits, self._server
        try:
            self._processes.Process(target=run_queued, args=arguments, daemon=True).start()
        except (OSError, EOFError):
            raise LaunchError("The server could not start a process for it.") from None
