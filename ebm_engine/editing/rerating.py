"""Carrying out a rating table's edits together. Rounding a table may take thousands of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from ebm_engine.arrays import Ints
from ebm_engine.editing.actions import (
    NO_LONGER_MONOTONE,
    kept_promises,
    monotone_warning,
    rebased,
    term_index,
    with_scores,
)
from ebm_engine.editing.spans import chosen_bins
from ebm_engine.model import REBASE, SET, Edit, Model, Span


def is_rerating(edits: Sequence[Edit]) -> bool:
    """Say whether the edits only move bases, and set scores against them."""
    actions = {edit.action for edit in edits}
    return REBASE in actions and actions <= {REBASE, SET}


def carry_out_together(
    model: Model, edits: Sequence[Edit], changes: Sequence[str]
) -> tuple[Model, tuple[str, ...]]:
    """Return the edited model, and the sentences with any warning at their end.

    A half-rounded shape need not be monotone, so only the finished one is checked.
    """
    promises = kept_promises(model, [edit for one in model.revisions for edit in one.edits])
    for (action, _), run in groupby(edits, lambda edit: (edit.action, edit.features)):
        if action == SET:
            model = _with_set_scores(model, list(run))
        else:
            for edit in run:
                model, _ = rebased(model, edit)
    last = changes[-1].partition(NO_LONGER_MONOTONE)[0] + monotone_warning(model, promises)
    return model, (*changes[:-1], last)


def _with_set_scores(model: Model, edits: list[Edit]) -> Model:
    term = model.terms[index := term_index(model, edits[0])]

    @cache
    def positions(side: int, span: Span) -> Ints:
        return np.unique(term.axes[side][chosen_bins(model.features[term.features[side]], span)])

    scores, touched = term.scores.copy(), np.zeros(term.scores.shape, bool)
    for edit in edits:
        cells = np.ix_(*(positions(side, span) for side, span in enumerate(edit.spans)))
        scores[cells], touched[cells] = edit.amount, True
    terms = list(model.terms)
    terms[index] = with_scores(term, scores, touched)
    return replace(model, terms=tuple(terms))
