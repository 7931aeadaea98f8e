"""A numeric feature's shape: a step curve, its band, a histogram below, and the missing marker."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts import edits
from dashboard.charts.effects import BAND_NAME, EffectScale, ShapeView
from dashboard.charts.levels import levels_figure
from dashboard.charts.marks import WARNING, bin_marks, pointer
from dashboard.charts.theme import (
    BAND,
    FADED,
    LINE,
    LOWERS,
    MARGIN,
    OBSERVED,
    QUIET,
    RAISES,
    SOFT,
    Figure,
    axis,
    figure,
    hover,
    plain,
    rows_text,
    sign_colour,
    zero_line,
)
from dashboard.charts.value_axis import LINEAR, ValueAxis, value_axis
from dashboard.wording import moved_thing
from ebm_engine.explain import shape_table
from ebm_engine.model import MISSING, THIN_ROWS, Feature, Model, Term, axis_labels

_HEAP_SHARE, _KEYS_IN_A_LINE = 0.02, 4
Trace = dict[str, Any]


def shape_figure(model: Model, term: Term, klass: int = 0, view: ShapeView | None = None) -> Figure:
    scale = EffectScale(model, klass, view or ShapeView())
    feature, table = model.features[term.features[0]], shape_table(model, term, klass)
    marks = [
        mark
        for mark in bin_marks(model, term.features[0], scale.view.row)
        if mark[0] in table.index
    ]
    if feature.has_levels or not term.counts[1:].any():
        return levels_figure(
            feature, table[(table["rows"] > 0) | table.get("edited", False)], scale, marks
        )
    values = table.loc[1:]
    along = value_axis(feature, term.counts[1:], scale.view.axis)
    bars, *observed = _histogram(feature, term, along, scale)
    traces = [*_before(term, along, scale), *_curve(feature, values, along, scale), bars, *observed]
    has_missing = MISSING in table.index
    right = 1 - 0.11 * has_missing - 0.07 * (has_missing and scale.view.observed)
    margin = np.ptp(along.edges) / 100
    title = plain(feature.name, 80) + ("" if along.kind == LINEAR else f" ({along.kind} scale)")
    ends = [along.edges[0] - margin, along.edges[-1] + margin]
    layout = {
        "xaxis": axis(title, domain=[0, right], anchor="y2", range=ends, **along.layout),
        "yaxis": scale.axis(table, domain=[0.19, 1]),
        "yaxis2": axis(
            "Rows" if np.allclose(bars["y"], bars["customdata"]) else "Density",
            domain=[0, 0.16],
            autorange="reversed",
            showticklabels=False,
            showgrid=False,
            fixedrange=True,
        ),
    }
    if scale.view.observed:
        title_in_colour = {"text": scale.observed_name, "font": {"color": OBSERVED, "size": 12.5}}
        layout["yaxis3"] = scale.observed_axis(overlaying="y", side="right", showgrid=False) | {
            "title": title_in_colour
        }
    if has_missing:
        traces += _missing_marker(feature, table.loc[[MISSING]], scale)
        label = f"missing<br>{int(term.counts[MISSING]):,} rows"
        layout["xaxis2"] = axis(
            domain=[0.92, 1],
            anchor="y2",
            range=[-1, 1],
            tickvals=[0],
            ticktext=[label],
            fixedrange=True,
        )
    subtitle = (
        f'Above the dashed line <span style="color:{RAISES}">raises</span> '
        f"{plain(moved_thing(model, klass), 60)}, and below it <span "
        f'style="color:{LOWERS}">lowers</span> it'
    )
    if sum(trace.get("showlegend", True) for trace in traces) > _KEYS_IN_A_LINE:
        layout["margin"] = MARGIN | {"t": MARGIN["t"] + 20}
    baseline = zero_line("y", scale.place([0])[0])
    return figure(
        traces,
        table,
        feature.name,
        subtitle,
        520,
        shapes=[baseline, *_chosen(along, scale.view, has_missing)],
        annotations=[
            _pointer(found, label, term.scores[found, klass], along, scale)
            for found, label in marks
        ],
        showlegend=True,
        hovermode="x",
        hoverdistance=-1,
        **layout,
        **(edits.picking("h") if scale.view.before else {}),
    )


def _pointer(found: int, label: str, score: float, along: ValueAxis, scale: EffectScale) -> Trace:
    """Return the annotation that points at a bin.

    The label leans towards the chart's middle. A row's goes further out than a finding's.
    """
    y, up = (
        scale.pointed_at(score),
        (26 if label.startswith(WARNING) else 56) * (-1 if score > 0 else 1),
    )
    if found == MISSING:
        return pointer(label, 0, y, -90, up, xref="x2")
    x = float(along.centres[found - 1])
    return pointer(label, x, y, -90 if x > along.edges[[0, -1]].mean() else 90, up)


def steps(edges: Any, heights: Any) -> dict[str, list[Any]]:
    return {"x": np.repeat(edges, 2)[1:-1].tolist(), "y": np.repeat(heights, 2).tolist()}


def _before(term: Term, along: ValueAxis, scale: EffectScale) -> list[Trace]:
    if (before := scale.view.before) is None or np.array_equal(before.scores, term.scores):
        return []
    missing, *scores = scale.place(before.scores[:, scale.klass])
    common = {"type": "scatter", "name": edits.BEFORE_NAME, "hoverinfo": "skip"}
    line = {"mode": "lines", "line": {"color": QUIET, "width": 2}, **steps(along.edges, scores)}
    marker = {"mode": "markers", "marker": {"color": QUIET, "size": 11, "symbol": "square-open"}}
    place = {"x": [0], "y": [missing], "xaxis": "x2", "showlegend": False}
    return [common | line, *[common | marker | place] * bool(before.counts[MISSING])]


def _chosen(along: ValueAxis, view: ShapeView, has_missing: bool) -> list[Trace]:
    if view.chosen is None:
        return []
    boxes = [
        edits.chosen_box(x0=x0, x1=x1)
        for x0, x1 in along.edges[edits.runs(view.chosen[1:])].tolist()
    ]
    return boxes + [edits.chosen_box(xref="x2", x0=-1, x1=1)] * bool(
        view.chosen[MISSING] and has_missing
    )


def _edited(values: pd.DataFrame, edges: Any, scores: Any) -> list[Trace]:
    if "edited" not in values or not values["edited"].any():
        return []
    parts = [
        steps(edges[start : end + 1], scores[start:end])
        for start, end in edits.runs(values["edited"].to_numpy())
    ]
    joined = {way: [place for part in parts for place in (*part[way], None)] for way in "xy"}
    line = {"color": edits.EDITED_COLOUR, "width": 3}
    return [
        {
            "type": "scatter",
            "mode": "lines",
            "hoverinfo": "skip",
            "name": edits.EDITED_NAME,
            "line": line,
            **joined,
        }
    ]


def _curve(
    feature: Feature, values: pd.DataFrame, along: ValueAxis, scale: EffectScale
) -> list[Trace]:
    edges, scores, rows = (
        along.edges,
        np.array(scale.place(values["score"])),
        values["rows"].to_numpy(),
    )
    line: Trace = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    upper, lower = (steps(edges, scale.place(values[side])) for side in ("upper", "lower"))
    outline = {part: upper[part] + lower[part][::-1] for part in "xy"}
    # A bin leans on its neighbours, so it is thin only where few rows lie beyond it.
    solid = np.flatnonzero(np.minimum(rows.cumsum(), rows[::-1].cumsum()[::-1]) >= THIN_ROWS)
    whole = {**line, **steps(edges, scores), "line": {"color": LINE, "width": 2.5}}
    traces = [
        {
            **line,
            **outline,
            "name": plain(BAND_NAME),
            "fill": "toself",
            "fillcolor": BAND,
            "line": {"width": 0},
        }
    ]
    if len(solid) < len(rows):
        traces.append({**whole, "name": f"Effect, on under {THIN_ROWS} rows", "opacity": FADED})
    if len(solid):
        traces.append(
            {**whole, "name": "Effect", **steps(edges[solid[0] : solid[-1] + 2], scores[solid])}
        )
    traces += _edited(values, edges, scores)
    heaps = (feature.lowest == feature.highest) & (
        rows >= max(_HEAP_SHARE * rows.sum(), THIN_ROWS, 3 * np.median(rows))
    )
    dots = {
        "x": along.centres[heaps].tolist(),
        "y": scores[heaps].tolist(),
        "marker": {"color": LINE, "size": 8},
    }
    if heaps.any():
        traces.append({**line, "mode": "markers", "name": "Many rows on one value", **dots})
    # Hover snaps to the nearest point, so a wide bin gets one just inside each of its sides too.
    widths = np.diff(edges)
    wide = np.flatnonzero(widths > np.ptp(edges) / 80)
    bins = np.concatenate([np.arange(len(rows)), wide, wide])
    inset = np.ptp(edges) / 2000
    places = np.concatenate([along.centres, edges[wide] + inset, edges[wide + 1] - inset])
    texts = scale.hover_texts(feature.name, values)
    targets = {
        "x": places.tolist(),
        "y": scores[bins].tolist(),
        **hover([texts[found] for found in bins]),
        **(edits.pickable(bins + 1) if scale.view.before else {}),
    }
    return [
        *traces,
        {
            "type": "scatter",
            "mode": "markers",
            "name": "Bins",
            "marker": {"opacity": 0},
            "showlegend": False,
            **targets,
        },
    ]


def _histogram(feature: Feature, term: Term, along: ValueAxis, scale: EffectScale) -> list[Trace]:
    starts = along.bar_starts()
    rows, sides = np.add.reduceat(term.counts[1:], starts), along.edges[np.append(starts, -1)]
    bar_of_bin = np.searchsorted(starts, np.arange(feature.n_bins), side="left")
    labels = [
        f"<b>{plain(feature.name, 60)}: {plain(label)}</b>"
        for label in axis_labels(feature, bar_of_bin)[1:]
    ]
    widths, centres = np.diff(sides), ((sides[:-1] + sides[1:]) / 2).tolist()
    one_value_each = len(starts) == len(along.centres) and (feature.lowest == feature.highest).all()
    heights = rows if one_value_each else rows * np.median(widths) / widths  # area shows the count
    texts = [f"{label}<br>{rows_text(int(size))}" for label, size in zip(labels, rows, strict=True)]
    bars = {
        "x": centres,
        "y": heights.tolist(),
        "width": (0.94 * widths).tolist(),
        "customdata": rows.tolist(),
    }
    traces = [
        {
            "type": "bar",
            "name": "Rows",
            "yaxis": "y2",
            "marker": {"color": SOFT},
            "showlegend": False,
            **bars,
            **hover(texts),
        }
    ]
    if scale.view.observed:
        assert term.observed is not None
        totals = np.add.reduceat(term.observed[1:, scale.klass] * term.cell_weights[1:], starts)
        means = totals / np.add.reduceat(term.cell_weights[1:], starts)
        marker = {
            "color": OBSERVED,
            "symbol": "diamond",
            "size": 7,
            "opacity": np.where(rows < THIN_ROWS, FADED, 1).tolist(),
        }
        texts = [
            f"{text}<br>{scale.observed_text(mean)}"
            for text, mean in zip(texts, means, strict=True)
        ]
        points = {"x": centres, "y": means.tolist(), "marker": marker, **hover(texts)}
        traces.append(
            {"type": "scatter", "mode": "markers", "name": "Observed", "yaxis": "y3", **points}
        )
    return traces


def _missing_marker(feature: Feature, missing: pd.DataFrame, scale: EffectScale) -> list[Trace]:
    rows, colour = int(missing["rows"].iloc[0]), sign_colour(missing["score"].iloc[0])
    if "edited" in missing and missing["edited"].any():
        colour = edits.EDITED_COLOUR
    marker = {
        "type": "scatter",
        "mode": "markers",
        "name": "Missing",
        "y": scale.place(missing["score"]),
        "marker": {"color": colour, "size": 11, "symbol": "square"},
        "error_y": {**scale.error_bars(missing), "color": colour},
        "opacity": FADED + 0.15 if rows < THIN_ROWS else 1,
        **hover(scale.hover_texts(feature.name, missing)),
        **edits.pickable([MISSING]),
    }
    bar = {
        "type": "bar",
        "name": "Missing rows",
        "yaxis": "y2",
        "y": [rows],
        "width": 0.6,
        "marker": {"color": SOFT},
        **hover([f"missing<br>{rows_text(rows)}"]),
    }
    return [{**trace, "x": [0], "xaxis": "x2", "showlegend": False} for trace in (marker, bar)]
