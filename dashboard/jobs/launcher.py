"""A launcher puts a run in the queue, and has a process started for it."""

from abc import ABC, abstractmethod
from pathlib import Path

from dashboard.storage.queue import Queue, Ticket
from dashboard.storage.status import RunState


class LaunchError(Exception):
    """What starts the jobs cannot be reached."""


class Launcher(ABC):
    def __init__(self, queue: Queue) -> None:
        self._queue = queue

    @abstractmethod
    def _identity(self) -> str:
        """Give a text that changes whenever this launcher loses its waiting runs."""

    @abstractmethod
    def _why_lost(self, ticket: Ticket) -> str | None:
        """Say why no job will ever take this waiting run, if that is so."""

    @abstractmethod
    def _start(self, ticket: Ticket) -> None:
        """Have `run_queued` called in another process."""

    def launch(self, run_folder: Path) -> None:
        """Start the run, unless it has been started. A failure goes into its status."""
        ticket = None
        try:
            if ticket := self._queue.join(run_folder, self._identity()):
                self._start(ticket)
        except LaunchError as error:
            if ticket := ticket or self._queue.join(run_folder, ""):
                ticket.abandon(str(error))

    def end_lost_runs(self) -> None:
        for ticket in self._queue.tickets():
            is_untaken = ticket.status.state == RunState.WAITING and ticket.status.process is None
            if is_untaken and (why := self._why_lost(ticket)):
                ticket.abandon(why)

    def trouble(self) -> str | None:
        """Say what keeps every job from starting, if anything does."""
        return None
