"""What every loss provides, and how users ask for one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.kernels import RowPass
from ebm_engine.model.links import Link

_NEWTON_STEPS, _SPREAD_PER_MEDIAN = 25, 1.4826


@dataclass(frozen=True)
class Scaling:
    """Training sees `(target - centre) / unit`, which float32 holds comfortably."""

    centre: float = 0.0
    unit: float = 1.0


@dataclass(frozen=True)
class Metric:
    """A Metric names a figure of merit: by `key` in files and tables, and by `label` on pages."""

    key: str
    label: str
    meaning: str = "The loss that training reduces."


class KernelInputs(NamedTuple):
    target: Floats
    weights: Floats | None
    parameter: float | tuple[float, ...]


def robust_scaling(target: Floats) -> Scaling:
    """Give the median, and a spread that is the standard deviation if the target is normal."""
    distances = np.abs(target - (centre := float(np.median(target))))
    apart = distances[distances > 0]  # most rows may share one value
    return Scaling(centre, _SPREAD_PER_MEDIAN * float(np.median(apart)) if len(apart) else 1.0)


class Loss(ABC):
    """A loss owns all that differs between objectives: its link, kernel, baseline and metric.

    `objective` is its name in a model file, and `name` in a sentence. The kernel, `row_pass`, is
    given the `parameter`. Compare gives other learners their `peer_settings`, by package, and fits
    its linear model to the Tweedie family of `variance_power`, or to the logs if it `fits_logs`.

    A prediction `estimates` the mean or something else, and a percentile has a `share_below` it. A
    loss that `adapts` looks at all rows together, and its kernel's inputs follow the scores.
    """

    objective: str
    name: str
    link: Link
    metric: Metric
    classifies = is_survival = adapts = fits_logs = False
    estimates = "mean"
    share_below: float | None = None
    least_noise = 1e-12  # a floor under the variance of a residual per unit of curvature
    parameter = 0.0
    variance_power = 0.0

    @property
    @abstractmethod
    def row_pass(self) -> RowPass: ...

    @property
    def fits_mean(self) -> bool:
        """Say whether the predictions of many rows should add up to their targets."""
        return self.estimates == "mean"

    @property
    def has_totals(self) -> bool:
        """Say whether what happened in many rows should add up to what was expected."""
        return self.fits_mean or self.is_survival

    @property
    def full_name(self) -> str:
        """The name with any option. Two losses can be compared only if this is the same."""
        return self.name

    @property
    def peer_settings(self) -> Mapping[str, Mapping[str, Any]]:
        return {}

    @abstractmethod
    def row_losses(self, target: Floats, score: Floats) -> Floats:
        """Return each row's loss, less `constant_part`."""

    @abstractmethod
    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Return each row's residual (negative gradient) and expected curvature."""

    def weighed_losses(self, target: Floats, score: Floats, weights: Floats | None) -> Floats:
        """Return `row_losses`, not yet weighted, for a loss that sets rows against each other."""
        return self.row_losses(target, score)

    def for_target(self, target: Floats, weights: Floats | None) -> "Loss":
        """Settle any option that the user left to the training rows."""
        return self

    def in_units(self, unit: float) -> "Loss":
        """Return the same loss, for a target that has been divided by `unit`."""
        return self

    def kernel_inputs(self, target: Floats, score: Floats, weights: Floats | None) -> KernelInputs:
        return KernelInputs(target, weights, self.parameter)

    def observations(self, target: Floats, score: Floats, weights: Floats | None) -> Floats:
        """Give each row a value whose mean over any rows is what should have been predicted there.

        For a mean that is the target. Otherwise it is the prediction, moved by a step of Newton's.
        """
        if self.fits_mean:
            return target
        residual, curvature = self.derivatives(target, score)
        steps = residual / np.average(curvature[:, 0], weights=weights)
        return score + steps if self.link.is_additive else self.link.inverse(score) * (1 + steps)

    def constant_part(self, target: Floats) -> Floats:
        """Return the part of each row's loss that no score changes."""
        return np.zeros(len(target))

    def check_target(self, target: Floats) -> None:  # noqa: B027 (most losses take any target)
        """Refuse values that the loss is not defined for."""

    def scaling(self, target: Floats) -> Scaling:
        return Scaling()

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        """Return the metric, for the mean loss of a target that was measured in `unit`."""
        return mean_loss

    def measure(self, target: Floats, score: Floats, weights: Floats | None = None) -> float:
        losses = self.weighed_losses(target, score, weights) + self.constant_part(target)
        return self.reported(float(np.average(losses, weights=weights)))

    def log_likelihood_gain(self, fall: float, noise: float) -> float:
        """Turn a fall in the summed loss into a gain in log likelihood, half a deviance's."""
        return fall / (noise if self.classifies else 2 * noise)

    def weighted_derivatives(
        self, target: Floats, score: Floats, weights: Floats | None
    ) -> tuple[Floats, Floats]:
        residual, curvature = self.derivatives(target, score)
        if weights is None:
            return residual, curvature
        return residual * weights[:, None], curvature * weights[:, None]

    def baseline(self, target: Floats, weights: Floats | None, offset: Floats | None) -> Floats:
        """Return the best constant to add to the offset. This suits a loss that fits the mean."""
        score = self.link.apply(np.average(target, axis=0, weights=weights))
        if offset is None:
            return np.asarray(score)
        score = score - offset.mean(axis=0)
        damping = 1.0 if target.shape[1] == 1 else 0.5  # every class moves at once
        for _ in range(_NEWTON_STEPS):
            residual, curvature = self.weighted_derivatives(target, offset + score, weights)
            step = residual.sum(axis=0) / (curvature.sum(axis=0) + 1e-12)
            score += damping * np.clip(step, -1, 1)
            if np.abs(step).max() < 1e-9:
                break
        return np.asarray(score)


@dataclass(frozen=True)
class ObjectiveOption:
    """An ObjectiveOption is a number after an objective's name: "tweedie:variance_power=1.2".

    Without a `default`, training chooses it.
    """

    name: str
    label: str
    default: float | None
    lowest: float
    highest: float


@dataclass(frozen=True)
class Objective:
    """An Objective is a regression loss that users can name. `purpose` offers it on the Train page.

    `make` gives the loss, and takes the option's value if there is one.
    """

    name: str
    alias: str
    purpose: str
    make: Callable[..., Loss]
    option: ObjectiveOption | None = None

    def spelled(self, value: object) -> str:
        if self.option is None or value is None:
            return self.name
        return f"{self.name}:{self.option.name}={value}"

    def loss(self, value: float | None = None) -> Loss:
        if self.option is None:
            return self.make()
        return self.make(self.option.default if value is None else value)
