"""The linear Cox model that Compare sets beside a survival EBM."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows
from ebm_engine.model import Loss, hazard_ratios


class LinearCox(BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types
    def __init__(self, loss: Loss, penalty: float) -> None:
        self.loss, self.penalty = loss, penalty

    def fit(self, X: Floats, rows: Rows) -> "LinearCox":
        weights = rows.weights_or_ones / rows.weights_or_ones.mean()

        def cost(slopes: Floats) -> tuple[float, Floats]:
            scores = self._scores(X, rows, slopes)
            total = weights @ self.loss.weighed_losses(rows.target, scores, weights)
            residual = self.loss.weighted_derivatives(rows.target, scores, weights)[0][:, 0]
            return total + self.penalty * slopes @ slopes / 2, self.penalty * slopes - residual @ X

        self.coef_ = minimize(cost, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x
        return self

    @staticmethod
    def _scores(X: Floats, rows: Rows, slopes: Floats) -> Floats:
        return np.asarray((X @ slopes)[:, None] + (0 if rows.offset is None else rows.offset))

    def loss_on(self, X: Floats, rows: Rows) -> float:
        return self.loss.measure(rows.target, self._scores(X, rows, self.coef_), rows.weights)

    def predict(self, X: Floats) -> Floats:
        return hazard_ratios(X @ self.coef_)


def linear_cox(
    X: Floats, rows: Rows, loss: Loss, watched: Flags, penalties: Iterable[float]
) -> LinearCox:
    """Fit with the ridge penalty that does best on the `watched` rows."""

    def badness(penalty: float) -> float:
        learner = LinearCox(loss, penalty).fit(X[~watched], rows.take(~watched))
        return learner.loss_on(X[watched], rows.take(watched))

    return LinearCox(loss, min(penalties, key=badness)).fit(X, rows)
