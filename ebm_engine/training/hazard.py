"""Giving a fitted survival model its baseline hazard."""

from dataclasses import replace

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.model import (
    BaselineHazard,
    CoxLoss,
    FollowUp,
    Model,
    at_horizon,
    hazard_ratios,
    times_and_events,
)
from ebm_engine.training.cuts import roundest


def with_baseline_hazard(model: Model, rows: Rows, horizon: float | None) -> Model:
    scores = model.sum_terms(model.bins(rows.features), len(rows))
    scores = scores if rows.offset is None else scores + rows.offset
    follow_up = FollowUp(rows.values, rows.weights_or_ones)
    hazards, has_event = follow_up.hazards(hazard_ratios(scores[:, 0])), follow_up.deaths > 0
    times, longest = follow_up.times[has_event], float(follow_up.times[-1])
    hazard = BaselineHazard(times, hazards.cumsum()[has_event], longest, _usual_horizon(rows))
    return at_horizon(replace(model, loss=CoxLoss(hazard)), horizon)


def _usual_horizon(rows: Rows) -> float:
    """Choose a round time by which about half of the events, or somewhat more, have come."""
    times, events = times_and_events(rows.values)
    low, high = np.quantile(times[events], [0.45, 0.75], method="inverted_cdf").tolist()
    return roundest(low, high) if low < high else high
