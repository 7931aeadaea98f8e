"""Every user's active runs, in the order in which they were started."""

import time
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from filelock import FileLock
from msgspec import Struct, field

from dashboard.storage.errors import UnreadableError, WorkspaceError
from dashboard.storage.json_files import read_json, read_record, write_record
from dashboard.storage.own_files import ID, make_folder, private_lock
from dashboard.storage.records import RunKind
from dashboard.storage.status import RunState, Status, read_status
from ebm_engine.files import patiently

_MOST_FOR_A_USER = 20


class Lane(StrEnum):
    """Each lane has its own slots, so that an upload does not wait for hours of training."""

    FITS = "fits"
    FILES = "files"


def _lane_of(run_folder: Path) -> Lane:
    with suppress(WorkspaceError):  # its job will say what is wrong
        kind = read_json(run_folder / "item.json").get("kind")
        if kind in (RunKind.READ, RunKind.IMPORT, RunKind.SCORE, RunKind.RATING):
            return Lane.FILES
    return Lane.FITS


class TicketRecord(Struct, frozen=True, omit_defaults=True):
    """`run` is relative, as machines may mount the workspace in different places."""

    run: str
    launcher_id: str = field(name="keeper")
    since: float
    lane: Lane = Lane.FITS


@dataclass(frozen=True)
class Ticket:
    """`launcher_id` names what holds the run until a job takes it: a server, or a Redis."""

    folder: Path
    since: float
    launcher_id: str
    status: Status
    lane: Lane

    @property
    def run_id(self) -> str:
        return self.folder.name

    def abandon(self, why: str) -> None:
        write_record(self.folder / "status.json", Status(RunState.DIED, message=why))


class Queue:
    def __init__(self, site: Path) -> None:
        self._site, self._folder = site, site / "queue"
        make_folder(self._folder)

    def locked(self) -> FileLock:
        return private_lock(self._folder / "lock")

    def join(self, folder: Path, launcher_id: str) -> Ticket | None:
        """Give the run a ticket, unless it has had one or its user has too many."""
        with self.locked():
            tickets, status = self.tickets(), read_status(folder)
            if status.state != RunState.WAITING or any(one.folder == folder for one in tickets):
                return None
            ticket = Ticket(folder, time.time(), launcher_id, status, _lane_of(folder))
            if sum(one.folder.parent == folder.parent for one in tickets) >= _MOST_FOR_A_USER:
                ticket.abandon(f"You have {_MOST_FOR_A_USER} jobs already, which is the limit.")
                return None
            run = folder.relative_to(self._site).as_posix()
            write_record(
                self._folder / f"{folder.name}.json",
                TicketRecord(run, launcher_id, ticket.since, ticket.lane),
            )
        return ticket

    def tickets(self) -> list[Ticket]:
        """List the active runs' tickets, oldest first, and throw away those known to be over."""
        found = []
        for path in patiently(lambda: list(self._folder.glob("*.json"))):
            if ID.fullmatch(path.stem):
                with suppress(UnreadableError, OSError):  # it stays for the next look
                    if ticket := self._active_ticket(path):
                        found.append(ticket)
                    else:
                        path.unlink()
        return sorted(found, key=lambda ticket: ticket.since)

    def _active_ticket(self, path: Path) -> Ticket | None:
        try:
            record = read_record(path, TicketRecord)
        except UnreadableError:
            raise
        except WorkspaceError:
            return None
        status = read_status(folder := self._site / record.run)
        return (
            Ticket(folder, record.since, record.launcher_id, status, record.lane)
            if status.is_active
            else None
        )

    def in_lane_of(self, folder: Path) -> list[Ticket]:
        """List the tickets that compete with this run's for a slot, and its own."""
        tickets = self.tickets()
        lanes = {one.lane for one in tickets if one.folder == folder}
        return [one for one in tickets if one.lane in lanes]

    def place(self, folder: Path) -> int | None:
        rivals = self.in_lane_of(folder)
        waiting = [one.folder for one in rivals if one.status.state == RunState.WAITING]
        return waiting.index(folder) + 1 if folder in waiting else None
