"""Every user's active runs, in the order in which they were started."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dashboard.storage.own_files import ID, make_folder
from dashboard.storage.shelf import WorkspaceError, read_json, write_json
from dashboard.storage.status import DIED, WAITING, Status, read_status

_MOST_FOR_A_USER = 20


@dataclass(frozen=True)
class Ticket:
    """`keeper` says what holds the run until a job takes it: a server's process, or a Redis."""

    folder: Path
    since: float
    keeper: str
    status: Status

    @property
    def run_id(self) -> str:
        return self.folder.name

    def abandon(self, why: str) -> None:
        write_json(self.folder / "status.json", vars(Status(DIED, message=why)))


class Queue:
    def __init__(self, site: Path) -> None:
        self._site, self._folder = site, site / "queue"
        make_folder(self._folder)

    def locked(self) -> FileLock:
        return FileLock(self._folder / "lock")

    def join(self, folder: Path, keeper: str) -> Ticket | None:
        """None if the run has joined before."""
        with self.locked():
            tickets, status = self.tickets(), read_status(folder)
            if status.state != WAITING or any(one.folder == folder for one in tickets):
                return None
            ticket = Ticket(folder, time.time(), keeper, status)
            if sum(one.folder.parent == folder.parent for one in tickets) >= _MOST_FOR_A_USER:
                ticket.abandon(f"You have {_MOST_FOR_A_USER} jobs already, which is the limit.")
                return None
            # Relative, as machines may mount the workspace in different places.
            entry = {"run": folder.relative_to(self._site).as_posix(), "keeper": keeper}
            write_json(self._folder / f"{folder.name}.json", entry | {"since": ticket.since})
        return ticket

    def tickets(self) -> list[Ticket]:
        """Those of runs that have ended, or were deleted, are thrown away."""
        found = []
        for path in self._folder.glob("*.json"):
            if not ID.fullmatch(path.stem):
                continue
            with suppress(WorkspaceError, KeyError, FileNotFoundError):
                entry = read_json(path)
                status = read_status(folder := self._site / entry["run"])
                if status.is_active:
                    found.append(Ticket(folder, entry["since"], entry["keeper"], status))
                    continue
            path.unlink(missing_ok=True)
        return sorted(found, key=lambda ticket: ticket.since)

    def place(self, folder: Path) -> int | None:
        waiting = [one.folder for one in self.tickets() if one.status.state == WAITING]
        return waiting.index(folder) + 1 if folder in waiting else None
