"""All that one server keeps: with sign-in, a workspace for each user, and what they share."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from dashboard.storage.credentials import Credentials, User, digest
from dashboard.storage.errors import WorkspaceError
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.own_files import make_folder
from dashboard.storage.records import Share, ShareOffer
from dashboard.storage.workspace import Workspace

SESSION_SECONDS = 12 * 3600
_EMAIL = re.compile(r"[^@\s<>]+@[^@\s<>]+")


class _SecretRecord(Struct, frozen=True):
    secret: str


class _AddressRecord(Struct, frozen=True):
    addresses: list[str]


class Site:
    """Without sign-in, its folder is itself the one workspace, `common`."""

    def __init__(self, root: Path) -> None:
        self.common = Workspace(root)
        self.root, self.queue = self.common.root, self.common.runs.queue
        self.sessions = Credentials(self.root / "sessions", SESSION_SECONDS)
        self.tokens = Credentials(self.root / "tokens")
        self._workspaces: dict[str, Workspace] = {}

    def secret(self) -> str:
        """Give the key that signs cookies, which is the same in every process."""
        with self.queue.locked():
            for path in (self.root / "secret.json", self.root / "ebm-workbench-secret.json"):
                if not path.exists():
                    break
                with suppress(WorkspaceError):  # or else it may be the user's own
                    return read_record(path, _SecretRecord).secret
            write_record(path, _SecretRecord(secret := secrets.token_hex(32)))
        return secret

    def workspace(self, user: User | None) -> Workspace:
        if user is None:
            return self.common
        if user.id not in self._workspaces:
            self._workspaces[user.id] = Workspace(self.root / "users" / user.id, self.queue)
            self._workspaces[user.id].tidy()
        return self._workspaces[user.id]

    def addresses(self, user: User) -> list[str]:
        """List every address that the user has signed in with, verified or not."""
        path = self.root / "addresses" / f"{user.id}.json"
        return read_record(path, _AddressRecord).addresses if path.exists() else []

    def note_addresses(self, user: User, addresses: set[str]) -> None:
        """Remember them, so that denying any one also stops a token made under another."""
        make_folder(folder := self.root / "addresses")
        with suppress(WorkspaceError):  # a damaged record is written anew
            addresses = addresses.union(self.addresses(user))
        write_record(folder / f"{user.id}.json", _AddressRecord(sorted(addresses)))

    def _inbox(self, email: str) -> Path:
        return self.root / "shares" / digest(email)

    def share(self, owner: User, model_id: str, emails: list[str]) -> None:
        """Share with these colleagues and no others. They need not have signed in yet."""
        models = self.workspace(owner).models
        if (model := models.get(model_id)).shared:
            raise WorkspaceError("Only its owner can share this model.")
        if wrong := [email for email in emails if not _EMAIL.fullmatch(email)]:
            raise WorkspaceError(f"{wrong[0]!r} is not an email address.")
        models.update(model_id, shared_with=emails)
        for email in set(emails).difference(model.shared_with, [owner.email]):
            make_folder(inbox := self._inbox(email))
            share = Share(owner.id, owner.email or owner.name, email)
            write_record(inbox / f"{model.id}.json", ShareOffer(model.name, model.subject, share))

    def collect_shares(self, user: User) -> None:
        for path in self._inbox(user.email).glob("*.json") if user.email else ():
            with suppress(WorkspaceError, OSError):  # another request got there first
                self.workspace(user).models.add_shared(path.stem, read_record(path, ShareOffer))
                path.unlink()
