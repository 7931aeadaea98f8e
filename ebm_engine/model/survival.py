"""What a model of a time to an event says of times other than its horizon."""

from dataclasses import dataclass, replace
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.errors import ParameterError
from ebm_engine.model.losses.cox import BaselineHazard, CoxLoss, hazard_ratios
from ebm_engine.model.model import Model
from ebm_engine.text import number_text


@dataclass(frozen=True, eq=False)
class StepFunction:
    """A StepFunction of time is `start` at first, and then `y` from each of the times `x` on."""

    x: Floats
    y: Floats
    start: float

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, times: Any) -> Any:
        return np.append(self.start, self.y)[np.searchsorted(self.x, times, side="right")]


def baseline_hazard(model: Model) -> BaselineHazard:
    if not (isinstance(model.loss, CoxLoss) and model.loss.hazard):
        raise ParameterError("Only a model of a time to an event gives a risk by some time.")
    return model.loss.hazard


def at_horizon(model: Model, time: Any) -> Model:
    """Make the model speak of the risk by this time. None keeps its own."""
    if time is None:
        return model
    hazard = baseline_hazard(model)
    time = time.total_seconds() if isinstance(time, timedelta) else time
    first, last = float(hazard.times[0]), hazard.longest
    if isinstance(time, bool) or not (isinstance(time, Real) and first <= float(time) <= last):
        raise ParameterError(
            f"The time must be from {number_text(first)}, when the first event came, to "
            f"{number_text(last)}, the longest that a training row was followed, not {time!r:.40}."
        )
    return replace(model, loss=CoxLoss(replace(hazard, horizon=float(time))))


def survival_name(model: Model) -> str:
    """Name the output that has the chance of no event by the horizon."""
    return f"survival_at_{baseline_hazard(model).horizon:.10g}"


def survival_curves(model: Model, scores: Floats, times: Floats) -> Floats:
    """Return the chance of no event by each time, in shape (rows, times)."""
    return np.asarray(np.exp(-hazard_ratios(scores) * baseline_hazard(model).by(times)))
