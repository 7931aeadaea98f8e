"""The Tweedie deviances, of which Poisson and gamma are the two ends."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.special import xlogy

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.kernels import Lanes, RowPass, exp_of_score, splat
from ebm_engine.model.links import LOG
from ebm_engine.model.losses.loss import Loss, Metric, Objective, ObjectiveOption, Scaling


def _poisson(mean: Lanes, target: Lanes, _: float) -> tuple[Lanes, Lanes]:
    return target - mean, mean


def _tweedie(score: Lanes, target: Lanes, power: float) -> tuple[Lanes, Lanes]:
    curvature = exp_of_score(splat(2.0 - power) * score)
    return target * exp_of_score(splat(1.0 - power) * score) - curvature, curvature


_POISSON_PASS, _TWEEDIE_PASS = RowPass(_poisson, exponential=True), RowPass(_tweedie)


class TweedieDeviance(Loss):
    """The variance is in proportion to `mean ** power`: 1 is Poisson and 2 is gamma."""

    link = LOG

    def __init__(self, power: float) -> None:
        self.parameter = self.variance_power = float(power)
        family = {1.0: "Poisson", 2.0: "gamma"}.get(power, "Tweedie")
        self.name = f"{family} deviance"
        self.metric = Metric("deviance", "Deviance", f"The {self.name}, which training reduces.")
        self.objective = f"{family.lower()}_deviance"
        if family == "Tweedie":
            self.objective += f":variance_power={power}"

    @property
    def row_pass(self) -> RowPass:
        return _POISSON_PASS if self.variance_power == 1 else _TWEEDIE_PASS

    @property
    def full_name(self) -> str:
        power = self.variance_power
        return self.name if power in (1, 2) else f"{self.name} (variance power {power})"

    @property
    def peer_settings(self) -> Mapping[str, Mapping[str, Any]]:
        ends = {1.0: ("poisson", "count:poisson"), 2.0: ("gamma", "reg:gamma")}
        power = self.variance_power
        more = {} if power in ends else {"tweedie_variance_power": power}
        names = zip(
            ("lightgbm", "xgboost"), ends.get(power, ("tweedie", "reg:tweedie")), strict=True
        )
        return {package: {"objective": name, **more} for package, name in names}

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        low, high = 1 - self.variance_power, 2 - self.variance_power
        paid = np.exp(high * score) / high if high else score
        earned = np.exp(low * score) / low if low else score
        return 2 * (paid - target * earned)[:, 0]

    def constant_part(self, target: Floats) -> Floats:
        values, power = target[:, 0], self.variance_power
        if power == 1:
            return np.asarray(2 * (xlogy(values, values) - values))
        if power == 2:
            return np.asarray(-2 * (np.log(values) + 1))
        return 2 * values ** (2 - power) / ((1 - power) * (2 - power))

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        curvature = np.exp((2 - self.variance_power) * score)
        return target * np.exp((1 - self.variance_power) * score) - curvature, curvature

    def check_target(self, target: Floats) -> None:
        is_gamma = self.variance_power == 2
        wrong, needed = (target <= 0, "above 0") if is_gamma else (target < 0, "0 or more")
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
        return float(mean_loss * unit ** (2 - self.variance_power))


OFFERED = (
    Objective("poisson_deviance", "poisson", "Poisson: counts", partial(TweedieDeviance, 1.0)),
    Objective(
        "gamma_deviance", "gamma", "Gamma: positive, skewed amounts", partial(TweedieDeviance, 2.0)
    ),
    Objective(
        "tweedie_deviance",
        "tweedie",
        "Tweedie: amounts with many zeros",
        TweedieDeviance,
        ObjectiveOption("variance_power", "Variance power", default=1.5, lowest=1, highest=2),
    ),
)
