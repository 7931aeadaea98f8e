"""The traces of a numeric feature's shape: its curve, its histogram and its missing marker."""

from typing import Any

import numpy as np

from dashboard.charts import edits
from dashboard.charts.effects import BAND_NAME, EffectScale
from dashboard.charts.sharing import shared
from dashboard.charts.theme import (
    BAND,
    FADED,
    LINE,
    QUIET,
    SOFT,
    hover,
    plain,
    rows_text,
    sign_colour,
)
from dashboard.charts.value_axis import ValueAxis
from ebm_engine.arrays import Flags, Ints
from ebm_engine.model import MISSING, THIN_ROWS, Model, Term, shown_labels

_HEAP_SHARE = 0.02
_LINE = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
Trace = dict[str, Any]


def steps(edges: Any, heights: Any) -> dict[str, list[Any]]:
    return {"x": np.repeat(edges, 2)[1:-1].tolist(), "y": np.repeat(heights, 2).tolist()}


def before_edits(scale: EffectScale, along: ValueAxis) -> list[Trace]:
    if (before := scale.view.before) is None or np.array_equal(before.scores, scale.term.scores):
        return []
    missing, *scores = scale.place(before.scores[:, scale.klass])
    common = {**_LINE, "name": edits.BEFORE_NAME}
    line = {"line": {"color": QUIET, "width": 2}, **steps(along.edges, scores)}
    marker = {"mode": "markers", "marker": {"color": QUIET, "size": 11, "symbol": "square-open"}}
    place = {"x": [0], "y": [missing], "xaxis": "x2", "showlegend": False}
    return [common | line, *[common | marker | place] * bool(before.counts[MISSING])]


def curve(scale: EffectScale, along: ValueAxis) -> list[Trace]:
    values, edges = scale.bins[scale.bins > MISSING], along.edges
    scores, rows = np.array(scale.place(scale.effects.score[1:])), scale.term.counts[1:]
    traces = [_band(scale, values, edges)] if scale.has_interval else []
    solid, is_seen, heaps = _support(scale.model, scale.term, along)
    whole = {**_LINE, **steps(edges, scores), "line": {"color": LINE, "width": 2.5}}
    if len(solid) < len(rows):
        name = f"Effect, on under {THIN_ROWS} rows"
        traces.append({**whole, "name": name, "opacity": FADED, "showlegend": is_seen})
    if len(solid):
        traces.append(
            {**whole, "name": "Effect", **steps(edges[solid[0] : solid[-1] + 2], scores[solid])}
        )
    traces += _edited(scale.is_edited[1:], edges, scores)
    if heaps.any():
        dots = {"x": along.centres[heaps].tolist(), "y": scores[heaps].tolist()}
        dots |= {"mode": "markers", "marker": {"color": LINE, "size": 8}}
        traces.append({**_LINE, "name": "Many rows on one value", **dots})
    return [*traces, *_reference_ring(scale, along), _hover_targets(scale, values, along, scores)]


@shared
def _support(model: Model, term: Term, along: ValueAxis) -> tuple[Ints, bool, Flags]:
    """Give the value bins that are not thin, whether any other is in view, and those of heaps."""
    feature, rows = model.features[term.features[0]], term.counts[1:]
    # A bin leans on its neighbours, so it is thin only where few rows lie beyond it.
    is_solid = np.minimum(rows.cumsum(), rows[::-1].cumsum()[::-1]) >= THIN_ROWS
    heaps = (feature.lowest == feature.highest) & (
        rows >= max(_HEAP_SHARE * rows.sum(), THIN_ROWS, 3 * np.median(rows))
    )
    return np.flatnonzero(is_solid), bool((along.is_in_window & ~is_solid).any()), heaps


def _band(scale: EffectScale, values: Ints, edges: Any) -> Trace:
    lower, upper = (steps(edges, side) for side in scale.band(values))
    outline = {part: upper[part] + lower[part][::-1] for part in "xy"}
    fill = {"fill": "toself", "fillcolor": BAND, "line": {"width": 0}}
    return {**_LINE, **outline, "name": plain(BAND_NAME), **fill}


def _edited(is_edited: Flags, edges: Any, scores: Any) -> list[Trace]:
    if not is_edited.any():
        return []
    parts = [
        steps(edges[start : end + 1], scores[start:end]) for start, end in edits.runs(is_edited)
    ]
    joined = {way: [place for part in parts for place in (*part[way], None)] for way in "xy"}
    line = {"color": edits.EDITED_COLOUR, "width": 3}
    return [{**_LINE, "name": edits.EDITED_NAME, "line": line, **joined}]


def _reference_ring(scale: EffectScale, along: ValueAxis) -> list[Trace]:
    if (found := scale.reference_bin) is None:
        return []
    place = (
        {"x": [0], "xaxis": "x2"} if found == MISSING else {"x": [along.centres[found - 1].item()]}
    )
    ring = {"color": QUIET, "size": 16, "symbol": "circle-open", "line": {"width": 2.5}}
    dot = {"mode": "markers", "marker": ring, "y": scale.place([0]), "cliponaxis": False}
    return [{**_LINE, "name": "Reference", **dot, **place}]


def _hover_targets(scale: EffectScale, values: Ints, along: ValueAxis, scores: Any) -> Trace:
    # Hover snaps to the nearest point, so a wide bin gets one just inside each of its sides too.
    edges, span = along.edges, np.ptp(along.window)
    widths = np.diff(edges)
    wide = np.flatnonzero(widths > span / 80)
    bins, inset = np.concatenate([np.arange(len(values)), wide, wide]), span / 2000
    places = np.concatenate([along.centres, edges[wide] + inset, edges[wide + 1] - inset])
    texts = scale.hover_texts(values)
    return {
        "type": "scatter",
        # Hundreds of markers are slow to draw, and only selecting needs them.
        **(
            {"mode": "markers", "marker": {"opacity": 0}} if scale.view.before else {"mode": "none"}
        ),
        "name": "Bins",
        "showlegend": False,
        "x": places.tolist(),
        "y": scores[bins].tolist(),
        **hover([texts[found] for found in bins.tolist()]),
        **(edits.pickable(bins + 1) if scale.view.before else {}),
    }


@shared
def histogram(model: Model, term: Term, along: ValueAxis) -> Trace:
    feature, starts = model.features[term.features[0]], along.bar_starts()
    rows = np.add.reduceat(term.counts[1:], starts)
    sides = along.edges[np.append(starts, -1)]
    bar_of_bin = np.searchsorted(starts, np.arange(feature.n_bins), side="left")
    labels, widths = shown_labels(model, feature, bar_of_bin)[1:], np.diff(sides)
    one_value_each = len(starts) == len(along.centres) and (feature.lowest == feature.highest).all()
    heights = rows if one_value_each else rows * np.median(widths) / widths  # area shows the count
    texts = [
        f"<b>{plain(model.title(feature.name), 60)}: {plain(label)}</b><br>{rows_text(int(size))}"
        for label, size in zip(labels, rows, strict=True)
    ]
    return {
        "type": "bar",
        "name": "Rows",
        "yaxis": "y2",
        "marker": {"color": SOFT},
        "showlegend": False,
        "x": ((sides[:-1] + sides[1:]) / 2).tolist(),
        "y": heights.tolist(),
        "width": (widths - 0.06 * np.minimum(widths, np.ptp(along.window) / 4)).tolist(),
        "customdata": rows.tolist(),
        **hover(texts),
    }


def missing_marker(scale: EffectScale) -> list[Trace]:
    missing, score = np.array([MISSING]), scale.effects.score[MISSING]
    rows, colour = int(scale.term.counts[MISSING]), sign_colour(score)
    if scale.is_edited[MISSING]:
        colour = edits.EDITED_COLOUR
    marker = {
        "type": "scatter",
        "mode": "markers",
        "name": "Missing",
        "y": scale.place([score]),
        "marker": {"color": colour, "size": 11, "symbol": "square"},
        "error_y": {**scale.error_bars(missing), "color": colour},
        "opacity": FADED + 0.15 if rows < THIN_ROWS else 1,
        **hover(scale.hover_texts(missing)),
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
