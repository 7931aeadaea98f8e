"""What the whole model predicts in each cell of a pair, beside what was observed there."""

from typing import Any

import numpy as np

from dashboard.charts.pairs.colours import outcome_colours
from dashboard.charts.pairs.panels import (
    HALVES,
    PANELS,
    average_key,
    means_text,
    outcome_title,
    panel_name,
)
from dashboard.charts.pairs.sides import GAP, Side, as_drawn, cell_name, pair_title, sides_of
from dashboard.charts.theme import FADED, ROOMY_MARGIN, Figure, axis, figure, rows_text
from ebm_engine.arrays import Flags, Floats
from ebm_engine.explain import merged_pair, pair_table, solid_cells
from ebm_engine.model import THIN_ROWS, Model, Term

_TICKS_IN_A_PANEL, _TICKS_UP = 4, 8
_WILDEST = 0.02  # of the cells, at each end, are observed beyond the colours


def outcomes_figure(model: Model, term: Term, klass: int = 0, swap: bool = False) -> Figure:
    """Draw two heatmaps on one scale, in the outcome's units. The term must have `predicted`."""
    term = merged_pair(model, term)
    assert term.predicted is not None and term.observed is not None
    across, up = sides_of(model, term, swap)
    predicted, observed, sizes, rows, solid = (
        as_drawn(table, across)
        for table in (
            term.predicted[..., klass],
            term.observed[..., klass],
            term.cell_exposures,
            term.counts,
            solid_cells(term),
        )
    )
    texts = [
        [
            f"{cell_name(across, up, i, j)}<br>{means_text(model, predicted[i, j], observed[i, j])}"
            f"<br>{rows_text(int(rows[i, j]))}"
            for j in across.order
        ]
        for i in up.order
    ]
    thin = (sizes > 0) & ~solid
    shared = {"type": "heatmap", "coloraxis": "coloraxis", "hoverongaps": False, "text": texts}
    traces = [
        {
            "name": name + suffix,
            "z": _values(means, cells, across, up),
            "opacity": opacity,
            "hovertemplate": "%{text}<extra></extra>",
            "xaxis": f"x{on}",
            "yaxis": f"y{on}",
            **shared,
        }
        for name, means, on in zip(PANELS.values(), (predicted, observed), ("", "2"), strict=True)
        for cells, opacity, suffix in ((solid, 1, ""), (thin, FADED, ", on few rows"))
        if cells.any()
    ]
    seen = np.quantile(observed[solid], [_WILDEST, 1 - _WILDEST], method="nearest")
    ends = float(min(predicted[solid].min(), seen[0])), float(max(predicted[solid].max(), seen[1]))
    average = float(np.average(observed, weights=sizes))
    table = pair_table(model, term, klass, whole_model=True)
    return figure(
        traces,
        table.iloc[:, [0, 1, *range(3, table.shape[1])]],  # by position, as names can repeat
        pair_title(model, term),
        f"Training rows, with all their features: {average_key(model, average)}"
        + f". Faded cells have under {THIN_ROWS} rows" * bool(thin.any()),
        coloraxis=outcome_colours(model, outcome_title(model, klass), ends, average),
        annotations=list(map(panel_name, PANELS.values(), ("", "2"))),
        margin=ROOMY_MARGIN | {"t": ROOMY_MARGIN["t"] + 8, "r": 108},
        **_panels(across, up),
    )


def _values(means: Floats, cells: Flags, across: Side, up: Side) -> list[list[float | None]]:
    return [
        [float(means[i, j]) if min(i, j) > GAP and cells[i, j] else None for j in across.order]
        for i in up.order
    ]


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
