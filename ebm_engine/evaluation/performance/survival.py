"""Judging a model of a time to an event, where some rows are censored."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.model import FollowUp, baseline_hazard, survival_curves, times_and_events
from ebm_engine.scoring import Predictions

_Z = ndtri(0.975)


def kaplan_meier(signed: Floats, weights: Floats) -> pd.DataFrame:
    """Estimate the share without the event at each time, with Greenwood's interval on log(-log).

    Weights count as the number of plain rows that would be as precise.
    """
    signed, weights = signed[weights > 0], weights[weights > 0]
    rows = FollowUp(signed, weights * weights.sum() / (weights @ weights))
    at_risk = rows.at_risk(np.ones(len(signed)))
    with np.errstate(divide="ignore", invalid="ignore"):
        survival = np.cumprod(np.maximum(1 - rows.deaths / at_risk, 0))
        variance = np.cumsum(rows.deaths / (at_risk * (at_risk - rows.deaths)))
        reach = np.exp(_Z * np.sqrt(variance) / -np.log(survival))
    # Before any event, or after the last row's, it is the exact binomial interval.
    edge = 0.025 ** (1 / np.where(survival == 1, at_risk, at_risk[0]))
    return pd.DataFrame(
        {
            "time": rows.times,
            "at_risk": np.bincount(rows.places)[::-1].cumsum()[::-1],
            "survival": survival,
            "lower": np.where(survival == 1, edge, np.where(survival > 0, survival**reach, 0)),
            "upper": np.where(
                survival == 1, 1, np.where(survival > 0, survival ** (1 / reach), 1 - edge)
            ),
        }
    )


def equal_groups(values: Floats, weights: Floats, groups: int) -> Ints:
    """Number the rows from the lowest values up, with ties together, and -1 for no weight."""
    if isinstance(groups, bool) or not isinstance(groups, int | np.integer) or groups < 1:
        raise ParameterError(f"groups must be a whole number of 1 or more, not {groups!r}.")
    found, counted = np.full(len(values), -1), values[weights > 0]
    cuts = np.quantile(counted, np.arange(1, groups) / groups)
    found[weights > 0] = np.unique(np.searchsorted(cuts, counted), return_inverse=True)[1]
    return found


def risk_calibration(rows: Rows, predictions: Predictions, groups: int) -> pd.DataFrame:
    """Set each group's predicted risk by the horizon beside Kaplan and Meier's estimate of it.

    There is none for a group whose last row was censored before then.
    """
    horizon, weights = baseline_hazard(predictions.model).horizon, rows.weights_or_ones
    found, (times, events) = (
        equal_groups(predictions.scores[:, 0], rows.weights_or_ones, groups),
        times_and_events(rows.values),
    )
    lines = []
    for group in range(found.max() + 1):
        own = found == group
        curve = kaplan_meier(rows.values[own], weights[own])
        before, last = curve[curve["time"] <= horizon], curve.iloc[-1]
        then = (
            before.iloc[-1]
            if len(before)
            else {"survival": 1, "upper": 1, "lower": 0.025 ** (1 / own.sum())}
        )
        is_known = last["time"] >= horizon or last["survival"] == 0
        risks = [1 - then[end] if is_known else np.nan for end in ("survival", "upper", "lower")]
        predicted = np.average(predictions.values[own], weights=weights[own])
        lines.append(
            [group + 1, own.sum(), (events & (times <= horizon))[own].sum(), predicted, *risks]
        )
    names = ["group", "rows", "events", "predicted", "observed", "observed_lower", "observed_upper"]
    return pd.DataFrame(lines, columns=names)


def risk_group_curves(rows: Rows, predictions: Predictions, groups: int) -> pd.DataFrame:
    """Give each risk group's Kaplan-Meier curve, and the mean survival that was `predicted`."""
    found, weights, curves = (
        equal_groups(predictions.scores[:, 0], rows.weights_or_ones, groups),
        rows.weights_or_ones,
        [],
    )
    for group in range(found.max() + 1):
        own = np.flatnonzero(found == group)
        curve, some = kaplan_meier(rows.values[own], weights[own]), own[:: 1 + len(own) // 500]
        expected = survival_curves(
            predictions.model, predictions.scores[some], curve["time"].to_numpy()
        )
        curves.append(curve.assign(predicted=np.average(expected, axis=0, weights=weights[some])))
    return (
        pd.concat(curves, keys=range(1, len(curves) + 1), names=["group"])
        .reset_index(0)
        .reset_index(drop=True)
    )
