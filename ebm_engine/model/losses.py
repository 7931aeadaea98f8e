"""One object per loss, with its link. Targets and scores have shape (rows, classes)."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax, xlogy

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError, ParameterError

_TWEEDIE = re.compile(r"tweedie(?:_deviance)?(?:\s*:\s*variance_power\s*=\s*(\d+\.?\d*))?")


@dataclass(frozen=True)
class Scaling:
    """Training sees `(target - centre) / unit`, which float32 holds comfortably."""

    centre: float = 0.0
    unit: float = 1.0


class Loss(ABC):
    objective: str
    name: str
    link: str
    least_noise = 1e-12  # a floor under the variance of a residual per unit of curvature

    @abstractmethod
    def apply_link(self, expected: Floats) -> Floats:
        """The score whose expected target is this."""

    @abstractmethod
    def inverse_link(self, score: Floats) -> Floats:
        """The expected target."""

    @abstractmethod
    def row_losses(self, target: Floats, score: Floats) -> Floats:
        """Each row's loss, less `constant_part`."""

    @abstractmethod
    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Each row's residual (negative gradient) and expected curvature."""

    def constant_part(self, target: Floats) -> Floats:
        """The part of each row's loss that no score changes."""
        return np.zeros(len(target))

    def check_target(self, target: Floats) -> None:  # noqa: B027 (most losses take any target)
        """Refuse values that the loss is not defined for."""

    def scaling(self, target: Floats) -> Scaling:
        return Scaling()

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        """The mean loss of a target measured in `unit`, as users know it."""
        return mean_loss

    def measure(self, target: Floats, score: Floats, weights: Floats | None = None) -> float:
        losses = self.row_losses(target, score) + self.constant_part(target)
        return self.reported(float(np.average(losses, weights=weights)))


class SquaredError(Loss):
    objective, name, link = "rmse", "RMSE", "identity"

    def apply_link(self, expected: Floats) -> Floats:
        return expected

    def inverse_link(self, score: Floats) -> Floats:
        return score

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


class LogLoss(Loss):
    """Two classes: the one column is 1 for the second class."""

    objective, name, link = "log_loss", "log loss", "logit"
    least_noise = 1.0

    def apply_link(self, expected: Floats) -> Floats:
        return np.log(expected / (1 - expected))

    def inverse_link(self, score: Floats) -> Floats:
        probability: Floats = expit(score)
        return probability

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        # np.logaddexp gives the same, several times slower.
        softplus: Floats = np.maximum(score, 0) + np.log(1 + np.exp(-np.abs(score)))
        return (softplus - target * score)[:, 0]

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        probability = self.inverse_link(score)
        return target - probability, probability * (1 - probability)


class SoftmaxLoss(LogLoss):
    """Three or more classes, with a column each."""

    link = "mlogit"

    def apply_link(self, expected: Floats) -> Floats:
        logs = np.log(expected)
        centred: Floats = logs - logs.mean(axis=-1, keepdims=True)
        return centred

    def inverse_link(self, score: Floats) -> Floats:
        probability: Floats = softmax(score, axis=-1)
        return probability

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        below_top = score - score.max(axis=1, keepdims=True)
        losses: Floats = np.log(np.exp(below_top).sum(axis=1)) - (target * below_top).sum(axis=1)
        return losses


class TweedieDeviance(Loss):
    """Variance in proportion to `mean ** power`: 1 is Poisson and 2 is gamma."""

    link = "log"

    def __init__(self, power: float) -> None:
        self.power = power
        family = {1.0: "Poisson", 2.0: "gamma"}.get(power, "Tweedie")
        self.name = f"{family} deviance"
        self.objective = f"{family.lower()}_deviance"
        if family == "Tweedie":
            self.objective += f":variance_power={power}"

    def apply_link(self, expected: Floats) -> Floats:
        return np.log(expected)

    def inverse_link(self, score: Floats) -> Floats:
        return np.exp(score)

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        low, high = 1 - self.power, 2 - self.power
        paid = np.exp(high * score) / high if high else score
        earned = np.exp(low * score) / low if low else score
        return 2 * (paid - target * earned)[:, 0]

    def constant_part(self, target: Floats) -> Floats:
        values = target[:, 0]
        if self.power == 1:
            return np.asarray(2 * (xlogy(values, values) - values))
        if self.power == 2:
            return np.asarray(-2 * (np.log(values) + 1))
        return 2 * values ** (2 - self.power) / ((1 - self.power) * (2 - self.power))

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        curvature = np.exp((2 - self.power) * score)
        return target * np.exp((1 - self.power) * score) - curvature, curvature

    def check_target(self, target: Floats) -> None:
        wrong, needed = (target <= 0, "above 0") if self.power == 2 else (target < 0, "0 or more")
        if wrong.any():
            raise DataError(
                f"The {self.name} needs a target that is {needed}, but {int(wrong.sum()):,} "
                f"row(s) are not (the lowest is {target.min():g})."
            )

    def scaling(self, target: Floats) -> Scaling:
        mean = float(target.mean())
        if mean == 0:
            raise DataError(f"The {self.name} needs a target that is not 0 in every row.")
        # Dividing by variance / mean leaves counts as they are, and brings amounts to that scale.
        return Scaling(0.0, mean * max(1.0, float((target / mean).var())))

    def reported(self, mean_loss: float, unit: float = 1.0) -> float:
        return float(mean_loss * unit ** (2 - self.power))


def regression_loss(objective: object) -> Loss:
    name = objective.strip().lower() if isinstance(objective, str) else None
    if name in ("rmse", "squared_error"):
        return SquaredError()
    if name in ("poisson", "poisson_deviance"):
        return TweedieDeviance(1.0)
    if name in ("gamma", "gamma_deviance"):
        return TweedieDeviance(2.0)
    if (tweedie := _TWEEDIE.fullmatch(name or "")) and 1 <= (
        power := float(tweedie[1] or 1.5)
    ) <= 2:
        return TweedieDeviance(power)
    raise ParameterError(
        "objective must be 'rmse', 'poisson_deviance', 'gamma_deviance' or "
        f"'tweedie_deviance:variance_power=P' with P from 1 to 2, not {objective!r}."
    )


def classification_loss(objective: object, n_classes: int) -> Loss:
    if not (isinstance(objective, str) and objective == "log_loss"):
        raise ParameterError(f"objective must be 'log_loss' for a classifier, not {objective!r}.")
    return LogLoss() if n_classes == 2 else SoftmaxLoss()


def class_columns(codes: Ints, n_classes: int) -> Floats:
    """Class positions as the target that the classification losses take."""
    return np.equal.outer(codes, [1] if n_classes == 2 else np.arange(n_classes)).astype(np.float64)
