"""Choosing features and their bands together: each next one adds most to those before it."""

from collections.abc import Sequence

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.model import Loss
from ebm_engine.studies.banding.candidates import Candidate, Limits, Proposal
from ebm_engine.studies.banding.partition import TINY, Sums

_REVISIONS, _FIRST_STEPS = 2, 2
_CHANCE_ONCE_PROVEN = 0.2
_LARGEST_STEP = 2.0  # on a log scale, beyond which Newton's step overshoots


class _Search:
    """A _Search holds a rough fit of the bands chosen so far, on top of some `scores`."""

    def __init__(self, rows: Rows, loss: Loss, scores: Floats, limits: Limits) -> None:
        self._target, self._loss, self._limits = rows.target, loss, limits
        self._weights = None if rows.weights is None else rows.weights / rows.weights.mean()
        self._scores = scores.copy()
        self._effects: dict[Candidate, Floats] = {}
        self._proven: set[Candidate] = set()
        self.chosen: dict[Candidate, Proposal] = {}
        self._refresh()

    def _refresh(self) -> None:
        found = self._loss.weighted_derivatives(self._target, self._scores, self._weights)
        self._residual, self._curvature = found
        self._squares = self._residual**2
        self._noise = max(self._squares.sum() / (self._curvature.sum() + TINY), TINY)
        if self._loss.classifies and self._weights is None:
            self._noise = 1.0

    def _sums(self, one: Candidate) -> Sums:
        """Sum the residuals by cell, as they would be without the candidate's own effect."""
        totals, sizes, squares = (
            np.array([np.bincount(one.cells, column, one.size) for column in values.T], float).T
            for values in (self._residual, self._curvature, self._squares)
        )
        return Sums(one.rows, totals + sizes * self._effects.get(one, 0), sizes, squares)

    def propose(self, one: Candidate) -> Proposal | None:
        """Give the candidate's best bands, unless chance explains them.

        Less is asked of one that has once been shown to be no noise, as others may share its work.
        """
        proposal = one.propose(self._sums(one), self._noise, self._limits)
        if proposal.chance < self._limits.false_alarms:
            self._proven.add(one)
        return proposal if one in self._proven and proposal.chance < _CHANCE_ONCE_PROVEN else None

    def take(self, one: Candidate, proposal: Proposal | None) -> None:
        """Step the candidate's effect towards the best for these bands, or take it out."""
        old = self._effects.get(one, np.zeros((one.size, self._scores.shape[1])))
        step = -old
        if proposal is not None:
            sums, bands = self._sums(one), proposal.band_of_cell
            joined, is_additive = sums.joined(bands), self._loss.link.is_additive
            prior = TINY if is_additive else self._noise
            step += (joined.totals / (joined.sizes + prior))[bands]
            step = step if is_additive else np.clip(step, -_LARGEST_STEP, _LARGEST_STEP)
            step /= 1 if self._scores.shape[1] == 1 else 2  # every class moves at once
            self.chosen[one], self._effects[one] = proposal, old + step
        else:
            del self.chosen[one], self._effects[one]
        self._scores += step[one.cells]
        self._refresh()

    def add_best(self, waiting: dict[Candidate, float]) -> bool:
        """Add the candidate that gains most, if any does.

        `waiting` has their last gains. A gain seldom rises, so most need no second look.
        """
        fresh: dict[Candidate, Proposal | None] = {}
        while (best := max(waiting, key=waiting.__getitem__)) not in fresh:
            fresh[best] = proposal = self.propose(best)
            waiting[best] = proposal.gain if proposal else 0.0
        if not waiting.pop(best):
            return False
        for _ in range(_FIRST_STEPS):
            self.take(best, fresh[best])
        return True


def search_bands(
    rows: Rows,
    loss: Loss,
    scores: Floats,
    candidates: Sequence[Candidate],
    limits: Limits,
    most_features: int,
) -> dict[Candidate, Proposal]:
    """Choose bands for the candidates that add to the `scores` more than chance would."""
    search = _Search(rows, loss, scores, limits)
    for _ in range(_REVISIONS):
        waiting = {one: np.inf for one in candidates if one not in search.chosen}
        while waiting and len(search.chosen) < most_features:
            if not search.add_best(waiting):
                break
        for one, proposal in list(search.chosen.items()):
            search.take(one, proposal)
        for one in list(search.chosen):
            search.take(one, search.propose(one))
    return search.chosen
