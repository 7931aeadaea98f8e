"""Editing a model. A draft has edits but is not centred, so its untouched scores stay in place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.editing.actions import carry_out
from ebm_engine.model import REMOVE, Edit, Model, Revision


@dataclass(frozen=True)
class Draft:
    """A Draft is a model with unsaved `edits`. `changes` says what each of them did."""

    model: Model
    edits: tuple[Edit, ...] = ()
    changes: tuple[str, ...] = ()

    def with_edit(self, edit: Edit) -> "Draft":
        saved = [one for revision in self.model.revisions for one in revision.edits]
        model, change = carry_out(self.model, edit, [*saved, *self.edits])
        return Draft(model, (*self.edits, edit), (*self.changes, change))

    def saved(self, note: str, when: str | None = None) -> Model:
        """Return the model centred again, with the edits in its history.

        Its test metrics are marked as outdated.
        """
        model, when = self.model, when or datetime.now(UTC).isoformat(timespec="seconds")
        metrics = model.test_metrics and replace(model.test_metrics, before_edits=True)
        revision = Revision(when, note, self.edits, self.changes)
        return replace(centred(model), revisions=(*model.revisions, revision), test_metrics=metrics)


def drafted(model: Model, edits: Sequence[Edit]) -> Draft:
    draft = Draft(model)
    for edit in edits:
        draft = draft.with_edit(edit)
    return draft


def revised(model: Model, revisions: Sequence[Revision]) -> Model:
    """Return the model with another model's edits made again on it."""
    for revision in revisions:
        model = drafted(model, revision.edits).saved(revision.note, revision.when)
    return model


def same_pairs(model: Model) -> dict[str, Any]:
    """Return the parameter that fits exactly the pairs that this model had before its edits."""
    terms = [[model.features[at].name for at in term.features] for term in model.terms]
    edits = (edit for revision in model.revisions for edit in revision.edits)
    terms += [list(edit.features) for edit in edits if edit.action == REMOVE]
    return {"interactions": [names for names in terms if len(names) == 2] or 0}


def centred(model: Model) -> Model:
    """Move each edited term's mean into the intercept."""
    intercept: Floats = model.intercept.copy()
    terms = list(model.terms)
    for position, term in enumerate(terms):
        if term.edited is not None:
            mean = term.mean * (np.abs(term.mean) > 1e-9 * np.abs(term.scores).max())
            intercept += mean
            terms[position] = replace(term, scores=term.scores - mean)
    return replace(model, terms=tuple(terms), intercept=intercept)
