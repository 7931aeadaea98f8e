"""The gallery as one plotly figure, for the Summary page and the report."""

import math
from typing import Any

import numpy as np

from dashboard.charts.gallery.panels import COLUMNS, SHAPES, Gallery, Panel, Ticks, gallery_of
from dashboard.charts.theme import (
    BAND,
    LINE,
    MARGIN,
    QUIET,
    Figure,
    axis,
    figure,
    hover,
    message_figure,
    plain,
    zero_line,
)
from ebm_engine.arrays import Floats
from ebm_engine.model import Model

_PLOT, _ABOVE, _BELOW = 160, 44, 72  # a row of panels' pixels, with its names and its labels
_GAP = 0.035


def gallery_figure(model: Model, klass: int = 0, shapes: int = SHAPES) -> Figure:
    if (gallery := gallery_of(model, klass, shapes)) is None:
        return message_figure("No feature has an effect of its own.")
    columns = min(COLUMNS, len(gallery.panels))
    row_height = _ABOVE + _PLOT + _BELOW
    whole = math.ceil(len(gallery.panels) / columns) * row_height
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": [], "dragmode": False}
    for rank, panel in enumerate(gallery.panels):
        row, column = divmod(rank, columns)
        on = str(rank + 1) * bool(rank)
        left, top = column * (1 + _GAP) / columns, 1 - (row * row_height + _ABOVE) / whole
        across = [left, min(left + (1 + _GAP) / columns - _GAP, 1)]
        layout[f"xaxis{on}"] = _axis(
            panel.ticks,
            domain=across,
            anchor=f"y{on}",
            showgrid=False,
            tickangle=-35 * panel.is_crowded,
        )
        layout[f"yaxis{on}"] = _axis(
            gallery.ticks,
            is_labelled=not column,
            domain=[top - _PLOT / whole, top],
            anchor=f"x{on}",
        )
        layout["shapes"].append(zero_line("y", span=f"x{on} domain", on=on) | {"layer": "below"})
        layout["annotations"] += _heading(panel, on)
        traces += [
            trace | {"xaxis": f"x{on}", "yaxis": f"y{on}"} for trace in _traces(panel, gallery)
        ]
    subtitle = plain(gallery.axis_title)
    margin = MARGIN | {"t": 64, "b": 4}
    height = whole + margin["t"] + margin["b"]
    title = "The main shapes, on one scale"
    return figure(traces, gallery.table, title, subtitle, height, margin=margin, **layout)


def _axis(ticks: Ticks, is_labelled: bool = True, **more: Any) -> dict[str, Any]:
    labels = [plain(label) * is_labelled for label in ticks.labels]
    fixed: dict[str, Any] = {"range": list(ticks.ends), "tickfont": {"size": 11}, "type": "linear"}
    return axis(tickvals=ticks.places, ticktext=labels, **fixed, **more)


def _heading(panel: Panel, on: str) -> list[dict[str, Any]]:
    place = {"xref": f"x{on} domain", "yref": f"y{on} domain", "x": 0, "y": 1, "showarrow": False}
    place |= {"xanchor": "left", "yanchor": "bottom"}
    return [
        place | {"text": f"<b>{plain(panel.title, 60)}</b>", "yshift": 17},
        place | {"text": plain(panel.note, 60), "font": {"size": 11}},
    ]


def _numbers(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _traces(panel: Panel, gallery: Gallery) -> list[dict[str, Any]]:
    steps, dots = panel.steps, panel.dots
    low, high = gallery.ticks.ends
    ends = (np.where(np.isnan(end), steps.effect, end) for end in (steps.lower, steps.upper))
    band = {
        "x": np.append(steps.x, steps.x[::-1]).tolist(),
        "y": np.append(next(ends), next(ends)[::-1]).tolist(),
        "fill": "toself",
        "fillcolor": BAND,
        "mode": "none",
        "hoverinfo": "skip",
    }
    deciles = {
        "x": panel.deciles.tolist(),
        "y": [low + 0.02 * (high - low)] * len(panel.deciles),
        "mode": "markers",
        "marker": {"symbol": "line-ns-open", "color": QUIET, "size": 8},
        "hoverinfo": "skip",
    }
    line, points = (
        {
            "name": plain(panel.name),
            "x": marks.x.tolist(),
            "y": marks.effect.tolist(),
            "customdata": [panel.name] * len(marks.x),
            **hover(marks.hover),
        }
        for marks in (steps, dots)
    )
    line |= {"mode": "lines", "line": {"color": LINE, "width": 2}}
    sides = {"array": dots.upper - dots.effect, "arrayminus": dots.effect - dots.lower}
    bars = {"type": "data", "symmetric": False, "width": 0, "color": LINE, "thickness": 1.5}
    bars |= {side: _numbers(lengths) for side, lengths in sides.items()}
    points |= {"mode": "markers", "marker": {"color": LINE, "size": 7}, "error_y": bars}
    return [{"type": "scatter", **one} for one in (band, deciles, line, points) if one["x"]]
