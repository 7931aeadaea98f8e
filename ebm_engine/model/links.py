"""Links, which lead from an expected target to a score and back, and the words for their scales."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import expit, exprel, log_softmax, softmax

from ebm_engine.arrays import Floats


@dataclass(frozen=True)
class Link:
    """A Link leads from an expected target to a score, and back.

    `apply` gives the score of an expected target, which lies within `bounds`. `inverse` leads back,
    and exports know it by its `inverse_name`. A link `is_additive` if a score is in the target's
    own units. Otherwise exp(effect) is a ratio, which readers know by its `ratio_name`, and which
    multiplies the `ratio_subject`. `score_of` goes before the outcome's name, `formula` says how a
    score becomes a prediction, and `large_effect` is the least that a finding reports.

    `in_outcome_units(start, parts)` restates parts of a score, of shape (rows, parts, classes), so
    that they add up exactly from the prediction at the score `start` to the prediction with them.
    """

    name: str
    apply: Callable[[Floats], Floats] = field(compare=False)
    inverse: Callable[[Floats], Floats] = field(compare=False)
    in_outcome_units: Callable[[Floats, Floats], Floats] = field(compare=False)
    inverse_name: str
    bounds: tuple[float, float]
    unit: str
    formula: str
    linear_model: str
    score_of: str = ""
    ratio_subject: str = ""
    ratio_name: str | None = None
    large_effect: float | None = None

    @property
    def is_additive(self) -> bool:
        return self.ratio_name is None


def _unchanged(values: Floats) -> Floats:
    return values


def _log_odds(shares: Floats) -> Floats:
    return np.log(shares / (1 - shares))


def _centred_logs(shares: Floats) -> Floats:
    logs = np.log(shares)
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True))


def _parts_unchanged(start: Floats, parts: Floats) -> Floats:
    return parts


def _mean_slope_of_exp(start: Floats, change: Floats) -> Floats:
    """Return (exp(start + change) - exp(start)) / change, with its limit where there is none."""
    return np.asarray(np.exp(start + np.maximum(change, 0)) * exprel(-np.abs(change)))


def _parts_of_amount(start: Floats, parts: Floats) -> Floats:
    return parts * _mean_slope_of_exp(start, parts.sum(axis=1))[:, None]


def _parts_of_probability(start: Floats, parts: Floats) -> Floats:
    change = parts.sum(axis=1)
    low, high = start + np.minimum(change, 0), start + np.maximum(change, 0)
    return np.asarray(parts * (expit(high) * expit(-low) * exprel(-np.abs(change)))[:, None])


def _parts_of_shares(start: Floats, parts: Floats) -> Floats:
    """Set each class's part against the classes' mean part, so a feature only moves probability.

    With the logarithmic means of the two probabilities as weights, the parts add up exactly.
    """
    before, after = (log_softmax(one, axis=-1) for one in (start, start + parts.sum(axis=1)))
    slopes = _mean_slope_of_exp(before, after - before)[:, None]
    mean = (slopes * parts).sum(axis=-1, keepdims=True) / slopes.sum(axis=-1, keepdims=True)
    return np.asarray(slopes * (parts - mean))


IDENTITY = Link(
    "identity",
    _unchanged,
    _unchanged,
    _parts_unchanged,
    inverse_name="unchanged",
    bounds=(-np.inf, np.inf),
    unit="target units",
    formula="The prediction is the score.",
    linear_model="Linear regression",
)
LOG = Link(
    "log",
    np.log,
    np.exp,
    _parts_of_amount,
    inverse_name="exp",
    bounds=(0, np.inf),
    unit="log units",
    formula="The prediction is exp(score).",
    linear_model="Generalised linear model",
    score_of="log of ",
    ratio_subject="the prediction",
    ratio_name="Multiplier",
    large_effect=0.3,
)
LOGIT = Link(
    "logit",
    _log_odds,
    expit,
    _parts_of_probability,
    inverse_name="logistic",
    bounds=(0, 1),
    unit="log-odds",
    formula="The second class has the probability 1 / (1 + exp(-score)).",
    linear_model="Logistic regression",
    score_of="log-odds of ",
    ratio_subject="the odds",
    ratio_name="Odds ratio",
    large_effect=0.5,
)
MULTINOMIAL_LOGIT = replace(
    LOGIT,
    name="mlogit",
    apply=_centred_logs,
    inverse=partial(softmax, axis=-1),
    in_outcome_units=_parts_of_shares,
    inverse_name="softmax",
    unit="class score",
    score_of="score of ",
    ratio_subject="the relative chance",
    ratio_name="Multiplier",
    formula="Each class has a score, and the probability exp(score) / (the sum of exp(score) "
    "over the classes).",
)


def _log_hazard_ratio(hazard: float, risks: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(-np.log1p(-risks) / hazard))


def _risk(hazard: float, scores: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(-np.expm1(-hazard * np.exp(scores)))


def _parts_of_risk(hazard: float, start: Floats, parts: Floats) -> Floats:
    change = parts.sum(axis=1)
    slope, least = _mean_slope_of_exp(start, change), np.exp(start + np.minimum(change, 0))
    fall = np.exp(-hazard * least) * exprel(-hazard * slope * np.abs(change))
    return np.asarray(parts * (hazard * slope * fall)[:, None])


def hazard_link(hazard: float) -> Link:
    """Link a log hazard ratio to the risk by a time, given the cumulative baseline hazard then."""
    return Link(
        "cloglog",
        partial(_log_hazard_ratio, hazard),
        partial(_risk, hazard),
        partial(_parts_of_risk, hazard),
        inverse_name="risk",
        bounds=(0, 1),
        unit="log hazard ratio",
        formula="The chance of no event by a time is exp(-exp(score) × the baseline's cumulative "
        "hazard then).",
        linear_model="Linear Cox model",
        score_of="log hazard of ",
        ratio_subject="the hazard",
        ratio_name="Hazard ratio",
        large_effect=0.4,
    )
