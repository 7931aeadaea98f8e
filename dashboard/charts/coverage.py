"""Prediction intervals and percentiles: whether they hold, and why one row's is wide."""

import numpy as np
import pandas as pd

from dashboard.charts.theme import (
    LINE,
    OBSERVED,
    ROOMY_MARGIN,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    plain,
    rows_text,
    zero_line,
)
from ebm_engine.evaluation import EVERY_ROW
from ebm_engine.explain import width_factors
from ebm_engine.model import (
    Model,
    amount_text,
    outcome_name,
    percent,
    size_text,
    spread_of,
)
from ebm_engine.scoring import Outputs, feature_text
from ebm_engine.text import all_of

_LEAST_FACTOR, _MOST_NAMED = 1.05, 3


def level_text(share: float) -> str:
    return f"{100 * share:.10g}%"


def share_figure(model: Model, table: pd.DataFrame, name: str, aim: float, title: str) -> Figure:
    """Draw the share under `name` for each size of prediction, against the one that is aimed at."""
    lines = table[table["group"] != EVERY_ROW]
    labels = [
        plain(f"{amount_text(model, low, 3)} to {amount_text(model, high, 3)}")
        for low, high in zip(lines["from"], lines["to"], strict=True)
    ]
    texts = [
        f"<b>{label}</b><br>{percent(line[name])} of {rows_text(line['rows'])}"
        for label, line in zip(labels, lines.to_dict("records"), strict=True)
    ]
    errors = {
        "array": (lines[f"{name}_upper"] - lines[name]).tolist(),
        "arrayminus": (lines[name] - lines[f"{name}_lower"]).tolist(),
    }
    dots = {"x": lines[name].tolist(), "y": list(range(len(lines))), "error_x": errors}
    marker = {"mode": "markers", "marker": {"color": OBSERVED, "size": 10}, "showlegend": False}
    ends = (
        min(lines[f"{name}_lower"].min(), aim - 0.1),
        max(lines[f"{name}_upper"].max(), aim + 0.1),
    )
    return figure(
        [{"type": "scatter", "name": "Share", **dots, **marker, **hover(texts)}],
        table,
        title,
        f"By size of prediction, with 95% intervals. The dashed line is {level_text(aim)}",
        150 + 40 * len(lines),
        xaxis=axis(
            "Share of the rows", tickformat=".0%", range=np.clip(ends, -0.01, 1.01).tolist()
        ),
        yaxis=label_axis(labels),
        shapes=[
            zero_line("x", aim)
            | {"line": {"color": LINE, "width": 2, "dash": "dash"}, "layer": "above"}
        ],
        margin=ROOMY_MARGIN,
    )


def coverage_sentence(model: Model, table: pd.DataFrame, rows: str = "test rows") -> str:
    whole, aim = table.iloc[-1], spread_of(model).level
    said = (
        f"The {level_text(aim)} interval holds {percent(whole['covered'])} of the {rows}: "
        f"{percent(whole['below'])} fall below it and {percent(whole['above'])} above. It is "
        f"{size_text(model, whole['width'])} wide on average."
    )
    return said + " That is measurably fewer than it should hold." * bool(
        whole["covered_upper"] < aim
    )


def misses_share(table: pd.DataFrame, aim: float) -> pd.Series:
    """Rows that equal their prediction may count on either side."""
    return (table["below_upper"] < aim) | (table["below_lower"] - table["equal"] > aim)


def below_sentence(model: Model, table: pd.DataFrame, rows: str = "test rows") -> str:
    said = (
        f"The model predicts the {model.loss.estimates} of {outcome_name(model)}, so its "
        f"predictions need not add up to the total. {percent(table['below'].iloc[-1])} of the "
        f"{rows} are at or below their prediction"
    )
    groups, aim = table["below"].iloc[:-1], model.loss.share_below
    if aim is not None:
        is_off = misses_share(table, aim).iloc[-1]
        said += f", which is {'beyond' if is_off else 'within'} chance of {level_text(aim)}"
    said += (
        f". By size of prediction that runs from {percent(groups.min())} to {percent(groups.max())}"
    )
    if aim is None:
        return f"{said}; for a typical value it should be near half."
    missed = int(misses_share(table, aim).iloc[:-1].sum())
    return f"{said}, and {missed or 'none'} of the {len(groups)} groups missed beyond chance."


def interval_sentence(outputs: Outputs) -> str:
    model, (low, high) = outputs.model, outputs.interval[0].tolist()
    if np.isnan(low):
        return "This row has no prediction, and so no interval."
    ends = " and ".join(amount_text(model, end) for end in (low, high))
    where = f"is {amount_text(model, low)}" if low == high else f"lies between {ends}"
    level = level_text(spread_of(model).level)
    return f"For {level} of rows like this one, {outcome_name(model)} {where}."


def width_sentence(outputs: Outputs) -> str:
    """Name the features that make the first row's interval wider, or narrower, than is usual."""
    model, factors = outputs.model, width_factors(outputs).iloc[0].iloc[1:]
    features, said = {one.name: one for one in model.features}, []

    def cause(name: str) -> str:
        value = feature_text(model, features[name], outputs.frame[name].iloc[0])
        return f"{model.title(name)} = {value} (×{factors[name]:.2f})"

    for verb, sizes in (("Widening", factors), ("Narrowing", 1 / factors)):
        names = sizes[sizes >= _LEAST_FACTOR].nlargest(_MOST_NAMED).index
        said += [f"{verb} it: {all_of(list(map(cause, names)))}."] * (len(names) > 0)
    total = float(factors.to_numpy().prod())
    size = (
        "about as wide as"
        if abs(np.log(total)) < np.log(_LEAST_FACTOR)
        else f"{total:.2f} times as wide as"
    )
    return " ".join([f"That is {size} is usual for a prediction of this size.", *said])
