"""What the runner needs from each kind of work."""

from typing import Protocol

from dashboard.storage.status import Status


class Task(Protocol):
    def work(self) -> None:
        """Do the whole run, or raise."""

    def progress(self) -> Status:
        """Give the stage and what has been found so far. Another thread calls this."""
