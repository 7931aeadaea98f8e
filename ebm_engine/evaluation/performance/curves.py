"""How well probabilities rank rows and match what happened, and where to cut them."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.evaluation.performance.intervals import (
    estimate_columns,
    mean_estimate,
    share_estimate,
)


def curve_table(actual: Flags, probability: Floats, weights: Floats) -> pd.DataFrame:
    """Tabulate the result of picking every row down to each distinct probability, highest first."""
    order = np.argsort(-probability, kind="stable")
    last = np.flatnonzero(np.diff(probability[order], append=-1))
    found, picked = (weights * actual)[order].cumsum()[last], weights[order].cumsum()[last]
    wrong = (weights * ~actual)[order].cumsum()[last]
    with np.errstate(invalid="ignore", divide="ignore"):
        return pd.DataFrame(
            {
                "probability": probability[order][last],
                "rows": last + 1,
                "share_picked": picked / picked[-1],
                "recall": found / found[-1],
                "false_positive_rate": wrong / wrong[-1],
                "precision": found / picked,
                "lift": found / picked * picked[-1] / found[-1],
            }
        )


def calibration_table(actual: Flags, probability: Floats, weights: Floats) -> pd.DataFrame:
    """Tabulate predicted and observed rates in up to ten probability bands of about equal rows."""
    bands = int(np.clip(len(actual) // 25, 1, 10))
    edges = np.unique(np.quantile(probability, np.arange(1, bands) / bands))
    band, lines = np.searchsorted(edges, probability, side="right"), []
    for inside in (band == number for number in np.unique(band)):
        own = probability[inside]
        observed = share_estimate(actual[inside], weights[inside])
        predicted = mean_estimate(own, weights[inside]).value
        line = {"from": own.min(), "to": own.max(), "rows": len(own), "predicted": predicted}
        lines.append(line | estimate_columns({"observed": observed}))
    return pd.DataFrame(lines)


def best_cutoff(
    actual: Flags, probability: Floats, weights: Floats, costs: tuple[float, float] | None = None
) -> float:
    """Find the cut-off with the best F1 or, with `costs`, the least cost.

    `costs` are those of a false positive and of a miss.
    """
    if actual.all() or not actual.any():
        raise DataError("A cut-off cannot be chosen, as the rows hold only one class.")
    table = curve_table(actual, probability, weights)
    recall, false_rate = (np.append(0, table[name]) for name in ("recall", "false_positive_rate"))
    positives = np.average(actual, weights=weights)
    missed, wrong = (1 - recall) * positives, false_rate * (1 - positives)
    if costs is None:
        badness = (missed + wrong) / (2 * recall * positives + missed + wrong)
    elif len(costs) == 2 and all(0 < cost < np.inf for cost in costs):
        badness = costs[0] * wrong + costs[1] * missed
    else:
        raise ParameterError(f"The costs must be two numbers above 0, not {costs!r}.")
    at = int(badness.argmin())
    upper, lower = np.concatenate([[1], table["probability"], [0]])[at : at + 2]
    rounded = (round(float(lower + upper) / 2, digits) for digits in range(2, 16))
    # The fewest digits that do all but as well: more would only fit these rows' noise.
    close = (
        one for one in rounded if badness[(table["probability"] > one).sum()] <= 1.002 * badness[at]
    )
    return next(close, float(lower))
