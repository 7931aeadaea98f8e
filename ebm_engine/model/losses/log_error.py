"""Squared error on the log of the target, which fits its geometric mean."""

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.model.links import LOG
from ebm_engine.model.losses.loss import KernelInputs, Loss, Metric, Objective, Scaling
from ebm_engine.model.losses.squared_error import SquaredError


class LogError(Loss):
    objective, name, link, estimates = "rmse_log", "RMSE of logs", LOG, "typical value"
    metric = Metric(
        "rmse_log", "RMSE of logs", "The typical relative error: 0.1 is a miss of about 10%."
    )
    row_pass = SquaredError.row_pass
    variance_power, fits_logs = 2.0, True

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        return np.square(np.log(target) - score)[:, 0]

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        return np.log(target) - score, np.ones_like(score)

    def kernel_inputs(self, target: Floats, score: Floats, weights: Floats | None) -> KernelInputs:
        return KernelInputs(np.log(target), weights, self.parameter)

    def check_target(self, target: Floats) -> None:
        if (wrong := target <= 0).any():
            raise DataError(
                f"The {self.name} needs a target that is above 0, but {int(wrong.sum()):,} "
                f"row(s) are not (the lowest is {target.min():g})."
            )

    def scaling(self, target: Floats) -> Scaling:
        return Scaling(0.0, float(np.exp(np.log(target).mean())))

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        return float(np.sqrt(mean_loss))

    def baseline(self, target: Floats, weights: Floats | None, offset: Floats | None) -> Floats:
        logs = np.log(target) if offset is None else np.log(target) - offset
        return np.asarray(np.average(logs, axis=0, weights=weights))


OFFERED = (
    Objective(
        "rmse_log", "log_error", "Log error: a typical amount, off by a percentage", LogError
    ),
)
