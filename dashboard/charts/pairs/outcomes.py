"""What the whole model predicts in each cell of a pair, beside what was observed there."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.packing import cells
from dashboard.charts.pairs.colours import outcome_colours
from dashboard.charts.pairs.panels import (
    HALVES,
    PANELS,
    average_key,
    means_text,
    outcome_title,
    panel_name,
)
from dashboard.charts.pairs.sides import (
    Side,
    cell_names,
    in_order,
    merged,
    pair_title,
    sides_of,
)
from dashboard.charts.sharing import shared
from dashboard.charts.theme import FADED, ROOMY_MARGIN, Figure, axis, figure, rows_text
from ebm_engine.explain import pair_table, solid_cells
from ebm_engine.model import THIN_ROWS, Model, Term

_TICKS_IN_A_PANEL, _TICKS_UP = 4, 8
_WILDEST = 0.02  # of the cells, at each end, are observed beyond the colours


def outcomes_figure(model: Model, term: Term, klass: int = 0, swap: bool = False) -> Figure:
    """Draw two heatmaps on one scale, in the outcome's units. The term must have `predicted`."""
    term = merged(model, term)
    assert term.predicted is not None and term.observed is not None
    across, up = sides_of(model, term, swap)
    predicted, observed, sizes, rows = (
        in_order(table, across, up)
        for table in (
            term.predicted[..., klass],
            term.observed[..., klass],
            term.cell_exposures,
            term.counts,
        )
    )
    solid = in_order(solid_cells(term), across, up, False)
    lines = cell_names(across, up), predicted.tolist(), observed.tolist(), rows.tolist()
    texts = [
        [
            f"{name}<br>{means_text(model, *means)}<br>{rows_text(size)}" if size else ""
            for name, *means, size in zip(*line, strict=True)
        ]
        for line in zip(*lines, strict=True)
    ]
    thin = (sizes > 0) & ~solid
    common = {"type": "heatmap", "coloraxis": "coloraxis", "hoverongaps": False, "text": texts}
    traces = [
        {
            "name": name + suffix,
            "z": cells(np.where(chosen, means, np.nan)),
            "opacity": opacity,
            "hovertemplate": "%{text}<extra></extra>",
            "xaxis": f"x{on}",
            "yaxis": f"y{on}",
            **common,
        }
        for name, means, on in zip(PANELS.values(), (predicted, observed), ("", "2"), strict=True)
        for chosen, opacity, suffix in ((solid, 1, ""), (thin, FADED, ", on few rows"))
        if chosen.any()
    ]
    seen = np.quantile(observed[solid], [_WILDEST, 1 - _WILDEST], method="nearest")
    ends = float(min(predicted[solid].min(), seen[0])), float(max(predicted[solid].max(), seen[1]))
    average = float(np.average(observed, weights=sizes))
    return figure(
        traces,
        lambda: _without_scores(pair_table(model, term, klass, whole_model=True)),
        pair_title(model, term),
        f"Training rows, with all their features: {average_key(model, average)}"
        + f". Faded cells have under {THIN_ROWS} rows" * bool(thin.any()),
        coloraxis=outcome_colours(model, outcome_title(model, klass), ends, average),
        annotations=list(map(panel_name, PANELS.values(), ("", "2"))),
        margin=ROOMY_MARGIN | {"t": ROOMY_MARGIN["t"] + 8, "r": 108},
        **_panels(across, up),
    )


def _without_scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:, [0, 1, *range(3, table.shape[1])]]  # by position, as names can repeat


@shared
def _panels(across: Side, up: Side) -> dict[str, Any]:
    """Put the panels side by side or, as levels' names need the whole width, one over the other."""
    unlabelled: dict[str, Any] = {"showticklabels": False, "showgrid": False, "ticks": ""}
    if not across.has_levels:
        return {
            "height": min(560, 260 + 26 * len(up.order)),
            "xaxis": across.axis(_TICKS_IN_A_PANEL, has_neighbour=True) | {"domain": HALVES[0]},
            "xaxis2": across.axis(_TICKS_IN_A_PANEL, has_neighbour=True)
            | {"domain": HALVES[1], "anchor": "y2"},
            "yaxis": up.axis(_TICKS_UP),
            "yaxis2": axis(anchor="x2", matches="y", range=up.axis()["range"], **unlabelled),
        }
    return {
        "height": min(1100, 300 + 56 * len(up.order)),
        "xaxis": axis(matches="x2", range=across.axis()["range"], **unlabelled),
        "xaxis2": across.axis() | {"anchor": "y2"},
        "yaxis": up.axis(_TICKS_UP) | {"domain": [0.55, 1]},
        "yaxis2": up.axis(_TICKS_UP) | {"domain": [0, 0.45], "anchor": "x2"},
    }
