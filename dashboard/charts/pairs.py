"""A pair's table, as a heatmap or as slices through it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.colors import hex_to_rgb

from dashboard.charts import edits
from dashboard.charts.marks import RowMark, pointer
from dashboard.charts.theme import (
    FADED,
    LEGEND,
    LOWERS,
    QUIET,
    RAISES,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    plain,
    rows_text,
    zero_line,
)
from dashboard.wording import moved_thing, score_name, signed
from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain import pair_scores, pair_table
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    UNSEEN,
    Feature,
    Model,
    Term,
    axis_labels,
    bins_by_position,
    value_texts,
)

_GAP = -1  # a blank line that sets the missing values apart
_SLICE_COLOURS = ("#a8c512", "#2fb36d", "#1596a8", "#5468d4", "#a04fc9")
_MOST_NUMBER_TICKS = 10


def _tint(colour: str, strength: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), strength)


# Zero is all but transparent, which suits a light or a dark page. The steep middle keeps modest
# effects visible beside one large cell.
_DIVERGING = [
    [0, LOWERS],
    [0.3, _tint(LOWERS, 0.58)],
    [0.4999, _tint(LOWERS, 0.04)],
    [0.5001, _tint(RAISES, 0.04)],
    [0.7, _tint(RAISES, 0.58)],
    [1, RAISES],
]


@dataclass(frozen=True)
class _Side:
    """A _Side is one feature of a pair: its positions in drawing order, and their labels."""

    side: int
    name: str
    has_levels: bool
    is_ordered: bool
    order: list[int]
    labels: list[str]
    ticks: list[str]

    def axis(self) -> dict[str, Any]:
        values = [place for place, position in enumerate(self.order) if position > MISSING]
        if not self.has_levels and len(values) > _MOST_NUMBER_TICKS:
            # The last value's label would touch that of the missing values beside it.
            spread = np.linspace(0, len(values) - 1, _MOST_NUMBER_TICKS, MISSING not in self.order)
            values = [values[at] for at in spread.round().astype(int)]
        places = values + [
            place for place, position in enumerate(self.order) if position == MISSING
        ]
        texts = [plain(self.ticks[self.order[place]], 26) for place in places]
        ends = [-0.5, len(self.order) - 0.5]
        return axis(
            plain(self.name, 50),
            tickvals=places,
            ticktext=texts,
            range=ends,
            showgrid=False,
            ticklabelstandoff=4,
        )


def _first_values(feature: Feature, positions: Ints, labels: list[str]) -> list[str]:
    """Label each range by its first value, which is enough on an axis. Hover gives both ends."""
    first_bins = [bins[0] - 1 for bins in bins_by_position(positions)[1:]]
    ticks = [labels[MISSING], *value_texts(feature, feature.lowest[first_bins])]
    ticks[-1] += "+" * (" to " in labels[-1])
    return ticks


def _sides(
    model: Model, term: Term, klass: int, with_mains: bool, swap: bool
) -> tuple[_Side, _Side, Floats, Ints]:
    """Return the horizontal side, the vertical side, the scores and the row counts.

    The scores and counts are indexed as [vertical, horizontal].
    """
    sides = []
    for side, (position, positions) in enumerate(zip(term.features, term.axes, strict=True)):
        feature, rows = model.features[position], term.counts.sum(axis=1 - side)
        order = [at for at in range(1, len(rows)) if rows[at]]
        if rows[MISSING]:
            order += [_GAP] * (len(order) > 8) + [MISSING]
        labels = axis_labels(feature, positions)
        ticks = labels if feature.has_levels else _first_values(feature, positions, labels)
        is_ordered = feature.kind != "nominal"
        sides.append(
            _Side(side, feature.name, feature.has_levels, is_ordered, order, labels, ticks)
        )
    scores = pair_scores(model, term, klass, with_mains)
    # Level names read best on the left, and a long axis across.
    if (
        (not sides[0].has_levels, len(sides[0].order))
        >= (not sides[1].has_levels, len(sides[1].order))
    ) != swap:
        return sides[0], sides[1], scores.T, term.counts.T
    return sides[1], sides[0], scores, term.counts


def _cell_text(across: _Side, up: _Side, i: int, j: int, score: float, rows: int) -> str:
    where = (
        f"{plain(across.name, 40)}: {plain(across.labels[j])}<br>"
        f"{plain(up.name, 40)}: {plain(up.labels[i])}"
    )
    return f"<b>{where}</b><br>Effect {signed(score, 5)}<br>{rows_text(rows)}"


def _scope(with_mains: bool) -> str:
    return (
        "The pair with both features' own effects"
        if with_mains
        else "Beyond each feature's own effect, the pair"
    )


def heatmap_figure(
    model: Model,
    term: Term,
    klass: int = 0,
    with_mains: bool = False,
    swap: bool = False,
    row: RowMark | None = None,
    chosen: tuple[Flags | None, ...] | None = None,
) -> Figure:
    """Draw a pair's table as a heatmap. `chosen` is given while editing, as in a `Preview`."""
    across, up, scores, rows = _sides(model, term, klass, with_mains, swap)
    values = [
        [float(scores[i, j]) if min(i, j) > _GAP and rows[i, j] else None for j in across.order]
        for i in up.order
    ]
    names = [[plain(side.labels[position]) for position in side.order] for side in (across, up)]
    details = [
        [[names[0][x], names[1][y], int(rows[i, j])] for x, j in enumerate(across.order)]
        for y, i in enumerate(up.order)
    ]
    limit = float(np.abs(scores[rows > 0]).max()) or 1.0
    heatmap = {
        "type": "heatmap",
        "name": "Effect",
        "z": values,
        "customdata": details,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": _DIVERGING,
        "hoverongaps": False,
        "hovertemplate": (
            f"<b>{plain(across.name, 40)}: %{{customdata[0]}}<br>"
            f"{plain(up.name, 40)}: %{{customdata[1]}}</b>"
            "<br>Effect %{z:+,.5~r}<br>%{customdata[2]:,} training rows<extra></extra>"
        ),
        "colorbar": {
            "title": {
                "text": f"Effect on {plain(score_name(model, klass), 40)}",
                "side": "right",
                "font": {"size": 12.5},
            },
            "thickness": 12,
            "outlinewidth": 0,
        },
    }
    empty = [
        (x, y, i, j)
        for y, i in enumerate(up.order)
        for x, j in enumerate(across.order)
        if min(i, j) > _GAP and not rows[i, j]
    ]
    marks = {
        "type": "scatter",
        "mode": "markers",
        "name": "No training rows",
        "x": [cell[0] for cell in empty],
        "y": [cell[1] for cell in empty],
        "marker": {
            "symbol": "x-thin",
            "size": 4 if rows.size < 1500 else 2.5,
            "opacity": 0.5,
            "line": {"color": QUIET, "width": 1},
        },
        **hover([_cell_text(across, up, i, j, scores[i, j], 0) for _, _, i, j in empty]),
    }
    traces = [heatmap, *[marks] * bool(empty), *_edited_cells(term, klass, across, up)]
    editing = (
        {}
        if chosen is None
        else edits.picking("any") | {"shapes": _chosen(term, across, up, chosen)}
    )
    return figure(
        traces if chosen is None else [*traces, _pickable_cells(across, up)],
        pair_table(model, term, klass, with_mains),
        " & ".join(model.features[position].name for position in term.features),
        f"{_scope(with_mains)} {direction_key(moved_thing(model, klass))}",
        min(640, 300 + 40 * len(up.order)),
        xaxis=across.axis(),
        yaxis=up.axis(),
        showlegend=len(traces) > 1,
        hoverdistance=3,
        annotations=_row_pointer(model, term, across, up, row) if row else [],
        **editing,
    )


def _cells(across: _Side, up: _Side) -> tuple[Ints, Ints, tuple[Ints, Ints]]:
    """Return each drawn cell's place across and up, and its position on the term's two axes."""
    y, x = np.nonzero(np.outer(np.array(up.order) > _GAP, np.array(across.order) > _GAP))
    positions = np.array(across.order)[x], np.array(up.order)[y]
    return x, y, (positions[across.side], positions[up.side])


def _edited_cells(term: Term, klass: int, across: _Side, up: _Side) -> list[dict[str, Any]]:
    x, y, cells = _cells(across, up)
    if term.edited is None or not (is_edited := term.edited[..., klass][cells]).any():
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


def _pickable_cells(across: _Side, up: _Side) -> dict[str, Any]:
    """Put an invisible point on each cell, because a heatmap's own cells cannot be picked."""
    x, y, cells = _cells(across, up)
    unseen = {"marker": {"opacity": 0}, "hoverinfo": "skip", "showlegend": False}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        **unseen,
        **edits.pickable(*cells),
    }


def _chosen(term: Term, across: _Side, up: _Side, chosen: tuple[Flags | None, ...]) -> list[Any]:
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


def _row_pointer(model: Model, term: Term, across: _Side, up: _Side, row: RowMark) -> list[Any]:
    own = {
        model.features[position].name: int(positions[row.bins[position]])
        for position, positions in zip(term.features, term.axes, strict=True)
        if row.bins[position] != UNSEEN
    }
    if not all(own.get(side.name) in side.order for side in (across, up)):
        return []
    x, y = (side.order.index(own[side.name]) for side in (across, up))
    return [
        pointer(
            row.label,
            x,
            y,
            50 if 2 * x < len(across.order) else -50,
            30 if 2 * y < len(up.order) else -30,
        )
    ]


def slices_figure(
    model: Model, term: Term, klass: int = 0, with_mains: bool = False, swap: bool = False
) -> Figure:
    """Draw a line for each of a few values of the vertical feature.

    The values are spread over its rows if it is ordered, and are otherwise its commonest.
    """
    across, up, scores, rows = _sides(model, term, klass, with_mains, swap)
    present, sizes = [i for i in up.order if i > MISSING], rows.sum(axis=1)
    chosen = present
    if len(present) > len(_SLICE_COLOURS) and up.is_ordered:
        shares = sizes[present].cumsum() / sizes[present].sum()
        chosen = sorted(
            {
                present[at]
                for at in np.searchsorted(shares, np.linspace(0.03, 0.97, len(_SLICE_COLOURS)))
            }
        )
    elif len(present) > len(_SLICE_COLOURS):
        chosen = sorted(sorted(present, key=lambda i: -sizes[i])[: len(_SLICE_COLOURS)])
    shades = np.linspace(0, len(_SLICE_COLOURS) - 1, len(chosen)).round().astype(int)
    colours = {i: _SLICE_COLOURS[shade] for i, shade in zip(chosen, shades, strict=True)}
    if MISSING in up.order:
        colours[MISSING] = QUIET
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": plain(up.labels[i], 28),
            "y": [None if j == _GAP else float(scores[i, j]) for j in across.order],
            "line": {"color": colour, "shape": "hvh", "dash": "dot" if i == MISSING else "solid"},
            "marker": {
                "size": 7,
                "opacity": [1 if rows[i, j] >= THIN_ROWS else FADED for j in across.order],
                "symbol": ["circle" if rows[i, j] else "x" for j in across.order],
            },
            **hover(
                [_cell_text(across, up, i, j, scores[i, j], int(rows[i, j])) for j in across.order]
            ),
        }
        for i, colour in colours.items()
    ]
    shown = "" if len(chosen) == len(present) else f"{len(chosen)} of {len(present)} slices. "
    return figure(
        traces,
        pair_table(model, term, klass, with_mains),
        " & ".join(model.features[position].name for position in term.features),
        f"{_scope(with_mains)}{'' if with_mains else ' alone'}. "
        f"{shown}Faded dots have under {THIN_ROWS} rows, and crosses none",
        520,
        xaxis=across.axis(),
        yaxis=axis(f"Effect on {plain(score_name(model, klass), 44)}"),
        shapes=[zero_line("y")],
        showlegend=True,
        legend=LEGEND
        | {"title": {"text": plain(up.name, 40), "side": "top", "font": {"size": 12.5}}},
    )
