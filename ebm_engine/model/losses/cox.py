"""Cox's partial likelihood, for a time to an event. Ties follow Breslow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.model.follow_up import FollowUp, times_and_events
from ebm_engine.model.links import hazard_link
from ebm_engine.model.losses.loss import KernelInputs, Loss, Metric
from ebm_engine.model.losses.tweedie import TweedieDeviance

_POISSON = TweedieDeviance(1.0)
_LARGEST_SCORE = 300.0


@dataclass(frozen=True, eq=False)
class BaselineHazard:
    """This has the `cumulative` hazard of a row whose score is zero, from each of the `times` on.

    Training followed rows up to `longest`. Risks are those by the `horizon`. `version` is that of
    the model that was measured.
    """

    times: Floats
    cumulative: Floats
    longest: float
    horizon: float
    version: int = 1

    def by(self, times: Floats | float) -> Floats:
        return np.append(0, self.cumulative)[np.searchsorted(self.times, times, side="right")]


class CoxLoss(Loss):
    """The target has signed times. A row's loss depends on the other rows that it is given with.

    For training, it is Poisson's loss on the event, with the cumulative hazard as the exposure. A
    trained model's loss has its `hazard`, and its link leads to the risk by the horizon.
    """

    objective, name, estimates = "cox", "Cox loss", "risk"
    metric = Metric("cox", "Cox loss", "How badly it foretells whose event comes next.")
    adapts = is_survival = True
    variance_power = 1.0
    row_pass = _POISSON.row_pass

    def __init__(self, hazard: BaselineHazard | None = None) -> None:
        self.hazard = hazard
        self.link = hazard_link(1.0 if hazard is None else float(hazard.by(hazard.horizon)))

    @property
    def peer_settings(self) -> Mapping[str, Mapping[str, Any]]:
        return _POISSON.peer_settings

    def _parts(
        self, target: Floats, score: Floats, weights: Floats | None
    ) -> tuple[FollowUp, Floats, Floats]:
        """Return the rows' follow-up, their hazard ratios, and the baseline hazard at each time."""
        weights = np.ones(len(target)) if weights is None else weights / weights.mean()
        rows, ratios = FollowUp(target[:, 0], weights), hazard_ratios(score[:, 0])
        return rows, ratios, rows.hazards(ratios)

    def weighed_losses(self, target: Floats, score: Floats, weights: Floats | None) -> Floats:
        """The second part sums to zero. It gives each row its own part in others' risk sets."""
        rows, ratios, hazards = self._parts(target, score, weights)
        surprise = np.log(rows.at_risk(ratios)[rows.places].clip(1e-300) / ratios)
        return np.asarray(rows.events * (surprise - 1) + hazards.cumsum()[rows.places] * ratios)

    def row_losses(self, target: Floats, score: Floats) -> Floats:
        return self.weighed_losses(target, score, None)

    def weighted_derivatives(
        self, target: Floats, score: Floats, weights: Floats | None
    ) -> tuple[Floats, Floats]:
        rows, ratios, hazards = self._parts(target, score, weights)
        expected, own = hazards.cumsum()[rows.places] * ratios, 1 if weights is None else weights
        return ((rows.events - expected) * own)[:, None], (expected * own)[:, None]

    def derivatives(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        return self.weighted_derivatives(target, score, None)

    def kernel_inputs(self, target: Floats, score: Floats, weights: Floats | None) -> KernelInputs:
        rows, _, hazards = self._parts(target, score, weights)
        exposures = hazards.cumsum()[rows.places]
        rates = rows.events / np.where(exposures > 0, exposures, 1)
        return KernelInputs(rates[:, None], rows.weights * exposures, _POISSON.parameter)

    def check_target(self, target: Floats) -> None:
        if not (target >= 0).any():
            raise DataError("No row has the event: all are censored, so there is nothing to learn.")

    def log_likelihood_gain(self, fall: float, noise: float) -> float:
        """It is discounted, as the residuals are skewed and noise would pass too often."""
        return fall / (1.5 * noise)

    def baseline(self, target: Floats, weights: Floats | None, offset: Floats | None) -> Floats:
        """Any constant does as well, as the baseline hazard takes it up."""
        return np.zeros(1)

    def events_by_horizon(self, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Give each row's event, and that which was expected while it was followed."""
        assert self.hazard
        times, events = times_and_events(target[:, 0])
        exposures = self.hazard.by(np.minimum(times, self.hazard.horizon))
        return (events & (times <= self.hazard.horizon)).astype(float), exposures * hazard_ratios(
            score[:, 0]
        )

    def observations(self, target: Floats, score: Floats, weights: Floats | None) -> Floats:
        """Move each risk by the row's event less that expected, which allows for its censoring."""
        seen, expected = self.events_by_horizon(target, score)
        risks = self.link.inverse(score[:, 0]).clip(1e-12, 1 - 1e-12)
        followed = np.average(expected, weights=weights) / np.average(risks, weights=weights)
        slopes = -(1 - risks) * np.log1p(-risks) / (risks * (followed or 1))
        return np.asarray((risks + slopes * (seen - expected))[:, None])


def hazard_ratios(scores: Floats) -> Floats:
    return np.asarray(np.exp(np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE)))
