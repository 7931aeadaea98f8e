"""Who a request is from: browsers' sessions and scripts' tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from dashboard.storage.errors import WorkspaceError
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.own_files import make_folder


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class User(Struct, frozen=True, omit_defaults=True):
    """`id` names their folder. `email` is None unless it can be trusted.

    Only Google names the `organisation` that manages an account. It is empty for a private one.
    """

    id: str
    name: str
    email: str | None
    organisation: str | None = None


class Credential(Struct, frozen=True, omit_defaults=True):
    """A session or a token is stored under the hash of its secret, which is read as `id`.

    A token may have a time at which it `expires`. A session keeps the provider's `id_token`, which
    the provider wants back at sign-out.
    """

    user: User
    name: str
    created: float
    id: str = ""
    expires: float | None = None
    id_token: str | None = None

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and time.time() >= self.expires


class Credentials:
    def __init__(self, folder: Path, lifetime_seconds: float = float("inf")) -> None:
        self._folder, self._lifetime = folder, lifetime_seconds

    def issue(
        self,
        user: User,
        name: str = "",
        *,
        expires: float | None = None,
        id_token: str | None = None,
    ) -> str:
        """Return the new secret, which cannot be had again."""
        secret = f"ebm_{secrets.token_urlsafe(32)}"
        make_folder(self._folder)
        credential = Credential(user, name, time.time(), expires=expires, id_token=id_token)
        write_record(self._folder / f"{digest(secret)}.json", credential)
        return secret

    def _read(self, credential_id: str) -> Credential | None:
        with suppress(WorkspaceError):
            credential = read_record(path := self._folder / f"{credential_id}.json", Credential)
            if time.time() - credential.created < self._lifetime:
                return structs.replace(credential, id=credential_id)
            path.unlink(missing_ok=True)
        return None

    def find(self, secret: str) -> Credential | None:
        """A token that has expired is still found, so that its holder can be told."""
        return self._read(digest(secret))

    def held_by(self, user: User) -> list[Credential]:
        """List them newest first, and clear away everyone's that are past the lifetime."""
        found = (self._read(path.stem) for path in self._folder.glob("[0-9a-f]" * 64 + ".json"))
        held = [one for one in found if one and one.user.id == user.id]
        return sorted(held, key=lambda one: -one.created)

    def revoke(self, user: User, credential_id: str) -> None:
        if credential_id not in [one.id for one in self.held_by(user)]:
            raise WorkspaceError("You have no such token.")
        (self._folder / f"{credential_id}.json").unlink(missing_ok=True)
