"""Log loss, for two classes and for more."""

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.kernels import Lanes, RowPass, splat
from ebm_engine.model.links import LOGIT, MULTINOMIAL_LOGIT
from ebm_engine.model.losses.loss import Loss, Metric


def _logistic(odds: Lanes, target: Lanes, _: float) -> tuple[Lanes, Lanes]:
    against = splat(1.0) / (splat(1.0) + odds)
    likely = odds * against
    return target - likely, likely * against


def _softmax(likely: Lanes, target: Lanes, _: float) -> tuple[Lanes, Lanes]:
    return target - likely, likely - likely * likely


class LogLoss(Loss):
    """LogLoss is for two classes. The target has one column, which is 1 for the second."""

    objective, name, link = "log_loss", "log loss", LOGIT
    metric = Metric("log_loss", "Log loss", "How far the probabilities are from what happened.")
    row_pass = RowPass(_logistic, exponential=True)
    classifies, least_noise = True, 1.0

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        # np.logaddexp gives the same, several times slower.
        softplus: Floats = np.maximum(score, 0) + np.log(1 + np.exp(-np.abs(score)))
        return (softplus - target * score)[:, 0]

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        probability = self.link.inverse(score)
        return target - probability, probability * (1 - probability)


class SoftmaxLoss(LogLoss):
    """SoftmaxLoss is for three or more classes. The target has a column for each."""

    link = MULTINOMIAL_LOGIT
    row_pass = RowPass(_softmax, exponential=True, softmax=True)

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        below_top = score - score.max(axis=1, keepdims=True)
        losses: Floats = np.log(np.exp(below_top).sum(axis=1)) - (target * below_top).sum(axis=1)
        return losses


def class_columns(codes: Ints, n_classes: int) -> Floats:
    """Turn class positions into the target that these losses take."""
    return np.equal.outer(codes, [1] if n_classes == 2 else np.arange(n_classes)).astype(np.float64)
