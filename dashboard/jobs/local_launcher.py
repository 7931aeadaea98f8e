"""Jobs as processes of the web server's own machine."""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

import multiprocess

from dashboard.jobs.launcher import Launcher, LaunchError
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.runner import run_queued
from dashboard.jobs.standby import STANDBY
from dashboard.jobs.supervisor import supervise
from dashboard.storage.processes import is_alive, process_identity, this_machine
from dashboard.storage.queue import Ticket
from dashboard.storage.site import Site

_LONGEST_START_SECONDS = 120


def _fork_server() -> Any:
    """Prefer a fork server, as a plain fork of a threaded server can hang and spawning is slow.

    Windows has no fork, and macOS may abort a child that was forked after threads had started.
    The fork server is that of `multiprocess`, which leaves the standard library's to the host.
    """
    if sys.platform == "linux" and "forkserver" in multiprocess.get_all_start_methods():
        from multiprocess import forkserver

        context = multiprocess.get_context("forkserver")
        context.set_forkserver_preload(["dashboard.jobs.preload"])
        with suppress(OSError):  # its socket lies in TMPDIR, and can have only a short path
            forkserver.ensure_running()
            return context
    STANDBY.prepare()
    return None


class LocalLauncher(Launcher):
    def __init__(self, site: Site, limits: JobLimits) -> None:
        super().__init__(site.queue)
        self._root, self._limits, self._server = site.root, limits, process_identity(os.getpid())
        self._forks = _fork_server()

    def _identity(self) -> str:
        return json.dumps([this_machine(), self._server])

    def _why_lost(self, ticket: Ticket) -> str | None:
        is_local = ticket.launcher_id.startswith("[")
        machine, server = json.loads(ticket.launcher_id) if is_local else ("", None)
        if machine != this_machine() or not is_alive(server):
            return "The server was stopped."
        is_late = time.time() - ticket.since > _LONGEST_START_SECONDS
        return "Its process did not start, perhaps for lack of memory." if is_late else None

    def _start(self, ticket: Ticket) -> None:
        arguments = self._root, ticket.run_id, self._limits, self._server
        if not self._fork(arguments):
            try:
                STANDBY.start(arguments)
            except OSError:
                raise LaunchError("The server could not start a process for it.") from None
        supervise(ticket.folder, self._limits)

    def _fork(self, arguments: tuple[Any, ...]) -> bool:
        # A long-lived server loses the fork server's socket when temporary files are cleared.
        with suppress(OSError, EOFError):
            if self._forks:
                self._forks.Process(target=run_queued, args=arguments, daemon=True).start()
                return True
        return False
