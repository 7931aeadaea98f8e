"""How well a classifier does. A point's `customdata` selects the rows that it stands for."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.theme import (
    LINE,
    QUIET,
    SERIES,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    message_figure,
    plain,
)
from ebm_engine.model import Model, class_titles, percent
from ebm_engine.text import count

_MOST_POINTS = 300
_SHARE: dict[str, Any] = {"tickformat": ".0%", "range": [-0.02, 1.02]}
# The title, then the column and the name of each axis.
CURVES = {
    "roc": ("ROC", ("false_positive_rate", "False positive rate"), ("recall", "Recall")),
    "precision": ("Precision and recall", ("recall", "Recall"), ("precision", "Precision")),
    "lift": ("Lift", ("share_picked", "Share of rows picked, likeliest first"), ("lift", "Lift")),
}


def _chance(x: list[float], y: list[float]) -> dict[str, Any]:
    line = {"color": QUIET, "width": 1, "dash": "dash"}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def curve_figure(
    kind: str, table: pd.DataFrame, klass: int, outcome: str, cutoff: float | None
) -> Figure:
    """Draw one of the curves in `table`, which comes from `Performance.curves`."""
    title, (x, x_name), (y, y_name) = CURVES[kind]
    if table[[x, y]].isna().any(axis=None):
        rows = "None" if table["recall"].isna().any() else "All"
        return message_figure(f"{title}: undefined. {rows} of the test rows have {outcome}.")
    shown = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_POINTS).round().astype(int))]

    def points(part: pd.DataFrame, name: str, **look: Any) -> dict[str, Any]:
        texts = [
            f"<b>Probability {plain(percent(row['probability']))} or more: "
            f"{count(row['rows'], 'row')}</b><br>"
            + plain(f"Recall {row['recall']:.1%}, precision {row['precision']:.1%}")
            + "<br>"
            + plain(f"False positive rate {row['false_positive_rate']:.1%}, lift {row['lift']:.3g}")
            for row in part.to_dict("records")
        ]
        opens = [json.dumps({"class": klass, "from": low, "to": 1}) for low in part["probability"]]
        places = {"x": part[x].tolist(), "y": part[y].tolist(), "customdata": opens}
        return {"type": "scatter", "name": name, **places, **look, **hover(texts)}

    rate = float(table["precision"].iloc[-1])
    traces = [
        _chance([0, 1], {"roc": [0.0, 1.0], "precision": [rate, rate], "lift": [1.0, 1.0]}[kind]),
        points(shown, "Model", mode="lines", line={"color": LINE, "width": 2.5}),
    ]
    if kind == "roc":  # it starts where no row is picked, which the table has no line for
        start = _chance([0, table[x].iloc[0]], [0, table[y].iloc[0]])
        traces.append(start | {"line": traces[-1]["line"]})
    subtitle = f"For {plain(outcome, 30)}. Dashed is chance"
    if cutoff is not None and len(picked := table[table["probability"] > cutoff]):
        traces.append(
            points(picked[-1:], "Cut-off", mode="markers", marker={"color": LINE, "size": 11})
        )
        subtitle += "; the dot is the cut-off"
    scale = {"rangemode": "tozero"} if kind == "lift" else _SHARE
    return figure(
        traces,
        shown,
        title,
        subtitle,
        340,
        xaxis=axis(x_name, **_SHARE),
        yaxis=axis(y_name, **scale),
    )


def calibration_figure(
    tables: Mapping[str, pd.DataFrame], klass: int | None, outcome: str, title: str = "Calibration"
) -> Figure:
    """Draw a line for each named `Performance.calibration`.

    With a `klass`, points open their rows.
    """
    traces = [_chance([0, 1], [0, 1])]
    for (name, table), colour in zip(tables.items(), SERIES, strict=False):
        lines = table.to_dict("records")
        texts = [
            f"<b>{plain(name, 40)}: {count(row['rows'], 'row')}</b><br>"
            + plain(
                f"Predicted {percent(row['from'])} to {percent(row['to'])}, mean "
                f"{percent(row['predicted'])}"
            )
            + "<br>"
            + plain(
                f"Observed {row['observed']:.1%} ({row['observed_lower']:.1%} to "
                f"{row['observed_upper']:.1%})"
            )
            for row in lines
        ]
        opens = [
            json.dumps({"class": klass, "from": row["from"], "to": row["to"]}) for row in lines
        ]
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": plain(name, 24),
                "x": table["predicted"].tolist(),
                "y": table["observed"].tolist(),
                "error_y": interval_bars(table, "observed", colour),
                "marker": {"color": colour, "size": 8},
                **({} if klass is None else {"customdata": opens}),
                **hover(texts),
            }
        )
    every = pd.concat(tables, names=["group"]).reset_index(0)
    scale = _SHARE | {
        "range": [
            -0.02 * (top := float(every[["predicted", "observed_upper"]].max().max())),
            1.03 * top,
        ]
    }
    if top < 0.1:
        scale["tickformat"] = ".2~%"
    return figure(
        traces,
        every,
        title,
        f"For {plain(outcome, 30)}. Dashed is perfect",
        340,
        xaxis=axis("Predicted probability", **scale),
        yaxis=axis("Observed rate", **scale),
        showlegend=len(tables) > 1,
    )


def interval_bars(table: pd.DataFrame, name: str, colour: str) -> dict[str, Any]:
    above, below = table[f"{name}_upper"] - table[name], table[name] - table[f"{name}_lower"]
    sides = {"array": above.fillna(0).tolist(), "arrayminus": below.fillna(0).tolist()}
    return {
        "type": "data",
        "symmetric": False,
        "width": 0,
        "thickness": 1.2,
        "color": colour,
        **sides,
    }


def confusion_figure(model: Model, table: pd.DataFrame, cutoff: float) -> Figure:
    """Draw the table from `Performance.confusion`. Colour is the share of the actual class."""
    titles = class_titles(model)
    table = table.set_axis(pd.Index(titles, name=table.index.name)).set_axis(titles, axis=1)
    names, counts = [plain(name, 22) for name in titles], table.to_numpy()
    shares, size = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), len(table)
    texts = [
        [
            f"<b>Actually {names[i]}, predicted "
            f"{names[j]}</b><br>{count(int(counts[i, j]), 'row')}: "
            f"{plain(f'{shares[i, j]:.1%}')} of those that are {names[i]}"
            for j in range(size)
        ]
        for i in range(size)
    ]
    cells = {
        "type": "heatmap",
        "name": "Rows",
        "z": shares.tolist(),
        "text": [[f"{rows:,}" if rows or size < 4 else "" for rows in line] for line in counts],
        "texttemplate": "%{text}",
        "textfont": {"color": "#313846", "size": 18 if size < 4 else 12},
        "customdata": [
            [json.dumps({"actual": i, "predicted": j, "cutoff": cutoff}) for j in range(size)]
            for i in range(size)
        ],
        "colorscale": [[0, "rgba(116,99,224,0.05)"], [1, "rgba(116,99,224,0.6)"]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertext": texts,
        "hovertemplate": "%{hovertext}<extra></extra>",
    }
    across = axis(
        "Predicted", tickvals=list(range(size)), ticktext=names, showgrid=False, fixedrange=True
    )
    return figure(
        [cells],
        table.reset_index(allow_duplicates=True),
        "Confusion matrix",
        "Test rows. Click a cell to open them",
        max(300, 170 + 30 * size),
        xaxis=across,
        yaxis=label_axis(names, title="Actual", fixedrange=True, range=[size - 0.5, -0.5]),
    )
