"""A latitude and a longitude as a map, which the training rows themselves outline."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.marks import RowMark, pointer
from dashboard.charts.pairs.colours import outcome_colours
from dashboard.charts.pairs.panels import (
    HALVES,
    PANELS,
    average_key,
    means_text,
    outcome_title,
    panel_name,
)
from dashboard.charts.pairs.words import degrees_text
from dashboard.charts.theme import MARGIN, Figure, axis, direction_key, figure, plain, rows_text
from dashboard.wording import moved_thing
from ebm_engine.arrays import Floats
from ebm_engine.explain import PlaceMap
from ebm_engine.model import MISSING, Model, change_text
from ebm_engine.text import count

_FAINTEST = 0.14  # so that a place with rows differs from the sea
_TAIL = 0.01  # of the rows, at each end, are beyond the colours


def map_figure(model: Model, found: PlaceMap, klass: int = 0, row: RowMark | None = None) -> Figure:
    """Draw what the place itself does: both features' own effects, and their pair's."""
    low, high = _ends(found, "effect")
    limit, title = max(-low, high), f"Effect on {outcome_title(model, klass)}"
    strays = f". Not shown: {count(found.strays, 'row')}" * bool(found.strays)
    return figure(
        [_cells(model, found, "effect", "Effect", "")],
        _table(found, ["effect"]),
        _title(model, found),
        f"The place itself {direction_key(moved_thing(model, klass))}, other things being "
        f"equal. Blank where there are no training rows{strays}",
        _height(found, 760),
        coloraxis=outcome_colours(model, title, (-limit, limit), None, _FAINTEST),
        annotations=_row_pointer(model, found, row) if row else [],
        **_axes(model, found, ""),
    )


def map_outcomes_figure(model: Model, found: PlaceMap, klass: int = 0) -> Figure:
    """Draw what the whole model predicts in each place, beside what was observed there."""
    ends = _ends(found, "predicted")
    first, second = _axes(model, found, ""), _axes(model, found, "2")
    first["xaxis"]["domain"], second["xaxis2"]["domain"] = HALVES
    second["xaxis2"]["matches"], second["yaxis2"]["matches"] = "x", "y"
    for one in (*first.values(), *second.values()):  # the degrees would crowd such small maps
        one |= {"showticklabels": False, "ticks": "", "title": {"text": ""}}
    del second["yaxis2"]["scaleanchor"]  # it follows the first panel's
    return figure(
        [
            _cells(model, found, column, name, on)
            for (column, name), on in zip(PANELS.items(), ("", "2"), strict=True)
        ],
        _table(found, list(PANELS)),
        "Predicted and observed, by place",
        f"Training rows, with all their features: {average_key(model, found.average)}",
        _height(found, 380),
        coloraxis=outcome_colours(
            model, outcome_title(model, klass), ends, found.average, _FAINTEST
        ),
        annotations=list(map(panel_name, PANELS.values(), ("", "2"))),
        margin=MARGIN | {"t": MARGIN["t"] + 8},
        **first,
        **second,
    )


def _title(model: Model, found: PlaceMap) -> str:
    return " & ".join(model.title(model.features[at].name) for at in found.place[:2])


def _ends(found: PlaceMap, column: str) -> tuple[float, float]:
    values, rows = found.cells[column].to_numpy(), found.cells["rows"].to_numpy()
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], weights=rows, method="inverted_cdf")
    return float(low), float(high)


def _height(found: PlaceMap, width: int) -> int:
    aspect = found.stretch * np.ptp(found.latitudes) / np.ptp(found.longitudes)
    return int(np.clip(140 + width * aspect, 340, 680))


def _cells(model: Model, found: PlaceMap, column: str, name: str, on: str) -> dict[str, Any]:
    cells, shape = found.cells, (len(found.latitudes) - 1, len(found.longitudes) - 1)
    values, texts = np.full(shape, None), np.full(shape, "", object)
    values[cells["row"], cells["column"]] = cells[column].tolist()
    texts[cells["row"], cells["column"]] = [
        f"<b>{degrees_text(found, row, across)}</b>"
        f"<br>The place itself {plain(change_text(model, effect), 40)}"
        + ("" if np.isnan(predicted) else f"<br>{means_text(model, predicted, observed)}")
        + f"<br>{rows_text(rows)}"
        for row, across, rows, effect, predicted, observed in cells[
            ["row", "column", "rows", "effect", *PANELS]
        ].itertuples(index=False)
    ]
    return {
        "type": "heatmap",
        "name": name,
        "x": found.longitudes.tolist(),
        "y": found.latitudes.tolist(),
        "z": values.tolist(),
        "text": texts.tolist(),
        "coloraxis": "coloraxis",
        "hoverongaps": False,
        "hovertemplate": "%{text}<extra></extra>",
        "xaxis": f"x{on}",
        "yaxis": f"y{on}",
    }


def _axes(model: Model, found: PlaceMap, on: str) -> dict[str, Any]:
    """North is up, and a mile is as long across as it is up."""

    def along(position: int, edges: Floats, **more: Any) -> dict[str, Any]:
        title = plain(model.title(model.features[position].name), 50)
        ends = [float(edges[0]), float(edges[-1])]
        return axis(title, range=ends, constrain="domain", ticksuffix="°", showgrid=False, **more)

    scaled = {"scaleanchor": f"x{on}", "scaleratio": found.stretch}
    return {
        f"xaxis{on}": along(found.place.longitude, found.longitudes, anchor=f"y{on}"),
        f"yaxis{on}": along(found.place.latitude, found.latitudes, anchor=f"x{on}", **scaled),
    }


def _table(found: PlaceMap, columns: list[str]) -> pd.DataFrame:
    row, column = found.cells["row"].to_numpy(), found.cells["column"].to_numpy()
    edges = {
        "south": found.latitudes[row],
        "north": found.latitudes[row + 1],
        "west": found.longitudes[column],
        "east": found.longitudes[column + 1],
    }
    return pd.concat([pd.DataFrame(edges), found.cells[["rows", *columns]]], axis=1)


def _row_pointer(model: Model, found: PlaceMap, row: RowMark) -> list[Any]:
    if any(row.bins[position] == MISSING for position in found.place[:2]):
        return []
    y, x = (
        float(model.features[position].lowest[row.bins[position] - 1])
        for position in found.place[:2]
    )
    return [pointer(row.label, x, y)]
