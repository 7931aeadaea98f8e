"""How well the bags fit: on their own rows, and on the rows that they left out."""

from dataclasses import dataclass

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.training.state import RowState

_WILD = 10
BATCH_ROWS = 1 << 14  # temporary arrays stay in the processor's cache


@dataclass(frozen=True)
class Evaluation:
    """An Evaluation holds the mean losses. `validation_loss` is None if no bag leaves out a row."""

    training_loss: float
    validation_loss: float | None

    @property
    def loss(self) -> float:
        return self.training_loss if self.validation_loss is None else self.validation_loss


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
        self._shares = [weights / weights.sum()] * 2
        if self.validates and not state.times_left_out.all():
            checked = weights * (state.times_left_out > 0)
            self._shares[1] = checked / checked.sum()
        constant = outcome.loss.constant_part(outcome.target)
        self._constants = np.array([(shares * constant).sum() for shares in self._shares])
        self._first: Evaluation | None = None
        self.resolution = 1.0 if outcome.loss.fits_mean else _usual_part(state)

    @property
    def first_loss(self) -> float:
        assert self._first
        return self._first.loss

    def gain(self, fall: float, noise: float) -> float:
        """Return the log likelihood that the rows left out gain by this fall in their mean loss."""
        total = np.count_nonzero(self._state.times_left_out) * fall
        return self._state.outcome.loss.log_likelihood_gain(float(total), noise)

    def evidence(self, loss: float, noise: float) -> float:
        """Return the log likelihood that the rows left out have gained since training began."""
        return self.gain(self.first_loss - loss, noise)

    def evaluate(self) -> Evaluation:
        """Measure the losses. A loss that adapts is brought up to date with the scores."""
        state, outcome = self._state, self._state.outcome

        def batch_losses(rows: slice) -> list[float]:
            target, pooled = outcome.target[rows], state.pooled_scores(rows)
            if outcome.loss.adapts:
                state.adapt_to(pooled[0])
            return [
                float((outcome.loss.weighed_losses(target, scores, outcome.weights) * part).sum())
                for scores, part in zip(pooled, (one[rows] for one in self._shares), strict=True)
            ]

        state.settle()
        if len(state.stripes) > 1:
            parts = state.workers.map(batch_losses, self._batches)
        else:
            parts = [batch_losses(rows) for rows in self._batches]
        training, validation = np.maximum(np.sum(parts, axis=0) + self._constants, 0).tolist()
        evaluation = Evaluation(training, validation if self.validates else None)
        self._first = self._first or evaluation
        return evaluation

    def validation_loss_at(self, scores: Floats) -> float:
        """Measure other out-of-bag scores than the state's."""
        outcome, shares = self._state.outcome, self._shares[1]
        parts = (
            outcome.loss.weighed_losses(outcome.target[rows], scores[rows], outcome.weights)
            * shares[rows]
            for rows in self._batches
        )
        return float(sum(part.sum() for part in parts) + self._constants[1])

    def residuals(self) -> Residuals:
        state, outcome = self._state, self._state.outcome
        residual, curvature = np.empty((2, outcome.classes, outcome.rows))
        every_score = np.empty((outcome.rows, outcome.classes))
        state.settle()
        for rows in self._batches:
            every_score[rows] = scores = state.pooled_scores(rows)[1]
            weights = None if outcome.weights is None else outcome.weights[rows]
            found = outcome.loss.weighted_derivatives(outcome.target[rows], scores, weights)
            residual[:, rows], curvature[:, rows] = found[0].T, found[1].T
        noise = np.einsum("kr,kr", residual, residual) / (curvature.sum() + 1e-12)
        if (outcome.loss.classifies or outcome.loss.is_survival) and outcome.weights is None:
            noise = 1.0  # known, and a few confident mistakes would inflate the estimate
        return Residuals(
            residual, curvature, max(float(noise), outcome.loss.least_noise), every_score
        )
