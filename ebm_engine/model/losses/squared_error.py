"""Squared error."""

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.kernels import Lanes, RowPass, splat
from ebm_engine.model.links import IDENTITY
from ebm_engine.model.losses.loss import Loss, Metric, Objective, Scaling


def _squared_error(score: Lanes, target: Lanes, _: float) -> tuple[Lanes, Lanes]:
    return target - score, splat(1.0)


class SquaredError(Loss):
    objective, name, link = "rmse", "RMSE", IDENTITY
    metric = Metric("rmse", "RMSE", "The typical error, with large errors counting more.")
    row_pass = RowPass(_squared_error, largest_step=1e30, is_quadratic=True)

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        return np.square(target - score)[:, 0]

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        return target - score, np.ones_like(score)

    def scaling(self, target: Floats) -> Scaling:
        if target.min() == target.max():
            return Scaling(float(target.min()))
        size = float(np.abs(target).max())  # squares of a huge target would overflow
        return Scaling(float((target / size).mean()) * size, float((target / size).std()) * size)

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        return float(np.sqrt(mean_loss)) * unit


OFFERED = (Objective("rmse", "squared_error", "Squared error: any number", SquaredError),)
