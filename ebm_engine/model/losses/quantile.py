"""The pinball loss, which fits a percentile."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.kernels import Lanes, RowPass, maximum, minimum, splat
from ebm_engine.model.links import IDENTITY
from ebm_engine.model.losses.loss import (
    KernelInputs,
    Loss,
    Metric,
    Objective,
    ObjectiveOption,
    Scaling,
    robust_scaling,
)
from ebm_engine.text import ordinal

# The kink is rounded off over the errors nearest zero: this share of a tail's rows, in a table of
# a thousand. A wider kink has less noise and more bias.
_SHARE_IN_THE_KINK, _NARROWING, _LEAST_WIDTH = 1.2, 0.25, 1e-9
_MOST_SAMPLED, _BESIDE_THE_KINK = 5_000, 1.5


def _pinball(score: Lanes, target: Lanes, parameter: Any) -> tuple[Lanes, Lanes]:
    tilt, width, height = parameter
    error = target - score
    size = maximum(maximum(error, score - target), splat(width))
    slope = minimum(maximum(error * splat(0.5 / width), splat(-0.5)), splat(0.5))
    return slope + splat(tilt), splat(height) / size


class Pinball(Loss):
    """A miss below the prediction costs `1 - alpha` for each unit, and one above it `alpha`.

    The loss has no curvature of its own, so a row's is set in proportion to one over its error.
    That takes long steps where errors are large, and on average it is the errors' density at zero.
    """

    link, name, adapts = IDENTITY, "pinball loss", True
    row_pass = RowPass(_pinball, largest_step=1e30)

    def __init__(self, alpha: float) -> None:
        self.share_below, self.objective = float(alpha), f"quantile:alpha={float(alpha)}"
        self.estimates = "median" if alpha == 0.5 else f"{ordinal(100 * alpha)} percentile"
        meaning = f"The mean miss, with each side weighed so that the {self.estimates} does best."
        self.metric = Metric("pinball", "Pinball loss", meaning)

    share_below: float

    @property
    def full_name(self) -> str:
        return f"{self.name} (of the {self.estimates})"

    @property
    def peer_settings(self) -> Mapping[str, Mapping[str, Any]]:
        return {
            "lightgbm": {"objective": "quantile", "alpha": self.share_below},
            "xgboost": {"objective": "reg:quantileerror", "quantile_alpha": self.share_below},
        }

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        errors = (target - score)[:, 0]
        return np.asarray(errors * (self.share_below - (errors < 0)))

    def _kink(self, errors: Floats) -> tuple[float, float]:
        """Return the half width of the rounded kink, and the curvature of an error of 1."""
        tail = min(self.share_below, 1 - self.share_below)
        share = min(_SHARE_IN_THE_KINK * (1000 / len(errors)) ** _NARROWING, 1) * tail
        sizes = np.abs(errors[:: 1 + len(errors) // _MOST_SAMPLED])
        # A heap of errors at zero, as of claims that are mostly nil, would leave no width.
        usual = np.minimum(sizes, np.quantile(sizes, 0.9) or np.inf).mean()
        width = max(float(np.quantile(sizes, share)), 0.02 * tail * usual, _LEAST_WIDTH)
        # A heap just outside the kink would otherwise be overshot, further with every step.
        heights = (
            max(np.mean(sizes <= reach), share) / (2 * reach) / np.mean(1 / sizes.clip(reach))
            for reach in (width, _BESIDE_THE_KINK * width)
        )
        return width, float(max(heights))

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        width, height = self._kink(errors := target - score)
        slopes = np.clip(errors / (2 * width), -0.5, 0.5) + self.share_below - 0.5
        return slopes, height / np.maximum(np.abs(errors), width)

    def observations(self, target: Floats, score: Floats, weights: Floats | None) -> Floats:
        density = np.average(self.derivatives(target, score)[1][:, 0], weights=weights)
        return np.asarray(
            score + (self.share_below - (target < score)) * (target != score) / density
        )

    def kernel_inputs(self, target: Floats, score: Floats, weights: Floats | None) -> KernelInputs:
        return KernelInputs(target, weights, (self.share_below - 0.5, *self._kink(target - score)))

    def log_likelihood_gain(self, fall: float, noise: float) -> float:
        return fall / noise

    def scaling(self, target: Floats) -> Scaling:
        return robust_scaling(target)

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        return mean_loss * unit

    def baseline(self, target: Floats, weights: Floats | None, offset: Floats | None) -> Floats:
        errors = target if offset is None else target - offset
        found = np.quantile(errors[:, 0], self.share_below, method="inverted_cdf", weights=weights)
        return np.array([found])


OFFERED = (
    Objective(
        "quantile",
        "pinball",
        "Percentile: say, the level that 9 in 10 stay below",
        Pinball,
        ObjectiveOption("alpha", "Share below the prediction", 0.5, lowest=0.001, highest=0.999),
    ),
)
