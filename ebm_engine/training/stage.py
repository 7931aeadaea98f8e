"""One stage of boosting, main effects or pairs, with early stopping."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.booster import Booster
from ebm_engine.training.evaluation import Evaluator
from ebm_engine.training.schedules import Slot, cyclic_sweeps, fast_sweeps
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.state import RowState

# One fast sweep can grow more trees than the patience, and may skip terms.
_LEAST_PATIENCE_IN_SWEEPS = 3
# Weak terms come last, so a loss that has risen this much will not fall again.
_CLEAR_RISE = 0.003
# Weak pairs move the loss by less than a few rows do. Such a tie goes to the later model.
_TIE_IN_ROWS, _WIDEST_TIE = 3, 5e-4
# A gain in log likelihood that noise reaches about once in twenty fits. With few rows such luck
# gives bolder scores, so more is asked.
_GAIN_BY_LUCK, _MORE_FOR_ONE_ROW = 2.5, 40
_STEEPNESS, FULL_TRUST = 3, 0.99
_MOST_SETTLING_SWEEPS, _SETTLED = 60, 1e-3

# Takes the evaluator, the trees grown per term since the last call, and whether the loss is the
# best yet. Returns True to stop.
Report = Callable[[Evaluator, int, bool], bool]


class _Best:
    """_Best keeps the scores at the lowest loss so far. It copies only terms that have grown."""

    def __init__(self, slots: Sequence[Slot], loss: float) -> None:
        self.loss, self._slots = loss, slots
        self._trees = {slot: slot.trees for slot in slots}
        self._scores = {slot: slot.term.scores[slot.klass].copy() for slot in slots}

    def _grown(self) -> list[Slot]:
        return [slot for slot in self._slots if slot.trees != self._trees[slot]]

    def keep(self, loss: float) -> None:
        self.loss = min(self.loss, loss)
        for slot in self._grown():
            self._trees[slot] = slot.trees
            np.copyto(self._scores[slot], slot.term.scores[slot.klass])

    def restore(self, state: RowState) -> None:
        for slot in self._grown():
            state.replace_scores(slot.term, slot.klass, self._scores[slot])


def boost_stage(
    state: RowState,
    evaluator: Evaluator,
    terms: Sequence[BoostedTerm],
    settings: TrainingSettings,
    rng: np.random.Generator,
    report: Report,
) -> None:
    """Boost the terms on from where they stand, and leave them at their lowest validation loss."""
    if not terms:
        return
    booster, fast = Booster(state, terms, settings), settings.schedule == "fast"
    slots = [Slot(term, klass, trees) for term in terms for klass, trees in enumerate(term.trees)]
    sweeps = fast_sweeps(booster, slots, rng) if fast else cyclic_sweeps(booster, slots)
    current = evaluator.evaluate()
    stops_early = evaluator.validates and settings.early_stopping_rounds > 0
    best, bar, stale_trees, stale_sweeps = _Best(slots, current), current, 0, 0
    noise_per_loss = evaluator.residuals().noise / max(current, 1e-12)
    tie = min(_TIE_IN_ROWS / state.outcome.rows, _WIDEST_TIE) * (fast and terms[0].is_pair)
    tie, tolerance, rise = (
        evaluator.resolution * share
        for share in (tie, settings.early_stopping_tolerance, _CLEAR_RISE)
    )

    def noise_at(loss: float) -> float:
        return max(noise_per_loss * loss, state.outcome.loss.least_noise)

    stopped = report(evaluator, 0, True)
    while not stopped:
        booster.noise = noise_at(current)
        if not (trees := next(sweeps, 0)):
            break
        current = evaluator.evaluate()
        improved = current < best.loss
        if current < best.loss * (1 + tie) or not stops_early:
            best.keep(current)
        stale_trees, stale_sweeps = stale_trees + trees, stale_sweeps + 1
        if current < bar * (1 - tolerance):
            bar, stale_trees, stale_sweeps = current, 0, 0
        stopped = report(evaluator, trees, improved)
        is_spent = stale_trees >= settings.early_stopping_rounds
        if fast:
            is_overfitted = current > best.loss * (1 + rise)
            is_spent = (is_spent or is_overfitted) and stale_sweeps >= _LEAST_PATIENCE_IN_SWEEPS
        if stops_early and is_spent:
            break
    best.restore(state)
    for slot in slots:
        slot.term.trees[slot.klass] = slot.trees
    if stops_early and not stopped:
        _shrink_by_evidence(state, slots, evaluator.evidence(best.loss, noise_at(best.loss)))


def settle_bands(
    state: RowState, evaluator: Evaluator, terms: Sequence[BoostedTerm], settings: TrainingSettings
) -> None:
    """Fit the banded terms to the end, so that each band predicts what its rows showed."""
    if not (banded := [term for term in terms if term.is_banded]):
        return
    booster = Booster(state, banded, settings)
    booster.noise = evaluator.residuals().noise
    rate = 1.0 if state.outcome.classes == 1 else 0.5  # the other classes answer every step
    for _ in range(min(_MOST_SETTLING_SWEEPS, settings.max_rounds)):
        moves = []
        for term in banded:
            before = term.scores.copy()
            for klass in range(state.outcome.classes):
                booster.visit(term, klass, 0.0, rate, 1)
            moves.append(np.abs(term.scores - before).max())
        evaluator.end_sweep()
        if max(moves) < _SETTLED:
            break


def trust_in(evidence: float, rows: int) -> float:
    """Give the chance that a gain in log likelihood is more than luck."""
    return float(expit(_STEEPNESS * (evidence - _GAIN_BY_LUCK - _MORE_FOR_ONE_ROW / rows)))


def _shrink_by_evidence(state: RowState, slots: Sequence[Slot], evidence: float) -> None:
    """Keep as much of the scores as the gain is likely to be more than luck.

    With few rows, the best of many sweeps beats the start by chance, and by bold scores.
    """
    if (trust := trust_in(evidence, state.outcome.rows)) < FULL_TRUST:
        for slot in slots:
            scores = slot.term.scores[slot.klass]
            state.replace_scores(slot.term, slot.klass, scores * np.float32(trust))
