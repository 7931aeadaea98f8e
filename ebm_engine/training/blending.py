"""A smooth fit of the terms that trees have fitted, and a blend of the two.

Trees and smoothers err differently, and their blend is still one table for each term.
"""

from collections.abc import Sequence

import numpy as np

from ebm_engine.arrays import Floats, Floats32
from ebm_engine.kernels import WIDTH
from ebm_engine.model import Feature
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.booster import Booster
from ebm_engine.training.evaluation import Evaluator, Residuals
from ebm_engine.training.priors import Prior, prior_of
from ebm_engine.training.pruning import move_marginal_effects
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.stage import FULL_TRUST, settle_bands, trust_in
from ebm_engine.training.state import RowState

# The smooth fit starts from the trees' tables, so few sweeps do. Classes settle more slowly, as
# each answers the others' steps, and that matters where there are few rows.
_SWEEPS, _SWEEPS_FOR_FEW_ROWS, _FEW_ROWS = 3, 12, 2000
_FIRST_UPDATES, _LATER_UPDATES = 8, 2
_FIRST_PENALTY, _LEAST_PENALTY, _MOST_PENALTY = 1e-3, 1e-7, 1e6  # over the largest information
# The shares that the smooth fit may get, and how likely each is before the rows are seen.
_SHARES = np.array([0, 0.2, 0.4, 0.6, 0.9])
_LOG_PRIOR = -0.5 * ((_SHARES - 0.4) / 0.2) ** 2


class _Smoother:
    """A _Smoother takes Newton steps to one term's smooth fit, and learns how much to shrink it.

    All bags and steps share one Hessian. That changes the path, but not where each bag ends.
    """

    def __init__(self, prior: Prior, noise: float, bags: int) -> None:
        self._cells, self._curves = prior
        self._noise, self._bags, self._penalty = noise, min(bags, WIDTH), 0.0

    def __call__(self, gradient: Floats32, hessian: Floats32, scores: Floats32) -> Floats:
        if is_first := not self._penalty:
            self._prepare(hessian)
        sizes, now = self._sizes, scores[self._cells]
        totals = gradient[self._cells] + sizes * now
        mean = totals.sum(axis=(0, 1)) / self._total
        seen = self._directions.mT @ (self._curves.T @ (totals - sizes * mean))
        self._learn_penalty(seen, _FIRST_UPDATES if is_first else _LATER_UPDATES)
        fitted = self._curves @ (self._directions @ (seen / (self._information + self._penalty)))
        fitted += mean - (sizes * fitted).sum(axis=(0, 1)) / self._total
        change = np.empty(scores.shape)
        change[self._cells] = fitted - now
        return change

    def _prepare(self, hessian: Floats32) -> None:
        self._sizes = hessian[self._cells, : self._bags].mean(axis=-1, dtype=float, keepdims=True)
        self._total = self._sizes.sum() + 1e-12
        found = np.linalg.eigh(self._curves.T @ (self._sizes * self._curves))
        self._information = np.maximum(found.eigenvalues, 0)[..., None]
        self._directions, self._largest = found.eigenvectors, self._information.max() + 1e-6
        self._penalty = _FIRST_PENALTY * self._largest

    def _learn_penalty(self, seen: Floats, updates: int) -> None:
        """Apply MacKay's update: the noise over the variance of the curves' amounts."""
        squares = np.square(seen).sum(axis=-1, keepdims=True)
        squares /= max(np.count_nonzero(seen.any(axis=(0, 1))), 1)
        for _ in range(updates):
            inverse = 1 / (self._information + self._penalty)
            freedom, size = np.vdot(self._information, inverse), np.vdot(squares, inverse**2)
            penalty = self._noise * freedom / (size + 1e-30) / self._largest
            self._penalty = self._largest * min(max(penalty, _LEAST_PENALTY), _MOST_PENALTY)


def _free(terms: Sequence[BoostedTerm]) -> list[BoostedTerm]:
    return [one for one in terms if one.scores.any() and not one.is_banded and one.basis is None]


def may_blend(
    state: RowState, evaluator: Evaluator, terms: Sequence[BoostedTerm], settings: TrainingSettings
) -> bool:
    """A smooth fit would overrun any limit on the trees, and would undo their caution over luck."""
    is_unlimited = (
        settings.schedule == "fast"
        and settings.early_stopping_rounds > 0
        and settings.min_samples_leaf == 1
        and all(max(term.trees) < settings.max_rounds for term in terms)
    )
    # Its shrinkage counts every row as new evidence, and so would fit the luck of a group.
    is_grouped = state.outcome.groups is not None
    if is_grouped or not (is_unlimited and evaluator.validates and _free(terms)):
        return False
    evidence = evaluator.evidence(evaluator.evaluate().loss, evaluator.residuals().noise)
    return trust_in(evidence, state.outcome.rows) >= FULL_TRUST


def blend_with_smooth_fit(
    state: RowState,
    evaluator: Evaluator,
    terms: Sequence[BoostedTerm],
    features: Sequence[Feature],
    every_main: Sequence[BoostedTerm],
    settings: TrainingSettings,
) -> None:
    """Leave the terms at a blend, in which the rows left out choose the smooth fit's share."""
    free, before = _free(terms), evaluator.residuals()
    move_marginal_effects(
        [term for term in free if term.is_pair], [term for term in free if not term.is_pair]
    )
    by_trees = [term.scores.copy() for term in free]
    priors = [prior_of(term, features, every_main) for term in free]
    _fit_smoothly(Booster(state, free, settings), evaluator, free, priors, before.noise)
    share = _smooth_share(evaluator, before, evaluator.residuals().scores)
    for term, old in zip(free, by_trees, strict=True):
        for klass, blend in enumerate(old + np.float32(share) * (term.scores - old)):
            state.replace_scores(term, klass, blend)
    settle_bands(state, evaluator, terms, settings)


def _fit_smoothly(
    booster: Booster,
    evaluator: Evaluator,
    terms: Sequence[BoostedTerm],
    priors: Sequence[Prior],
    noise: float,
) -> None:
    state, outcome = booster.state, booster.state.outcome
    steps = [
        (term, klass, _Smoother(prior, noise, state.bags.count))
        for term, prior in zip(terms, priors, strict=True)
        for klass in range(outcome.classes)
    ]
    is_slow = outcome.classes > 1 and outcome.rows < _FEW_ROWS
    for _ in range(_SWEEPS_FOR_FEW_ROWS if is_slow else _SWEEPS):
        for term, klass, smoother in steps:
            booster.move(term, klass, smoother)
        evaluator.evaluate() if outcome.loss.adapts else state.settle()


def _smooth_share(evaluator: Evaluator, trees: Residuals, smooth: Floats) -> float:
    """Average the shares by their likelihood, as the best of them would be luck with few rows."""
    apart = smooth - trees.scores
    losses = np.array([evaluator.validation_loss_at(trees.scores + one * apart) for one in _SHARES])
    gains = _LOG_PRIOR + [evaluator.gain(losses[0] - loss, trees.noise) for loss in losses]
    return float(np.average(_SHARES, weights=np.exp(gains - gains.max())))
