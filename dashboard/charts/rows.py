"""One row's contributions, which sum to its score, and the step from there to its prediction."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.theme import (
    LINE,
    QUIET,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    plain,
    plain_term,
    rows_text,
    sign_colour,
    zero_line,
)
from dashboard.wording import moved_thing, prediction_text, score_name, shortened, signed
from ebm_engine.arrays import Floats
from ebm_engine.explain import RowAccount
from ebm_engine.model import Model, class_names, outcome_name
from ebm_engine.scoring import Predictions
from ebm_engine.text import number_text

TOP = 15
_BAR_HEIGHT, _CURVE_HEIGHT = 24, 130


def _lines(model: Model, account: RowAccount, show_all: bool) -> pd.DataFrame:
    """List everything that is added up, as a label, a value and hover text."""
    everyone = int(model.terms[0].counts.sum()) if model.terms else 0
    start = (
        "The score before any feature is known. "
        f"Each term averages zero over {rows_text(everyone)}."
    )
    lines = [
        (
            "Baseline",
            account.intercept,
            f"<b>Baseline</b> {signed(account.intercept, 6)}<br>{start}",
        )
    ]
    if account.offset is not None:
        name = "init_score"
        if exposure := model.schema.exposure:
            amount = number_text(float(np.exp(account.offset)), 4)
            name = f"{plain(exposure.name, 30)} = {amount} (exposure)"
        lines.append((name, account.offset, f"<b>{name}</b><br>Adds {signed(account.offset, 6)}"))
    terms, shown = account.terms, _shown_terms(account, show_all)
    for name, value, effect, rows, note in shown.itertuples(index=False):
        label = f"{plain_term(name, 40)} = <b>{plain(value, 48)}</b>" + (" ⚠" if note else "")
        text = (
            f"<b>{plain(name)} = {plain(value)}</b><br>Adds {signed(effect, 6)}<br>"
            f"{rows_text(rows)} like it"
        )
        lines.append((label, effect, text + (f"<br>⚠ {note}" if note else "")))
    if len(rest := terms.iloc[len(shown) :]):
        name, total = f"All other terms ({len(rest):,})", float(rest["contribution"].sum())
        largest = signed(rest["contribution"].iloc[0])
        lines.append(
            (name, total, f"<b>{name}</b><br>Add {signed(total, 6)}<br>The largest is {largest}")
        )
    return pd.DataFrame(lines, columns=["label", "value", "hover"])


def _shown_terms(account: RowAccount, show_all: bool) -> pd.DataFrame:
    return account.terms if show_all or len(account.terms) <= TOP + 1 else account.terms.head(TOP)


def _terms_to_open(
    model: Model, account: RowAccount, lines: pd.DataFrame, show_all: bool
) -> list[Any]:
    """List the name and kind of each bar's term, or None for a bar that is not a term."""
    named = [
        [model.term_names[at], "pair" if model.terms[at].is_pair else "feature"]
        for at in _shown_terms(account, show_all).index
    ]
    return ([None] * (1 + (account.offset is not None)) + named + [None])[: len(lines)]


def _expected(model: Model, account: RowAccount, scores: Floats) -> Floats:
    """Return the probability or prediction if this class's score were each of these."""
    every = np.tile(account.scores, (len(scores), 1))
    every[:, account.klass] = scores
    return np.nan_to_num(Predictions(model, every).expected[:, account.klass])


def _headline(model: Model, account: RowAccount, actual: str | None) -> str:
    said = f"{shortened(outcome_name(model, account.klass), 56)}: {prediction_text(model, account)}"
    remarks = [] if actual is None else [f"actually {shortened(actual, 24)}"]
    if model.classes is not None:
        predicted = class_names(model)[account.outputs.class_positions[0]]
        remarks.insert(0, f"predicted {shortened(predicted, 24)}")
    if account.without_exposure:
        said += f", as {account.without_exposure}"
    opening = "Predicted" if model.classes is None else "Probability of"
    return f"{opening} {said}" + f" ({', '.join(remarks)})" * bool(remarks)


def contributions_figure(
    model: Model,
    account: RowAccount,
    actual: str | None = None,
    *,
    waterfall: bool = False,
    show_all: bool = False,
) -> Figure:
    lines, title = _lines(model, account, show_all), _headline(model, account, actual)
    prediction = prediction_text(model, account)
    values, is_additive = lines["value"].to_numpy(), model.loss.link.is_additive
    has_curve = not (is_additive or account.without_exposure)
    bases = values.cumsum() - values if waterfall else np.zeros(len(values))
    bar: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
    }
    digits = 4 if is_additive else 3
    traces = [
        {
            **bar,
            "name": "Contributions",
            "x": values.tolist(),
            "y": list(range(len(values))),
            "base": bases.tolist(),
            "customdata": _terms_to_open(model, account, lines, show_all),
            "text": [signed(value, digits) for value in values],
            "marker": {"color": [QUIET, *map(sign_colour, values[1:])]},
            **hover(lines["hover"].tolist()),
        },
        {
            **bar,
            "name": "Sum",
            "x": [account.score],
            "y": [len(values)],
            "text": [f"<b>{signed(account.score, digits + 1)}</b>"],
            "marker": {"color": LINE},
            **hover(
                [
                    f"<b>Sum of all the bars</b> {signed(account.score, 7)}<br>"
                    + (
                        "Without the exposure"
                        if account.without_exposure
                        else f"Gives {plain(prediction)}"
                    )
                ]
            ),
        },
    ]
    reach = np.concatenate([bases + values, [0, account.score]])
    room = 0.13 * float(np.ptp(reach)) or 1.0
    ends = [float(reach.min()) - room * bool((values < 0).any()), float(reach.max()) + room]
    bars_height = _BAR_HEIGHT * (len(values) + 1)
    layout: dict[str, Any] = {
        "xaxis": axis(plain(score_name(model, account.klass), 70), range=ends, fixedrange=True),
        "yaxis": label_axis([*lines["label"], "<b>Sum</b>"], fixedrange=True),
        "shapes": [zero_line("x")],
    }
    if has_curve:
        share = _CURVE_HEIGHT / (_CURVE_HEIGHT + bars_height)
        traces += _link_curve(model, account, ends, prediction)
        is_share = model.classes is not None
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
        layout["annotations"] = [{"text": f"<b>{name}</b>", "showarrow": False, **where}]
        layout["shapes"].append(
            zero_line("x", account.score)
            | {"y1": share, "line": {"color": LINE, "width": 1, "dash": "dot"}}
        )
    fixed = {"Baseline": account.intercept, "Exposure or init_score": account.offset}
    start = pd.DataFrame(
        [
            {"term": name, "contribution": value}
            for name, value in fixed.items()
            if value is not None
        ]
    )
    moved = "the rate" if account.without_exposure else moved_thing(model, account.klass)
    subtitle = f"Each term {direction_key(moved)}"
    height = 125 + bars_height + _CURVE_HEIGHT * has_curve
    table = pd.concat([start, account.terms])[list(account.terms.columns)]
    return figure(
        traces,
        table,
        title,
        subtitle,
        height,
        bargap=0.25,
        barmode="overlay",
        margin={"l": 190, "r": 24, "t": 64, "b": 50},
        **layout,
    )


def _link_curve(
    model: Model, account: RowAccount, ends: list[float], prediction: str
) -> list[dict[str, Any]]:
    scores = np.linspace(
        ends[0], ends[1] if model.classes is not None else min(ends[1], account.score + 1), 80
    )
    curve = {"type": "scatter", "yaxis": "y2"}
    expected = account.expected
    is_near_axis = account.score < ends[0] + (ends[1] - ends[0]) / 5
    if model.classes is None:
        side = "bottom right" if is_near_axis else "top left"
    else:
        side = "bottom right" if expected > 0.5 else "top right" if is_near_axis else "top left"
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
            "y": _expected(model, account, scores).tolist(),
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
