"""The curve beneath a row's bars, which leads from their sum to the prediction."""

from typing import Any

import numpy as np

from dashboard.charts.theme import LINE, QUIET, axis, hover, plain, zero_line
from dashboard.wording import signed
from ebm_engine.arrays import Floats
from ebm_engine.explain import RowAccount
from ebm_engine.model import amount_text
from ebm_engine.scoring import Predictions
from ebm_engine.text import number_text

CURVE_HEIGHT = 130


def add_curve(
    account: RowAccount, traces: list[dict[str, Any]], layout: dict[str, Any], bars_height: int
) -> None:
    share, is_share = CURVE_HEIGHT / (CURVE_HEIGHT + bars_height), account.model.predicts_chances
    traces += _traces(account, layout["xaxis"]["range"])
    scale = (
        {"tickformat": ".0%", "range": [-0.08, 1.08], "dtick": 0.5}
        if is_share
        else {"rangemode": "tozero"}
    )
    layout["xaxis"]["anchor"], layout["yaxis"]["domain"] = "y2", [share, 1]
    layout["yaxis2"] = axis(domain=[0, 0.85 * share], fixedrange=True, **scale)
    name = "Sum → probability" if is_share else "Sum → prediction"
    where = {
        "xref": "paper",
        "x": 0,
        "xanchor": "right",
        "xshift": -48,
        "yref": "y2 domain",
        "y": 0.5,
    }
    layout["annotations"].append({"text": f"<b>{name}</b>", "showarrow": False, **where})
    layout["shapes"].append(
        zero_line("x", account.score)
        | {"y1": share, "line": {"color": LINE, "width": 1, "dash": "dot"}}
    )


def _expected(account: RowAccount, scores: Floats) -> Floats:
    """Return the probability or prediction if this class's score were each of these."""
    every = np.tile(account.scores, (len(scores), 1))
    every[:, account.klass] = scores
    return np.nan_to_num(Predictions(account.model, every).expected[:, account.klass])


def _traces(account: RowAccount, ends: list[float]) -> list[dict[str, Any]]:
    model, prediction = account.model, amount_text(account.model, account.expected)
    scores = np.linspace(
        ends[0], ends[1] if model.predicts_chances else min(ends[1], account.score + 1), 80
    )
    curve = {"type": "scatter", "yaxis": "y2"}
    expected = account.expected
    is_near_axis = account.score < ends[0] + (ends[1] - ends[0]) / 5
    if not model.predicts_chances:
        side = "bottom right" if is_near_axis else "top left"
    else:
        side = "bottom right" if expected > 0.5 else "top right" if is_near_axis else "top left"
    if side == "bottom right" and account.score > ends[1] - (ends[1] - ends[0]) / 5:
        side = "bottom left"
    point = {
        "x": [account.score],
        "y": [expected],
        "text": [f"<b>\u00a0{plain(prediction)}\u00a0</b>"],
        "textposition": side,
        "cliponaxis": False,
        **hover([f"A sum of {signed(account.score, 7)} gives {number_text(expected)}"]),
    }
    return [
        {
            **curve,
            "mode": "lines",
            "name": "Link",
            "x": scores.tolist(),
            "y": _expected(account, scores).tolist(),
            "line": {"color": QUIET, "width": 1.5},
            "hoverinfo": "skip",
        },
        {
            **curve,
            "mode": "markers+text",
            "name": "Prediction",
            "marker": {"color": LINE, "size": 11},
            **point,
        },
    ]
