"""All that one server keeps: with sign-in, a workspace for each user, and what they share."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from dashboard.storage import Workspace
from dashboard.storage.keys import Keys, User, digest
from dashboard.storage.own_files import make_folder
from dashboard.storage.shelf import WorkspaceError, read_json, write_json

SESSION_SECONDS = 12 * 3600
_EMAIL = re.compile(r"[^@\s<>]+@[^@\s<>]+")


class Site:
    """Without sign-in, its folder is itself the one workspace, `common`."""

    def __init__(self, root: Path) -> None:
        self.common = Workspace(root)
        self.root, self.queue = self.common.root, self.common.runs.queue
        self.sessions = Keys(self.root / "sessions", SESSION_SECONDS)
        self.tokens = Keys(self.root / "tokens")
        self._workspaces: dict[str, Workspace] = {}

    def secret(self) -> str:
        """For signing cookies, and the same in every process."""
        with self.queue.locked():
            for path in (self.root / "secret.json", self.root / "ebm-workbench-secret.json"):
                if not path.exists():
                    break
                with suppress(WorkspaceError, KeyError):  # or else it may be the user's own
                    return str(read_json(path)["secret"])
            write_json(path, {"secret": (secret := secrets.token_hex(32))})
        return secret

    def workspace(self, user: User | None) -> Workspace:
        if user is None:
            return self.common
        if user.id not in self._workspaces:
            make_folder(self.root / "users")
            self._workspaces[user.id] = Workspace(self.root / "users" / user.id, self.queue)
            self._workspaces[user.id].tidy()
        return self._workspaces[user.id]

    def _inbox(self, email: str) -> Path:
        return self.root / "shares" / digest(email)

    def share(self, owner: User, model_id: str, emails: list[str]) -> None:
        """With these colleagues, and no others. They need not have signed in yet."""
        models = self.workspace(owner).models
        if "shared" in (item := models.get(model_id)).facts:
            raise WorkspaceError("Only its owner can share this model.")
        if wrong := [email for email in emails if not _EMAIL.fullmatch(email)]:
            raise WorkspaceError(f"{wrong[0]!r} is not an email address.")
        models.update(model_id, shared_with=emails)
        for email in set(emails).difference(item.facts.get("shared_with", ()), [owner.email]):
            self._inbox(email).mkdir(parents=True, exist_ok=True)
            shared = {"owner": owner.id, "by": owner.email or owner.name, "to": email}
            offer = {"name": item.name, "subject": item.facts["subject"], "shared": shared}
            write_json(self._inbox(email) / f"{item.id}.json", offer)

    def collect_shares(self, user: User) -> None:
        for path in self._inbox(user.email).glob("*.json") if user.email else ():
            with suppress(WorkspaceError, OSError):  # another request got there first
                self.workspace(user).models.add_shared(path.stem, read_json(path))
                path.unlink()
