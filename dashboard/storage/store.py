"""A folder of items, each a folder with an `item.json`. An item appears whole or not at all."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
from filelock import FileLock
from msgspec import structs

from dashboard.storage.errors import UnreadableError, WorkspaceError, read_stored
from dashboard.storage.json_files import as_document, read_json, write_record
from dashboard.storage.own_files import (
    ID,
    is_own_folder,
    make_folder,
    new_id,
    private_lock,
    remove_hidden,
    remove_if_abandoned,
)
from dashboard.storage.records import DamagedItem, Record
from ebm_engine.files import patiently

R = TypeVar("R", bound=Record)
_LONGEST_NAME = 120


def checked_id(given: object, noun: str) -> str:
    """Refuse anything but an id, since ids come from the browser and become folder names."""
    if not (isinstance(given, str) and ID.fullmatch(given)):
        raise WorkspaceError(f"There is no such {noun} in this workspace.")
    return given


def file_version(path: str | Path) -> object:
    """Give a value that changes when the file is replaced, even where file times are coarse."""
    try:
        file = os.stat(path)  # noqa: PTH116 (twice as fast)
    except OSError:
        return object()  # so that it is read, which waits or says what is wrong
    return file.st_ino, file.st_mtime_ns, file.st_size


class RecordStore(Generic[R]):
    noun: ClassVar[str]
    record_type: ClassVar[Any]

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listed: dict[tuple[str, object], R] = {}
        self._decoder = msgspec.json.Decoder(self.record_type)  # it keeps a union's analysis
        make_folder(root)

    def folder(self, item_id: object) -> Path:
        folder = self.root / checked_id(item_id, self.noun)
        if not folder.is_dir():
            raise WorkspaceError(
                f"This {self.noun} is not in the workspace. It may have been deleted."
            )
        return folder

    def get(self, item_id: object) -> R:
        return self._read(self.folder(item_id).name)

    def _read(self, item_id: str) -> R:
        try:
            text = read_stored(self.root.joinpath(item_id, "item.json"), Path.read_bytes)
            try:
                record: R = self._decoder.decode(text)
            except msgspec.DecodeError:  # only `json` reads NaN, or a name with half a character
                record = msgspec.convert(json.loads(text), self.record_type)
        except UnreadableError:
            raise
        except (WorkspaceError, ValueError):
            raise WorkspaceError(f"The record of this {self.noun} is missing or damaged.") from None
        return structs.replace(record, id=item_id)

    def listing(self) -> list[R | DamagedItem]:
        """List every item, newest first, and the damaged ones last."""
        found, damaged = {}, []
        for entry in patiently(lambda: list(os.scandir(self.root))):
            if ID.fullmatch(entry.name) and entry.is_dir():
                try:
                    key = entry.name, file_version(f"{entry.path}/item.json")
                    found[key] = self._listed.get(key) or self._read(entry.name)
                except UnreadableError as error:
                    name = f"Unreadable {self.noun}"
                    damaged.append(DamagedItem(id=entry.name, name=name, damage=str(error)))
                except WorkspaceError as error:
                    if is_own_folder(Path(entry.path)):
                        name = f"Damaged {self.noun}"
                        damaged.append(DamagedItem(id=entry.name, name=name, damage=str(error)))
        self._listed = found
        return [*sorted(found.values(), key=lambda record: -record.created), *damaged]

    def items(self) -> list[R]:
        """List the items that are not damaged, newest first."""
        return [item for item in self.listing() if not isinstance(item, DamagedItem)]

    def unused_name(self, wanted: str) -> str:
        wanted = " ".join(wanted.split())[:_LONGEST_NAME] or self.noun
        taken = {item.name for item in self.listing()}
        names = (
            f"{wanted} ({number})" if number > 1 else wanted for number in range(1, len(taken) + 2)
        )
        return next(name for name in names if name not in taken)

    def _write_new(self, folder: Path, record: R) -> None:
        name = self.unused_name(record.name)
        write_record(
            folder / "item.json", structs.replace(record, id="", name=name, created=time.time())
        )

    def update(self, item_id: object, **changes: Any) -> None:
        """Change these fields, and keep any keys that another release wrote."""
        self.update_with(item_id, lambda _: changes)

    def update_with(self, item_id: object, changes_to: Callable[[R], dict[str, Any]]) -> None:
        """Update the record by changes that depend on it, with no other change in between."""
        path = self.folder(item_id) / "item.json"
        with self.locked(item_id):
            stored = self.get(item_id)
            record = structs.replace(stored, id="", **changes_to(stored))
            known = {field.encode_name for field in structs.fields(record)}
            unknown = {key: value for key, value in read_json(path).items() if key not in known}
            write_record(path, as_document(record) | unknown)

    def locked(self, item_id: object) -> FileLock:
        """Give a lock against other threads and processes that change this item."""
        return private_lock(self.folder(item_id) / "lock")

    def rename(self, item_id: object, name: str) -> None:
        if not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME:
            raise WorkspaceError(f"A name needs 1 to {_LONGEST_NAME} characters.")
        self.update(item_id, name=name)

    def delete(self, item_id: object) -> None:
        folder = self.folder(item_id)
        if folder.name not in {item.id for item in self.listing()}:
            raise WorkspaceError(f"There is no such {self.noun} in this workspace.")
        if not os.access(folder, os.R_OK | os.W_OK):
            raise WorkspaceError(f"This {self.noun} belongs to another user of the machine.")
        try:
            hidden = patiently(lambda: folder.rename(self.root / f".{new_id()}"))
        except PermissionError as error:
            raise WorkspaceError(
                f"This {self.noun} cannot be deleted ({error.strerror}). A job, a download or "
                "another program may have one of its files open."
            ) from None
        remove_hidden(hidden)

    def remove_abandoned(self) -> None:
        for draft in self.root.glob(".*"):
            remove_if_abandoned(draft)
