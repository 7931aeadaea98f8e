"""The results of comparing, tuning and simplifying. Each takes the study's lines."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.classes import interval_bars
from dashboard.charts.theme import (
    LINE,
    QUIET,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    plain,
    zero_line,
)
from dashboard.wording import settings_text, signed
from ebm_engine.evaluation import HIGHER_IS_BETTER, METRIC_NAMES
from ebm_engine.text import number_text

Lines = list[dict[str, Any]]


def learners_figure(lines: Lines, metric: str) -> Figure:
    table, name = pd.DataFrame(lines), f"{metric}_difference"
    texts = [
        f"<b>{line['learner']}</b><br>{METRIC_NAMES[metric]} "
        f"{number_text(line[metric], 5)}<br>Difference "
        f"{signed(line[name], 3)} ({signed(line[f'{name}_lower'], 3)} to "
        f"{signed(line[f'{name}_upper'], 3)})"
        for line in lines
    ]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "Difference",
        "x": table[name].tolist(),
        "y": table.index.tolist(),
        "error_x": interval_bars(table, name, QUIET),
        "marker": {"color": LINE, "size": 11},
        **hover(texts),
    }
    side = "Right" if metric in HIGHER_IS_BETTER else "Left"
    return figure(
        [dots],
        table,
        f"{METRIC_NAMES[metric]}, less the EBM's",
        f"{side} of the line is better. An interval that crosses it is no measurable difference",
        140 + 32 * len(lines),
        xaxis=axis(),
        yaxis=label_axis(table["learner"].tolist(), showgrid=True, fixedrange=True),
        shapes=[zero_line("x")],
    )


def trials_figure(lines: Lines, loss_name: str) -> Figure:
    losses, numbers = [line["loss"] for line in lines], list(range(1, len(lines) + 1))
    texts = [
        f"<b>Trial {number}: {number_text(line['loss'], 5)}</b><br>"
        + plain(settings_text(line["params"]) or "This model's settings", 400).replace(", ", "<br>")
        for number, line in zip(numbers, lines, strict=True)
    ]
    trace = {"type": "scatter", "x": numbers}
    best = {
        "y": np.minimum.accumulate(losses).tolist(),
        "line": {"color": LINE, "shape": "hv"},
        "hoverinfo": "skip",
    }
    return figure(
        [
            {**trace, "mode": "lines", "name": "Best so far", **best},
            {
                **trace,
                "mode": "markers",
                "name": "Trial",
                "y": losses,
                "marker": {"color": QUIET, "size": 8},
                **hover(texts),
            },
        ],
        pd.json_normalize(lines),
        f"Cross-validated {loss_name}",
        "On the training rows. Dashed is this model's own settings",
        340,
        xaxis=axis("Trial", dtick=-(-len(lines) // 10), rangemode="tozero"),
        yaxis=axis(),
        shapes=[zero_line("y", losses[0])],
        showlegend=True,
    )


def sizes_figure(lines: Lines, loss_name: str, chosen: int | None) -> Figure:
    """Draw the loss against the number of terms. A point's `customdata` is its place in `lines`."""
    table = pd.DataFrame(lines)
    texts = [
        f"<b>{line['terms']} terms, on {line['features']} "
        f"features</b><br>{number_text(line['loss'], 5)}"
        f"<br>{'Measurably' if line['is_measurably_worse'] else 'Not measurably'} worse than the "
        "whole model"
        for line in lines
    ]
    marker = {
        "color": LINE,
        "size": [16 if at == chosen else 9 for at in table.index],
        "symbol": ["circle-open" if worse else "circle" for worse in table["is_measurably_worse"]],
    }
    points = {
        "x": table["terms"].tolist(),
        "y": table["loss"].tolist(),
        "customdata": table.index.tolist(),
    }
    ticks = [
        tick
        for tick in (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000)
        if tick <= 1.3 * lines[0]["terms"]
    ]
    return figure(
        [
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": "Loss",
                "marker": marker,
                **points,
                **hover(texts),
            }
        ],
        table.drop(columns=["params", "term_names"]),
        f"{loss_name} against the number of terms",
        "Click a point to choose it. Hollow points are measurably worse than the whole model",
        360,
        xaxis=axis("Terms (log scale)", type="log", tickvals=ticks),
        yaxis=axis(),
        shapes=[zero_line("y", lines[0]["loss"])],
    )
