"""A smooth fit of the terms that trees have fitted, and a blend of the two.

Trees and smoothers err differently, and their blend is still one table for each term.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats, Floats32, Ints
from ebm_engine.kernels import WIDTH, lane_array, smooth_step
from ebm_engine.model import Feature
from ebm_engine.training.bags import Bags
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.booster import Booster
from ebm_engine.training.evaluation import Evaluator, Residuals
from ebm_engine.training.priors import Prior, priors_of
from ebm_engine.training.pruning import move_marginal_effects
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.stage import FULL_TRUST, settle_bands, trust_in
from ebm_engine.training.state import RowState

_SWEEPS = 2  # the smooth fit starts from the trees' tables, so few do
# Shrinking nearly certain scores raises the Hessian, and steps with the old one would diverge.
_MOST_GROWTH = 1.5
_FIRST_PENALTY, _LEAST_PENALTY, _MOST_PENALTY = 1e-3, 1e-7, 1e6  # over the largest information
# The shares that the smooth fit may get, and how likely each is before the rows are seen.
_SHARES = np.array([0, 0.2, 0.4, 0.6, 0.9])
_LOG_PRIOR = -0.5 * ((_SHARES - 0.4) / 0.2) ** 2


class _Basis(NamedTuple):
    """A _Basis holds the arguments of `smooth_step` that follow from a prior and a Hessian."""

    cells: Ints
    sizes: Floats32
    curves: Floats32
    directions: Floats32
    information: Floats
    groups: int


class _Smoother:
    """A _Smoother takes Newton steps to one term's smooth fit, and learns how much to shrink it.

    All bags share one Hessian, and so do steps until it has grown. That changes the path, but not
    where each bag ends.
    """

    def __init__(self, prior: Prior, noise: float, bags: Bags, scratch: Floats32) -> None:
        self._prior, self._noise, self._bags, self._scratch = prior, noise, bags, scratch
        self._penalty = self._total = 0.0

    def __call__(
        self, gradient: Floats32, hessian: Floats32, scores: Floats32, block: int, update: Floats32
    ) -> None:
        total = float(hessian[: len(scores)].sum())
        if not self._penalty or total > _MOST_GROWTH * self._total:
            self._total = total
            self._prepare(hessian)
        penalties = _LEAST_PENALTY * self._largest, self._penalty, _MOST_PENALTY * self._largest
        bags = self._bags.lanes_in_use(block)
        self._penalty = smooth_step(
            gradient, scores, bags, *self._basis, self._noise, penalties, self._scratch, update
        )

    def _prepare(self, hessian: Floats32) -> None:
        (cells, curves), bags = self._prior, min(self._bags.count, WIDTH)
        sizes = (hessian[: cells.size, :bags] @ np.full(bags, 1 / bags, np.float32))[cells]
        weighted = np.sqrt(sizes[..., None], dtype=float) * curves
        information, directions = np.linalg.eigh(weighted.mT @ weighted)
        self._basis = _Basis(
            cells=cells.ravel(),
            sizes=sizes.ravel(),
            curves=curves.astype(np.float32).ravel(),
            directions=directions.astype(np.float32).ravel(),
            information=np.maximum(information, 0).ravel(),
            groups=len(cells),
        )
        self._largest = max(float(information.max()), 0) + 1e-6
        self._penalty = self._penalty or _FIRST_PENALTY * self._largest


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
    evidence = evaluator.evidence(evaluator.evaluate(), evaluator.residuals().noise)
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
    priors = priors_of(free, features, every_main)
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
    most = max(len(cells) * max(curves.shape) for cells, curves in priors)
    scratch = lane_array(2 * most)
    steps = [
        (term, klass, _Smoother(prior, noise, state.bags, scratch))
        for term, prior in zip(terms, priors, strict=True)
        for klass in range(outcome.classes)
    ]
    for _ in range(_SWEEPS):
        for term, klass, smoother in steps:
            booster.move(term, klass, smoother)
        evaluator.end_sweep()


def _smooth_share(evaluator: Evaluator, trees: Residuals, smooth: Floats) -> float:
    """Average the shares by their likelihood, as the best of them would be luck with few rows."""
    apart = smooth - trees.scores
    losses = np.array([evaluator.validation_loss_at(trees.scores + one * apart) for one in _SHARES])
    gains = _LOG_PRIOR + [evaluator.gain(losses[0] - loss, trees.noise) for loss in losses]
    return float(np.average(_SHARES, weights=np.exp(gains - gains.max())))
