"""How well the bags fit: on their own rows, and on the rows that they left out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.training.state import RowState

_WILD = 10
_ALL, _LEFT_OUT = "all", "left out"
BATCH_ROWS = 1 << 14  # temporary arrays stay in the processor's cache


@dataclass(frozen=True)
class Residuals:
    """Residuals hold the weighted out-of-bag derivatives, of shape (classes, rows).

    `noise` is the variance of a residual per unit of curvature. They are taken at the `scores`, of
    shape (rows, classes).
    """

    residual: Floats
    curvature: Floats
    noise: float
    scores: Floats


def _usual_part(state: RowState) -> float:
    """Say how much of the loss is left to gain, if wild targets make up nearly all of it."""
    outcome = state.outcome
    losses = np.abs(outcome.loss.row_losses(outcome.target, outcome.target * 0 + state.baseline))
    usual = np.minimum(losses, np.quantile(losses, 0.9) or np.inf).mean()
    return float(min(_WILD * usual / losses.mean(), 1)) if losses.any() else 1.0


class Evaluator:
    """A relative change in the loss counts from a tolerance times `resolution`."""

    def __init__(self, state: RowState) -> None:
        self._state, outcome = state, state.outcome
        size = outcome.rows if outcome.loss.adapts else BATCH_ROWS
        self._batches = [slice(at, at + size) for at in range(0, outcome.rows, size)]
        weights = np.ones(outcome.rows) if outcome.weights is None else outcome.weights
        self.validates = bool(state.times_left_out.any())
        self._shares = dict.fromkeys((_ALL, _LEFT_OUT), weights / weights.sum())
        if self.validates and not state.times_left_out.all():
            checked = weights * (state.times_left_out > 0)
            self._shares[_LEFT_OUT] = checked / checked.sum()
        constant = outcome.loss.constant_part(outcome.target)
        self._constants = {key: float((own * constant).sum()) for key, own in self._shares.items()}
        # Each class in one run of memory, which makes a sum over a few classes far quicker.
        self._target = np.asfortranarray(outcome.target)
        self._scores = np.empty((outcome.classes, outcome.rows)).T
        self._measured_at, self._loss = -1, 0.0
        self._residuals: Residuals | None = None
        self.resolution = 1.0 if outcome.loss.fits_mean else _usual_part(state)
        self.first_loss = self.evaluate()

    def gain(self, fall: float, noise: float) -> float:
        """Return the log likelihood that the rows left out gain by this fall in their mean loss."""
        total = np.count_nonzero(self._state.times_left_out) * fall
        return self._state.outcome.loss.log_likelihood_gain(float(total), noise)

    def evidence(self, loss: float, noise: float) -> float:
        """Return the log likelihood that the rows left out have gained since training began."""
        return self.gain(self.first_loss - loss, noise)

    def evaluate(self) -> float:
        """Measure the loss: on the rows left out, if there are any.

        A loss that adapts is brought up to date with the scores.
        """
        state = self._state
        if self._measured_at != state.changes:
            state.settle()
            if state.outcome.loss.adapts:
                state.adapt_to(state.pooled_scores(slice(None), out_of_bag=False))
            self._loss = max(self._mean_loss(self._unseen_scores, _LEFT_OUT), 0)
            self._measured_at, self._residuals = state.changes, None
        return self._loss

    def end_sweep(self) -> None:
        """Bring the rows up to date, and a loss that adapts, where the loss is not needed."""
        if self._state.outcome.loss.adapts:
            self.evaluate()
        self._state.settle()

    def training_loss(self) -> float:
        self._state.settle()
        return max(self._mean_loss(partial(self._state.pooled_scores, out_of_bag=False), _ALL), 0)

    def validation_loss_at(self, scores: Floats) -> float:
        """Measure other out-of-bag scores than the state's."""
        return self._mean_loss(scores.__getitem__, _LEFT_OUT)

    def _unseen_scores(self, rows: slice) -> Floats:
        self._scores[rows] = scores = self._state.pooled_scores(rows, out_of_bag=True)
        return scores

    def _mean_loss(self, scores_of: Callable[[slice], Floats], which: str) -> float:
        state, outcome, shares = self._state, self._state.outcome, self._shares[which]
        # The bags' own precision, in which NumPy's exp and log are three times as quick.
        precision: Any = np.float32 if outcome.loss.classifies else np.float64

        def part(rows: slice) -> float:
            scores = scores_of(rows).astype(precision, copy=False)
            own = outcome.loss.weighed_losses(self._target[rows], scores, outcome.weights)
            return float(np.einsum("r,r", own, shares[rows]))

        each = state.workers.map if len(state.stripes) > 1 else map
        return sum(each(part, self._batches)) + self._constants[which]

    def residuals(self) -> Residuals:
        self.evaluate()
        self._residuals = self._residuals or self._find_residuals()
        return self._residuals

    def _find_residuals(self) -> Residuals:
        outcome, scores = self._state.outcome, self._scores.copy("K")
        residual, curvature = np.empty((2, outcome.classes, outcome.rows))
        for rows in self._batches:
            weights = None if outcome.weights is None else outcome.weights[rows]
            found = outcome.loss.weighted_derivatives(self._target[rows], scores[rows], weights)
            residual[:, rows], curvature[:, rows] = found[0].T, found[1].T
        noise = np.einsum("kr,kr", residual, residual) / (curvature.sum() + 1e-12)
        if (outcome.loss.classifies or outcome.loss.is_survival) and outcome.weights is None:
            noise = 1.0  # known, and a few confident mistakes would inflate the estimate
        return Residuals(residual, curvature, max(float(noise), outcome.loss.least_noise), scores)
