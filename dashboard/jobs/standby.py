"""Without a fork server, a process takes seconds to load the engine. So one is kept ready."""

import threading
from contextlib import suppress
from typing import Any

import multiprocess

from dashboard.jobs.runner import run_queued


def _await_run(orders: Any) -> None:
    try:
        arguments = orders.recv()
    except (EOFError, OSError, KeyboardInterrupt):  # the server has stopped
        return
    run_queued(*arguments)


class Standby:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._orders: Any = None

    def _spawn(self) -> Any:
        context = multiprocess.get_context("spawn")
        theirs, ours = context.Pipe(duplex=False)
        with theirs:
            context.Process(target=_await_run, args=(theirs,), daemon=True).start()
        return ours

    def prepare(self) -> None:
        with self._lock, suppress(OSError):  # `start` tries again, and reports it
            self._orders = self._orders or self._spawn()

    def start(self, arguments: tuple[Any, ...]) -> None:
        """Have the waiting process call `run_queued`, and prepare the next one."""
        with self._lock:
            orders, self._orders = self._orders or self._spawn(), None
            try:
                orders.send(arguments)
            except OSError:  # it was ended while it waited
                self._spawn().send(arguments)
        self.prepare()


STANDBY = Standby()
