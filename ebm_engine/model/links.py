"""Links, which lead from an expected target to a score and back, and the words for their scales."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from ebm_engine.arrays import Floats


@dataclass(frozen=True)
class Link:
    """A Link leads from an expected target to a score, and back.

    `apply` gives the score of an expected target, which lies within `bounds`. `inverse` leads back,
    and exports know it by its `inverse_name`. A link `is_additive` if a score is in the target's
    own units. Otherwise exp(effect) is a ratio, which readers know by its `ratio_name`. `score_of`
    goes before the outcome's name, `formula` says how a score becomes a prediction, and
    `large_effect` is the least that a finding reports.
    """

    name: str
    apply: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    inverse_name: str
    bounds: tuple[float, float]
    unit: str
    formula: str
    linear_model: str
    score_of: str = ""
    after_effect: str = ""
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


IDENTITY = Link(
    "identity",
    _unchanged,
    _unchanged,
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
    inverse_name="exp",
    bounds=(0, np.inf),
    unit="log units",
    formula="The prediction is exp(score).",
    linear_model="Generalised linear model",
    score_of="log of ",
    after_effect=" on the log scale",
    ratio_name="Multiplier",
    large_effect=0.3,
)
LOGIT = Link(
    "logit",
    _log_odds,
    expit,
    inverse_name="logistic",
    bounds=(0, 1),
    unit="log-odds",
    formula="The second class has the probability 1 / (1 + exp(-score)).",
    linear_model="Logistic regression",
    score_of="log-odds of ",
    after_effect=" in log-odds",
    ratio_name="Odds ratio",
    large_effect=0.5,
)
MULTINOMIAL_LOGIT = replace(
    LOGIT,
    name="mlogit",
    apply=_centred_logs,
    inverse=partial(softmax, axis=-1),
    inverse_name="softmax",
    formula="Each class has a score, and the probability exp(score) / (the sum of exp(score) "
    "over the classes).",
)
