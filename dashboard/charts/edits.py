"""Edits on a term's chart: what was edited, what it was before, and what is chosen now."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.charts.theme import LINE, Figure
from ebm_engine.arrays import Flags, Ints
from ebm_engine.model import Model, Term

EDITED_COLOUR, EDITED_NAME, BEFORE_NAME = "#c2408f", "Edited by hand", "Before the edits"


@dataclass(frozen=True)
class Preview:
    """A Preview holds the model with its unsaved edits, and its `term`, or None if removed.

    `chosen` has each feature's chosen bins, or None where there is no choice.
    """

    model: Model
    term: Term | None
    chosen: tuple[Flags | None, ...]


def runs(flags: Flags) -> Ints:
    """Return the start of each run of True, and one past its end, in shape (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def chosen_box(**sides: Any) -> dict[str, Any]:
    """Return the box that marks a choice. It spans the chart in a direction that `sides` omit."""
    box: dict[str, Any] = {
        "type": "rect",
        "fillcolor": f"{LINE}1a",
        "line": {"color": LINE, "width": 1, "dash": "dot"},
    }
    for way in "xy":
        if f"{way}0" not in sides:
            box |= {f"{way}ref": "paper", f"{way}0": 0, f"{way}1": 1}
    return box | sides


def put_on_one_scale(*figures: Figure) -> None:
    """Give a pair's heatmaps the same colours, or its slices the same vertical axis."""
    traces = [trace for figure in figures for trace in figure["data"]]
    if heatmaps := [trace for trace in traces if trace["type"] == "heatmap"]:
        limit = max(trace["zmax"] for trace in heatmaps)
        for trace in heatmaps:
            trace |= {"zmin": -limit, "zmax": limit}
        return
    heights = [0, *(y for trace in traces for y in trace["y"] if y is not None)]
    margin = 0.06 * (max(heights) - min(heights)) or 1
    for figure in figures:
        if figure["data"]:
            figure["layout"]["yaxis"]["range"] = [min(heights) - margin, max(heights) + margin]


def pickable(*positions: Any) -> dict[str, Any]:
    """Return the trace fields that give each point's position on each of the term's axes."""
    return {"customdata": [{"cell": cell} for cell in np.column_stack(positions).tolist()]}


def picking(direction: str) -> dict[str, Any]:
    """Return the layout in which dragging or clicking picks the points that are `pickable`."""
    return {"dragmode": "select", "selectdirection": direction, "clickmode": "event+select"}
