"""Giving a fitted survival model its baseline hazard."""

from dataclasses import replace

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.errors import warn
from ebm_engine.model import (
    BaselineHazard,
    CoxLoss,
    FollowUp,
    Model,
    baseline_hazard,
    hazard_ratios,
    outdated_remarks,
    times_and_events,
)
from ebm_engine.text import CLOCK_KINDS, DAY, number_text
from ebm_engine.training.cuts import roundest


def with_baseline_hazard(model: Model, rows: Rows, horizon: float | None) -> Model:
    scores = model.sum_terms(model.bins(rows.features), len(rows))
    scores = scores if rows.offset is None else scores + rows.offset
    follow_up = FollowUp(rows.values, rows.weights_or_ones)
    hazards, has_event = follow_up.hazards(hazard_ratios(scores[:, 0])), follow_up.deaths > 0
    times, longest = follow_up.times[has_event], float(follow_up.times[-1])
    wanted = _usual_horizon(model, rows) if horizon is None else horizon
    if (possible := float(np.clip(wanted, times[0], longest))) != wanted:
        limit = "the first event came" if wanted < possible else "the last row was followed"
        warn(
            f"The horizon is {number_text(possible)} and not {number_text(wanted)}, as that is "
            f"when {limit}."
        )
    hazard = BaselineHazard(times, hazards.cumsum()[has_event], longest, possible, model.version)
    return replace(model, loss=CoxLoss(hazard))


def with_present_hazard(model: Model, rows: Rows) -> Model:
    """Measure the baseline hazard again, if edits have changed the scores since."""
    if not (model.is_survival and outdated_remarks(model)):
        return model
    return with_baseline_hazard(model, rows, baseline_hazard(model).horizon)


def _usual_horizon(model: Model, rows: Rows) -> float:
    """Choose a round time by which about half of the events, or somewhat more, have come."""
    times, events = times_and_events(rows.values)
    low, high = np.quantile(times[events], [0.45, 0.75], method="inverted_cdf").tolist()
    column, unit = model.schema.target.column, 1
    if column and column.kind in CLOCK_KINDS:
        unit = next((one for one in (DAY, 3600, 60) if high >= 2 * one), 1)
    return float(roundest(low / unit, high / unit) * unit if low < high else high)
