"""The pseudo-Huber loss: squared error for small misses, and absolute error for large ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.kernels import Lanes, RowPass, maximum, minimum, splat, square_root
from ebm_engine.model.links import IDENTITY
from ebm_engine.model.losses.loss import (
    Loss,
    Metric,
    Objective,
    ObjectiveOption,
    Scaling,
    robust_scaling,
)

_DELTA_PER_SPREAD = 0.5
_FARTHEST = 1e15  # in deltas: its square fits float32


def _pseudo_huber(score: Lanes, target: Lanes, delta: float) -> tuple[Lanes, Lanes]:
    error = (target - score) * splat(1.0 / delta)
    error = minimum(maximum(error, splat(-_FARTHEST)), splat(_FARTHEST))
    trust = splat(1.0) / square_root(splat(1.0) + error * error)
    return error * trust * splat(delta), trust


class PseudoHuber(Loss):
    """Misses beyond `delta` count about in proportion. With None, training sets it by the target.

    The curvature is the weight that a row has in a reweighted mean, so no step overshoots.
    """

    link, name, estimates = IDENTITY, "Huber error", "typical value"
    metric = Metric("huber", "Huber error", "Like RMSE, but a huge miss counts far less.")
    row_pass = RowPass(_pseudo_huber, largest_step=1e30)

    def __init__(self, delta: float | None = None) -> None:
        self._is_set, self.parameter = delta is not None, float(delta or 1)
        self.objective = "pseudo_huber" + f":delta={self.parameter}" * self._is_set

    @property
    def full_name(self) -> str:
        return f"{self.name} (delta {self.parameter:g})"

    @property
    def peer_settings(self) -> Mapping[str, Mapping[str, Any]]:
        return {
            "lightgbm": {"objective": "huber", "alpha": self.parameter},
            "xgboost": {"objective": "reg:absoluteerror"},  # its pseudo-Huber steps diverge
        }

    def for_target(self, target: Floats, weights: Floats | None) -> Loss:
        delta = _DELTA_PER_SPREAD * robust_scaling(target).unit
        return self if self._is_set else PseudoHuber(float(f"{delta:.3g}"))

    def in_units(self, unit: float) -> Loss:
        return PseudoHuber(self.parameter / unit)

    def _trust(self, errors: Floats) -> Floats:
        return np.asarray(1 / np.hypot(1, errors / self.parameter))

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        trust = self._trust(errors := (target - score)[:, 0])
        return np.asarray(2 * errors * (errors * trust / (1 + trust)))

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        trust = self._trust(errors := target - score)
        return errors * trust, trust

    def log_likelihood_gain(self, fall: float, noise: float) -> float:
        """The curvature overstates the true one, by about half, and so understates the noise."""
        return fall / (3 * noise)

    def scaling(self, target: Floats) -> Scaling:
        return robust_scaling(target)

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        return float(np.sqrt(mean_loss)) * unit

    def baseline(self, target: Floats, weights: Floats | None, offset: Floats | None) -> Floats:
        from scipy.optimize import brentq  # slow to import

        errors = target if offset is None else target - offset

        def pull(centre: float) -> float:
            return float(
                np.average(self.derivatives(errors, np.array(centre))[0][:, 0], weights=weights)
            )

        low, high, precision = errors.min(), errors.max(), 1e-12 * self.parameter
        return np.array(
            [low if low == high else brentq(pull, low, high, xtol=precision, maxiter=2200)]
        )


OFFERED = (
    Objective(
        "pseudo_huber",
        "huber",
        "Pseudo-Huber: a typical value, ignoring extremes",
        PseudoHuber,
        ObjectiveOption("delta", "Size of a large miss", None, lowest=1e-100, highest=1e100),
    ),
)
