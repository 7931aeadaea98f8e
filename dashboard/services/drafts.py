"""A stored model's unsaved edits. They are kept beside it, so a reload loses none."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from msgspec import structs

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.models import DraftRecord
from ebm_engine.editing import Draft
from ebm_engine.model import Edit, Model
from ebm_engine.studies import Experiment, measured
from ebm_engine.training import BagModels


@lru_cache(maxsize=8)
def _drafts(models: tuple[Model, ...], edits: tuple[Edit, ...]) -> tuple[Draft, ...]:
    if not edits:
        return tuple(map(Draft, models))
    return tuple(draft.with_edit(edits[-1]) for draft in _drafts(models, edits[:-1]))


@dataclass(frozen=True)
class StoredDraft:
    """A model's `DraftRecord` is applied and changed through this."""

    workspace: Workspace
    model_id: str
    edits: tuple[Edit, ...] = ()
    undone: tuple[Edit, ...] = ()
    tab: str | None = None

    @classmethod
    def of(cls, workspace: Workspace, model_id: str) -> "StoredDraft":
        record = workspace.models.draft(model_id)
        return cls(workspace, model_id, record.edits, record.undone, record.tab)

    @classmethod
    @contextmanager
    def changing(
        cls, workspace: Workspace, model_id: str, tab: str, seen: str
    ) -> Iterator["StoredDraft"]:
        """Hold the draft for a change by a tab that last saw it with this `fingerprint`.

        A tab need not have seen its own latest change, as a tool can be pressed twice in a moment.
        """
        with workspace.models.locked(model_id):
            stored = cls.of(workspace, model_id)
            if stored.tab != tab and stored.fingerprint != seen:
                raise WorkspaceError(
                    "The unsaved edits were changed in another tab, so nothing was done. "
                    "They are now shown as they stand."
                )
            yield replace(stored, tab=tab)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.edits, self.undone)).encode()).hexdigest()

    def _store(self, edits: tuple[Edit, ...], undone: tuple[Edit, ...]) -> None:
        self.workspace.models.store_draft(self.model_id, DraftRecord(edits, undone, self.tab))

    def draft(self) -> Draft:
        return _drafts((self.workspace.models.model(self.model_id),), self.edits)[0]

    def bags(self) -> tuple[BagModels, BagModels]:
        """Give the bags without the edits, and with them."""
        bags = self.workspace.models.bags(self.model_id)
        edited = tuple(draft.model for draft in _drafts(bags.models, self.edits))
        return bags, replace(bags, models=edited)

    def add(self, edit: Edit) -> None:
        """An edit that cannot be made, or that changes nothing, raises and is not kept."""
        if not self.draft().is_changed_by(edit):
            raise WorkspaceError("That would change nothing, so no edit was made.")
        self._store((*self.edits, edit), ())

    def undo(self, steps: int = 1) -> None:
        kept = max(len(self.edits) - steps, 0)
        self._store(self.edits[:kept], self.undone + self.edits[kept:][::-1])

    def redo(self) -> None:
        self._store(self.edits + self.undone[-1:], self.undone[:-1])

    def save(self, note: str, *, has_rows: bool) -> str:
        """Add the new version, and give its id."""
        if not self.edits:
            raise WorkspaceError("There is no edit to save.")
        model = self.draft().saved(checked_note(note))
        new = add_version(
            self.workspace, self.model_id, model, self.bags()[1] if has_rows else None
        )
        self._store((), ())
        return new


def checked_note(note: str | None) -> str:
    if not (note := (note or "").strip()):
        raise WorkspaceError("Write a note that says why, for the model's history.")
    return note


def add_version(workspace: Workspace, model_id: str, model: Model, bags: BagModels | None) -> str:
    """Store an edited model after the one that it came from. With its bags, it is measured."""
    item, result = workspace.models.get(model_id), None
    if bags:
        scored = ScoredRows.of(workspace, item.id)
        rows, roles = scored.every(), scored.predictions["role"]
        result = measured(Experiment(model, rows, roles.to_numpy(), bags))
    family = re.sub(r" v\d+( \(\d+\))?$", "", item.name)
    name, change = f"{family} v{model.version}", f"Edited: {model.revisions[-1].note}"
    record = structs.replace(item, name=name, run=None, before=item.id, change=change)
    return workspace.models.add(record, result or model)
