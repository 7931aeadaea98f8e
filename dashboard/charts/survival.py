"""Survival curves: one row's, and those of groups of rows beside their calibration."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.theme import (
    LEGEND,
    LINE,
    LOWERS,
    OBSERVED,
    QUIET,
    RAISES,
    Figure,
    axis,
    figure,
    hover,
    plain,
    tint,
    zero_line,
)
from ebm_engine.model import (
    Model,
    axis_title,
    baseline_hazard,
    event_name,
    outcome_name,
    percent,
    survival_curves,
    time_text,
)
from ebm_engine.scoring import Outputs

_MOST_STEPS = 400
_GROUP_COLOURS = {1: (LINE,), 2: (LOWERS, RAISES), 3: (LOWERS, QUIET, RAISES)}
_GROUP_NAMES = {
    1: ("All rows",),
    2: ("Lower risk", "Higher risk"),
    3: ("Lowest risk", "Middle risk", "Highest risk"),
}
RISK_GROUPS = max(_GROUP_NAMES)


def _steps(times: Any, shares: Any, name: str, colour: str, **line: Any) -> dict[str, Any]:
    places = {"x": [0, *map(float, times)], "y": [1, *map(float, shares)]}
    look = {"color": colour, "width": 2.5, "shape": "hv", **line}
    return {"type": "scatter", "mode": "lines", "name": name, "line": look, **places}


def _thinned(size: int) -> Any:
    return np.unique(np.linspace(0, size - 1, min(size, _MOST_STEPS)).round().astype(np.intp))


def _axes(model: Model) -> dict[str, Any]:
    return {
        "xaxis": axis(
            plain(axis_title(model, model.target_name or "time"), 60), rangemode="tozero"
        ),
        "yaxis": axis(
            f"Chance of no {plain(event_name(model), 32)}", tickformat=".0%", range=[0, 1.02]
        ),
        "showlegend": True,
        "legend": LEGEND,
        "shapes": [zero_line("x", baseline_hazard(model).horizon)],
    }


def row_survival_figure(outputs: Outputs) -> Figure:
    model, hazard = outputs.model, baseline_hazard(outputs.model)
    times = np.union1d(hazard.times[_thinned(len(hazard.times))], [hazard.horizon, hazard.longest])
    own, usual = survival_curves(model, np.vstack([outputs.scores[:1], model.intercept]), times)
    traces = [
        _steps(times, shares, name, colour, **line)
        | hover(
            [
                "",
                *(
                    f"{percent(s)} at {plain(time_text(model, t))}"
                    for t, s in zip(times, shares, strict=True)
                ),
            ]
        )
        for shares, name, colour, line in (
            (usual, "The baseline", QUIET, {"dash": "dot"}),
            (own, "This row", LINE, {}),
        )
    ]
    table = pd.DataFrame({"time": times, "survival": own, "baseline": usual})
    about = "The dashed line marks the chosen time. Few rows were followed to the far right"
    return figure(traces, table, "This row's survival curve", about, 360, **_axes(model))


def risk_groups_figure(model: Model, curves: pd.DataFrame) -> Figure:
    traces, groups = [], curves["group"].nunique()
    for (_, whole), name, colour in zip(
        curves.groupby("group"), _GROUP_NAMES[groups], _GROUP_COLOURS[groups], strict=True
    ):
        curve, quiet = whole.iloc[_thinned(len(whole))], {"showlegend": False, "hoverinfo": "skip"}
        texts = [
            f"<b>{name}</b><br>{percent(line['survival'])} at "
            f"{plain(time_text(model, line['time']))}<br>{line['at_risk']:,} still followed"
            for line in curve.to_dict("records")
        ]
        shade = {"fill": "tonexty", "fillcolor": tint(colour, 0.13)}
        traces += [
            _steps(curve["time"], curve["lower"], "Lower", colour, width=0) | quiet,
            _steps(curve["time"], curve["upper"], "Upper", colour, width=0) | quiet | shade,
            _steps(
                curve["time"],
                curve["predicted"],
                f"{name}, predicted",
                colour,
                width=1.5,
                dash="dot",
            )
            | quiet,
            _steps(curve["time"], curve["survival"], name, colour) | hover(["", *texts]),
        ]
    about = "Kaplan-Meier curves with 95% intervals. Dotted curves are what the model predicted"
    return figure(traces, curves, "Survival by predicted risk", about, 440, **_axes(model))


def risk_calibration_figure(model: Model, table: pd.DataFrame) -> Figure:
    known = table.dropna()
    top = min(1.05 * max([*known["observed_upper"], *table["predicted"]]), 1.02)
    texts = [
        f"Predicted {percent(line['predicted'])}, observed {percent(line['observed'])}<br>"
        f"{line['events']:,} events in {line['rows']:,} rows"
        for line in known.to_dict("records")
    ]
    errors = {
        "array": (known["observed_upper"] - known["observed"]).tolist(),
        "arrayminus": (known["observed"] - known["observed_lower"]).tolist(),
    }
    ideal = {"mode": "lines", "line": {"color": QUIET, "dash": "dash"}, "hoverinfo": "skip"}
    traces = [
        {"type": "scatter", "name": "As predicted", "x": [0, top], "y": [0, top], **ideal},
        {"type": "scatter", "name": "Observed", "mode": "markers", **hover(texts)}
        | {"x": known["predicted"].tolist(), "y": known["observed"].tolist(), "error_y": errors}
        | {"marker": {"color": OBSERVED, "size": 10}},
    ]
    return figure(
        traces,
        table,
        f"Calibration of {outcome_name(model)}",
        "Equal groups of rows. Observed risks allow for censoring, and have 95% intervals",
        440,
        xaxis=axis("Predicted risk", tickformat=".0%", range=[0, top]),
        yaxis=axis("Observed risk", tickformat=".0%", range=[0, top]),
    )


def calibration_sentence(table: pd.DataFrame) -> str:
    known = table.dropna()
    if known.empty:
        return "No group of these rows was followed that long, so choose an earlier time."
    off = int((~known["predicted"].between(known["observed_lower"], known["observed_upper"])).sum())
    said = (
        f"The observed risk goes from {percent(known['observed'].iloc[0])} in the group that the "
        f"model rates lowest to {percent(known['observed'].iloc[-1])} in the highest. The "
        f"predicted risk is within the interval in {len(known) - off} of {len(known)} groups."
    )
    return said + f" {len(table) - len(known)} more were not followed that long." * (
        len(known) < len(table)
    )
