"""Who a request is from: browsers' sessions and scripts' tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from dashboard.storage.own_files import make_folder
from dashboard.storage.shelf import WorkspaceError, read_json, write_json


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class User:
    """`id` names their folder. `email` is None unless it can be trusted."""

    id: str
    name: str
    email: str | None


@dataclass(frozen=True)
class Key:
    """`id` is the hash of the secret."""

    id: str
    user: User
    name: str
    created: float


class Keys:
    def __init__(self, folder: Path, lifetime_seconds: float = float("inf")) -> None:
        self._folder, self._lifetime = folder, lifetime_seconds

    def issue(self, user: User, name: str = "") -> str:
        """The secret, which cannot be had again."""
        secret = f"ebm_{secrets.token_urlsafe(32)}"
        make_folder(self._folder)
        entry = {"user": asdict(user), "name": name, "created": time.time()}
        write_json(self._folder / f"{digest(secret)}.json", entry)
        return secret

    def _read(self, key_id: str) -> Key | None:
        with suppress(WorkspaceError, KeyError, TypeError):
            entry = read_json(path := self._folder / f"{key_id}.json")
            key = Key(key_id, User(**entry["user"]), entry["name"], entry["created"])
            if time.time() - key.created < self._lifetime:
                return key
            path.unlink(missing_ok=True)
        return None

    def holder(self, secret: str) -> User | None:
        key = self._read(digest(secret))
        return key.user if key else None

    def held_by(self, user: User) -> list[Key]:
        """Reading them also clears away everyone's expired ones."""
        keys = (self._read(path.stem) for path in self._folder.glob("[0-9a-f]" * 64 + ".json"))
        return sorted(
            (key for key in keys if key and key.user.id == user.id), key=lambda key: -key.created
        )

    def revoke(self, user: User, key_id: str) -> None:
        if key_id not in [key.id for key in self.held_by(user)]:
            raise WorkspaceError("You have no such token.")
        (self._folder / f"{key_id}.json").unlink(missing_ok=True)
