"""Findings about features whose hazard ratios change with time."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from ebm_engine.data import Rows
from ebm_engine.model import (
    CHANGING_HAZARD,
    Finding,
    FollowUp,
    Model,
    hazard_ratios,
    time_text,
)
from ebm_engine.scoring import score_rows

_FALSE_ALARMS, _LEAST_EVENTS, _MOST_ROWS = 0.01, 40, 100_000
# Between early and late: of the feature's own effect, and in the log hazard ratio of a usual row.
_LEAST_CHANGE, _LEAST_SHIFT = 0.5, 0.1


def hazard_findings(model: Model, rows: Rows) -> Iterator[Finding]:
    """Test each main effect for a trend over the events, by its Schoenfeld residuals."""
    rows = rows.sample(_MOST_ROWS)
    weights, outputs = rows.weights_or_ones, score_rows(model, rows)
    follow_up = FollowUp(rows.values, weights * weights.sum() / (weights @ weights))
    if follow_up.events.sum() < _LEAST_EVENTS:
        return
    ratios, deaths = hazard_ratios(outputs.scores[:, 0]), follow_up.deaths
    at_risk, progress = follow_up.at_risk(ratios), (deaths.cumsum() - deaths / 2) / deaths.sum()
    mains, is_early = [term for term in model.terms if not term.is_pair], progress <= 0.5
    for term in mains:
        effects = term.contributions(outputs.bins)[:, 0]
        means = follow_up.at_risk(ratios * effects) / at_risk
        residuals = follow_up.at_each_time(follow_up.events * effects) - deaths * means
        variances = deaths * (follow_up.at_risk(ratios * effects**2) / at_risk - means**2).clip(0)
        if min(variances[is_early].sum(), variances[~is_early].sum()) < 1e-9:
            continue
        trend = progress - np.average(progress, weights=variances)
        chance = 2 * ndtr(-abs(trend @ residuals) / np.sqrt(trend**2 @ variances))
        early, late = (
            1 + residuals[on].sum() / variances[on].sum() for on in (is_early, ~is_early)
        )
        change = abs(early - late)
        is_far = change >= _LEAST_CHANGE and change * effects.std() >= _LEAST_SHIFT
        if is_far and chance * len(mains) < _FALSE_ALARMS:
            middle = time_text(model, float(follow_up.times[is_early][-1]))
            name = model.features[term.features[0]].name
            said = (
                f"The hazards of {name} look far from proportional. Up to {middle}, its effect is "
                f"{_strength(early)}, and after that {_strength(late)}. The model uses one shape "
                "for all times, so check its calibration at the time that matters to you."
            )
            yield Finding(CHANGING_HAZARD, name, None, said)


def _strength(factor: float) -> str:
    if abs(factor) < 0.15:
        return "about nil"
    return "reversed" if factor < 0 else f"about {factor:.1f} times that in the model"
