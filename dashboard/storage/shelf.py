"""A folder of items, each a folder with an `item.json`. An item appears whole or not at all."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from dashboard.storage.own_files import (
    ID,
    is_own_folder,
    make_folder,
    new_id,
    remove_if_abandoned,
)
from ebm_engine import EBMError
from ebm_engine.files import replacing

_LONGEST_NAME = 120


class WorkspaceError(EBMError):
    """An item that is gone or damaged."""


def checked_id(given: object, noun: str) -> str:
    """Ids come from the browser, and become folder names."""
    if not (isinstance(given, str) and ID.fullmatch(given)):
        raise WorkspaceError(f"There is no such {noun} in this workspace.")
    return given


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(document), "utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise WorkspaceError(f"The stored file {path.name} is missing or damaged.") from None


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    created: float
    facts: dict[str, Any] = field(default_factory=dict)
    damage: str | None = None


class Shelf:
    noun = "item"
    required: tuple[str, ...] = ()  # the facts without which a record is damaged

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listed: dict[tuple[str, int, int, int], Item] = {}
        make_folder(root)

    def folder(self, item_id: object) -> Path:
        folder = self.root / checked_id(item_id, self.noun)
        if not folder.is_dir():
            raise WorkspaceError(
                f"This {self.noun} is not in the workspace. It may have been deleted."
            )
        return folder

    def get(self, item_id: object) -> Item:
        folder = self.folder(item_id)
        facts = read_json(folder / "item.json")
        name, created = facts.pop("name", None), facts.pop("created", None)
        if not (
            isinstance(name, str)
            and isinstance(created, float)
            and facts.keys() >= {*self.required}
        ):
            raise WorkspaceError(f"The record of this {self.noun} is damaged.")
        return Item(folder.name, name, created, facts)

    def items(self) -> list[Item]:
        """Newest first. A damaged item is listed, so that it can be deleted."""
        found = {}
        for entry in os.scandir(self.root):
            if ID.fullmatch(entry.name) and entry.is_dir():
                try:
                    record = os.stat(f"{entry.path}/item.json")  # noqa: PTH116 (twice as fast)
                    key = entry.name, record.st_ino, record.st_mtime_ns, record.st_size
                    found[key] = self._listed.get(key) or self.get(entry.name)
                except (WorkspaceError, OSError):
                    if not is_own_folder(Path(entry.path)):
                        continue
                    damage = f"The record of this {self.noun} is missing or damaged."
                    found[entry.name, 0, 0, 0] = Item(
                        entry.name, f"Damaged {self.noun}", 0, damage=damage
                    )
        self._listed = found
        return sorted(found.values(), key=lambda item: -item.created)

    def unused_name(self, wanted: str) -> str:
        wanted = " ".join(wanted.split())[:_LONGEST_NAME] or self.noun
        taken = {item.name for item in self.items()}
        names = (
            f"{wanted} ({number})" if number > 1 else wanted for number in range(1, len(taken) + 2)
        )
        return next(name for name in names if name not in taken)

    def _write_record(self, folder: Path, name: str, facts: Mapping[str, Any]) -> None:
        write_json(
            folder / "item.json", {"name": self.unused_name(name), "created": time.time(), **facts}
        )

    def update(self, item_id: object, **changes: Any) -> None:
        record = self.folder(item_id) / "item.json"
        with self.locked(item_id):
            write_json(record, read_json(record) | changes)

    def locked(self, item_id: object) -> FileLock:
        """Against other threads and processes that change this item."""
        return FileLock(self.folder(item_id) / "lock")

    def rename(self, item_id: object, name: str) -> None:
        if not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME:
            raise WorkspaceError(f"A name needs 1 to {_LONGEST_NAME} characters.")
        self.update(item_id, name=name)

    def delete(self, item_id: object) -> None:
        folder = self.folder(item_id)
        if folder.name not in {item.id for item in self.items()}:
            raise WorkspaceError(f"There is no such {self.noun} in this workspace.")
        shutil.rmtree(folder.rename(self.root / f".{new_id()}"), ignore_errors=True)

    def remove_abandoned(self) -> None:
        for draft in self.root.glob(".*"):
            remove_if_abandoned(draft)
