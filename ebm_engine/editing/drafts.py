"""Editing a model. A draft has edits but is not centred, so its untouched scores stay in place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.editing.actions import carry_out, term_index
from ebm_engine.editing.rerating import carry_out_together, is_rerating
from ebm_engine.model import (
    MONOTONIZE,
    REBASE,
    REMOVE,
    SET,
    Edit,
    Model,
    Revision,
    without_measurements,
)
from ebm_engine.text import number_text


@dataclass(frozen=True)
class Draft:
    """A Draft is a model with unsaved `edits`. `changes` says what each of them did."""

    model: Model
    edits: tuple[Edit, ...] = ()
    changes: tuple[str, ...] = ()

    def with_edit(self, edit: Edit) -> "Draft":
        saved = [one for revision in self.model.revisions for one in revision.edits]
        model, change = carry_out(self.model, edit, [*saved, *self.edits])
        return Draft(without_measurements(model), (*self.edits, edit), (*self.changes, change))

    def is_changed_by(self, edit: Edit) -> bool:
        """Say whether the edit is worth recording.

        Making a feature monotone that already is so counts once, as later edits are held to it.
        """
        edited = self.with_edit(edit).model
        if edit.action == REBASE:
            return bool(edit.features or edit.amount)
        if edit.action == REMOVE or (edit.action == MONOTONIZE and self.edits[-1:] != (edit,)):
            return True
        pairs = zip(self.model.terms, edited.terms, strict=True)
        return any((old.scores != new.scores).any() for old, new in pairs)

    def saved(self, note: str, when: str | None = None) -> Model:
        """Return the model centred again, with the edits in its history.

        Its test metrics are marked as outdated.
        """
        model, when = self.model, when or datetime.now(UTC).isoformat(timespec="seconds")
        metrics = model.test_metrics and replace(model.test_metrics, before_edits=True)
        final = centred(model, {edit.features for edit in self.edits if edit.action == REBASE})
        revision = Revision(when, note, self.edits, self._changes_with_centring(final))
        return replace(final, revisions=(*model.revisions, revision), test_metrics=metrics)

    def _changes_with_centring(self, final: Model) -> tuple[str, ...]:
        """Tell how far centring moved each term, after the last edit of that term and class."""
        if is_rerating(self.edits):  # centring moves no relativity
            return self.changes
        changes = list(self.changes)
        removed = {edit.features for edit in self.edits if edit.action == REMOVE}
        last_edits = {
            (edit.features, edit.klass): at
            for at, edit in enumerate(self.edits)
            if edit.action not in (MONOTONIZE, REBASE) and edit.features not in removed
        }
        for at in last_edits.values():
            index = term_index(final, edit := self.edits[at])
            moves = final.terms[index].scores - self.model.terms[index].scores
            changes[at] += _centring_text(edit, moves.reshape(-1, len(final.intercept))[0])
        return tuple(changes)


def _centring_text(edit: Edit, by_class: Floats) -> str:
    moves = by_class if edit.klass is None else by_class[[edit.klass]]
    if not moves.any():
        return ""
    largest = float(moves[np.abs(moves).argmax()])
    is_one = len(moves) == 1
    way = ("raised" if largest > 0 else "lowered") if is_one else "moved"
    said = (
        f" Saving re-centred the term: it {way} all its effects by {'up to ' * (not is_one)}"
        f"{number_text(abs(largest), 3)} and moved the baseline the other way, "
        "which changes no prediction for known values."
    )
    if edit.action == SET and is_one:
        said += f" So this effect is drawn at {number_text(edit.amount + largest, 3)}."
    return said


def drafted(model: Model, edits: Sequence[Edit], changes: Sequence[str] = ()) -> Draft:
    """Make the edits in turn. A rating table's are made together, given its own `changes`."""
    if changes and is_rerating(edits):
        edited, said = carry_out_together(model, edits, changes)
        return Draft(without_measurements(edited), tuple(edits), said)
    draft = Draft(model)
    for edit in edits:
        draft = draft.with_edit(edit)
    return draft


def same_pairs(model: Model) -> dict[str, Any]:
    """Return the parameter that fits exactly the pairs that this model had before its edits."""
    terms = [[model.features[at].name for at in term.features] for term in model.terms]
    edits = (edit for revision in model.revisions for edit in revision.edits)
    terms += [list(edit.features) for edit in edits if edit.action == REMOVE]
    return {"interactions": [names for names in terms if len(names) == 2] or 0}


def centred(model: Model, rebased: Collection[tuple[str, ...]] = ()) -> Model:
    """Move the mean of each term that was edited or `rebased` into the intercept."""
    intercept: Floats = model.intercept.copy()
    terms = list(model.terms)
    for position, term in enumerate(terms):
        if term.edited is not None or model.feature_names(term) in rebased:
            mean = term.mean * (np.abs(term.mean) > 1e-9 * np.abs(term.scores).max())
            intercept += mean
            terms[position] = replace(term, scores=term.scores - mean)
    return replace(model, terms=tuple(terms), intercept=intercept)
