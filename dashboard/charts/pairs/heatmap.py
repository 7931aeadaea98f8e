"""A pair's own table, as a heatmap."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dashboard.charts import edits
from dashboard.charts.effect_axis import ratio_ticks
from dashboard.charts.marks import RowMark, pointer
from dashboard.charts.packing import cells
from dashboard.charts.pairs.colours import colour_bar, diverging
from dashboard.charts.pairs.sides import (
    GAP,
    Side,
    cell_name,
    in_order,
    pair_title,
    scope_text,
    sides_of,
)
from dashboard.charts.sharing import shared
from dashboard.charts.theme import (
    QUIET,
    ROOMY_MARGIN,
    Figure,
    direction_key,
    figure,
    plain,
)
from dashboard.charts.ticks import as_ratio
from dashboard.wording import moved_thing, score_name
from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain import pair_scores, pair_table, solid_cells
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    UNSEEN,
    Model,
    Term,
    event_name,
    outcome_name,
)
from ebm_engine.text import number_text


class _Frame(NamedTuple):
    """A _Frame is what a heatmap has whatever the scores. Its tables are in drawing order."""

    has_rows: Flags
    is_empty: Flags
    sets_scale: Flags
    hover: str
    details: list[list[list[Any]]]
    marks: dict[str, Any]


def heatmap_figure(
    model: Model,
    term: Term,
    klass: int = 0,
    with_mains: bool = False,
    swap: bool = False,
    row: RowMark | None = None,
    chosen: tuple[Flags | None, ...] | None = None,
    for_reading: bool = False,
) -> Figure:
    """Draw a pair's table as a heatmap. `chosen` is given while editing, as in a `Preview`.

    `for_reading` keeps thin cells from setting the colours, and words the scale as a ratio.
    """
    across, up = sides_of(model, term, swap)
    frame = _frame(term, across, up, for_reading)
    scores = in_order(pair_scores(model, term, klass, with_mains), across, up)
    values, sizes = np.where(frame.has_rows, scores, np.nan), np.abs(scores)
    limit = float(sizes[frame.sets_scale].max(initial=0)) or 1.0
    heatmap = {
        "type": "heatmap",
        "name": "Effect",
        "z": cells(values),
        "customdata": frame.details,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": diverging(),
        "hoverongaps": False,
        "hovertemplate": frame.hover,
    }
    if ratio_name := model.loss.link.ratio_name if for_reading else None:
        _word_as_ratios(heatmap, values, ratio_name, _multiplied(model, klass))
    else:
        heatmap["colorbar"] = colour_bar(f"Effect on {plain(score_name(model, klass), 40)}")
    is_cut = (sizes[frame.has_rows] > limit).any()
    marks = frame.marks | {"customdata": cells(scores[frame.is_empty])}
    traces = [heatmap, *[marks] * bool(marks["x"]), *_edited_cells(term, klass, across, up)]
    editing = (
        {}
        if chosen is None
        else edits.picking("any") | {"shapes": _chosen(term, across, up, chosen)}
    )
    return figure(
        traces if chosen is None else [*traces, _pickable_cells(across, up)],
        lambda: _with_ratios(pair_table(model, term, klass, with_mains), ratio_name),
        pair_title(model, term),
        f"{scope_text(with_mains)} {_key(model, klass)}"
        + f". Cells of under {THIN_ROWS} rows do not set the colours" * bool(is_cut),
        min(640, 300 + 40 * len(up.order)),
        xaxis=across.axis(),
        yaxis=up.axis(),
        showlegend=len(traces) > 1,
        hoverdistance=3,
        margin=ROOMY_MARGIN | {"r": 108},
        annotations=_row_pointer(term, across, up, row) if row else [],
        **editing,
    )


@shared
def _frame(term: Term, across: Side, up: Side, for_reading: bool) -> _Frame:
    rows = in_order(term.counts, across, up)
    is_empty = in_order(term.counts == 0, across, up, False)
    names = [[plain(side.labels[position]) for position in side.order] for side in (across, up)]
    details = [
        [[name, line_name, size] for name, size in zip(names[0], line, strict=True)]
        for line_name, line in zip(names[1], rows.tolist(), strict=True)
    ]
    hover = (
        f"<b>{plain(across.name, 40)}: %{{customdata[0]}}<br>"
        f"{plain(up.name, 40)}: %{{customdata[1]}}</b>"
        "<br>Effect %{z:+,.5~r}<br>%{customdata[2]:,} training rows<extra></extra>"
    )
    sets_scale = in_order(solid_cells(term), across, up, False) if for_reading else rows > 0
    marks = _empty_marks(term, across, up, is_empty)
    return _Frame(rows > 0, is_empty, sets_scale, hover, details, marks)


def _empty_marks(term: Term, across: Side, up: Side, is_empty: Flags) -> dict[str, Any]:
    """Cross out the cells without rows. The trace still needs their scores, as `customdata`."""
    y, x = (places.tolist() for places in np.nonzero(is_empty))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "No training rows",
        "x": x,
        "y": y,
        "marker": {
            "symbol": "x-thin",
            "size": 4 if term.counts.size < 1500 else 2.5,
            "opacity": 0.5,
            "line": {"color": QUIET, "width": 1},
        },
        "hovertext": [
            cell_name(across, up, up.order[i], across.order[j]) for i, j in zip(y, x, strict=True)
        ],
        "hovertemplate": (
            "%{hovertext}<br>Effect %{customdata:+,.5~r}<br>0 training rows<extra></extra>"
        ),
    }


def _with_ratios(table: pd.DataFrame, ratio_name: str | None) -> pd.DataFrame:
    if ratio_name:
        ratios = as_ratio(table.iloc[:, 2].to_numpy())
        table.insert(3, ratio_name.lower().replace(" ", "_"), ratios, allow_duplicates=True)
    return table


@shared
def _key(model: Model, klass: int) -> str:
    return direction_key(moved_thing(model, klass))


@shared
def _multiplied(model: Model, klass: int) -> str:
    outcome = outcome_name(model, klass)
    if model.is_survival:
        return f"the hazard of {event_name(model)}"
    return outcome if model.classes is None else f"the odds of {outcome}"


def _word_as_ratios(heatmap: dict[str, Any], values: Floats, ratio_name: str, subject: str) -> None:
    """Label the colours and the cells with what a score multiplies by. The colours stay."""
    most = float(as_ratio(heatmap["zmax"]))
    heatmap["colorbar"] = _ratio_bar(subject, *ratio_ticks(1 / most, most))
    heatmap["text"] = cells(as_ratio(values))
    heatmap["hovertemplate"] = heatmap["hovertemplate"].replace(
        "<br>Effect", f"<br>{ratio_name} ×%{{text:,.3~r}}<br>Effect"
    )


@shared
def _ratio_bar(subject: str, *ticks: float) -> dict[str, Any]:
    return colour_bar(
        f"Multiplies {plain(subject, 44)} by",
        tickvals=np.log(ticks).tolist(),
        ticktext=[f"×{number_text(tick)}" for tick in ticks],
    )


def _cells(across: Side, up: Side) -> tuple[Ints, Ints, tuple[Ints, Ints]]:
    """Return each drawn cell's place across and up, and its position on the term's two axes."""
    y, x = np.nonzero(np.outer(np.array(up.order) > GAP, np.array(across.order) > GAP))
    positions = np.array(across.order)[x], np.array(up.order)[y]
    return x, y, (positions[across.side], positions[up.side])


def _edited_cells(term: Term, klass: int, across: Side, up: Side) -> list[dict[str, Any]]:
    if term.edited is None:
        return []
    x, y, found = _cells(across, up)
    if not (is_edited := term.edited[..., klass][found]).any():
        return []
    marker = {"color": edits.EDITED_COLOUR, "size": 5 if len(x) < 1500 else 3, "symbol": "diamond"}
    places = {"x": x[is_edited].tolist(), "y": y[is_edited].tolist()}
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "name": edits.EDITED_NAME,
            "hoverinfo": "skip",
            "marker": marker,
            **places,
        }
    ]


def _pickable_cells(across: Side, up: Side) -> dict[str, Any]:
    """Put an invisible point on each cell, because a heatmap's own cells cannot be picked."""
    x, y, found = _cells(across, up)
    unseen = {"marker": {"opacity": 0}, "hoverinfo": "skip", "showlegend": False}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        **unseen,
        **edits.pickable(*found),
    }


def _chosen(term: Term, across: Side, up: Side, chosen: tuple[Flags | None, ...]) -> list[Any]:
    if all(bins is None for bins in chosen):
        return []
    along_x, along_y = (
        (
            edits.runs(
                np.isin(
                    one.order,
                    term.axes[one.side][... if chosen[one.side] is None else chosen[one.side]],
                )
            )
            - 0.5
        ).tolist()
        for one in (across, up)
    )
    return [
        edits.chosen_box(x0=x0, x1=x1, y0=y0, y1=y1) for x0, x1 in along_x for y0, y1 in along_y
    ]


def _row_pointer(term: Term, across: Side, up: Side, row: RowMark) -> list[Any]:
    own = [
        None if row.bins[position] == UNSEEN else int(positions[row.bins[position]])
        for position, positions in zip(term.features, term.axes, strict=True)
    ]
    if not all(own[side.side] in side.order for side in (across, up)):
        return []
    x, y = (side.order.index(own[side.side] or MISSING) for side in (across, up))
    return [
        pointer(
            row.label,
            x,
            y,
            50 if 2 * x < len(across.order) else -50,
            30 if 2 * y < len(up.order) else -30,
        )
    ]
