"""A main effect's chart. A number gets a curve, with the whole model and a histogram below it."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts import edits, shape_curve, whole_model
from dashboard.charts.effect_axis import effect_axis, effect_range, off_scale_marks
from dashboard.charts.effects import EffectScale, ShapeView
from dashboard.charts.levels import levels_figure
from dashboard.charts.marks import WARNING, bin_marks, pointer
from dashboard.charts.shape_curve import Trace
from dashboard.charts.sharing import shared
from dashboard.charts.theme import (
    LEGEND,
    LOWERS,
    RAISES,
    ROOMY_MARGIN,
    Figure,
    axis,
    figure,
    plain,
    zero_line,
)
from dashboard.charts.value_axis import ValueAxis, value_title
from dashboard.wording import moved_thing
from ebm_engine.arrays import Ints
from ebm_engine.model import MISSING, Model, Term, shown_labels
from ebm_engine.text import count

_KEYS_IN_A_LINE = 4
_ON_MISSING_AXIS: dict[str, Any] = {"xaxis": "x2", "showlegend": False}


def shape_figure(model: Model, term: Term, klass: int = 0, view: ShapeView | None = None) -> Figure:
    scale = EffectScale(model, term, klass, view or ShapeView())
    marks = bin_marks(model, term.features[0], scale.view.row)
    marks = [mark for mark in marks if mark[0] in scale.bins]
    if scale.feature.has_levels or not term.counts[1:].any():
        return levels_figure(scale, marks)
    return _curve_figure(scale, marks)


def _curve_figure(scale: EffectScale, marks: list[tuple[int, str]]) -> Figure:
    view, along, counts = scale.view, scale.along, scale.term.counts
    missing, values = scale.bins[scale.bins == MISSING], 1 + np.flatnonzero(along.is_in_window)
    has_missing, ends = bool(len(missing)), effect_range(scale, np.append(missing, values))
    bars = shape_curve.histogram(scale.model, scale.term, along)
    traces = [*shape_curve.before_edits(scale, along), *shape_curve.curve(scale, along), bars]
    traces += off_scale_marks(scale, values, along.centres[along.is_in_window], ends, "y")
    across, below = _axes(scale.model, scale.term, along, has_missing, view.whole_model)
    layout = {
        "xaxis": across,
        "yaxis": effect_axis(scale, ends, domain=[0.47 if view.whole_model else 0.19, 1]),
        "yaxis2": below,
    }
    if has_missing:
        off_scale = off_scale_marks(scale, missing, np.zeros(1), ends, "y")
        traces += [*shape_curve.missing_marker(scale), *(t | _ON_MISSING_AXIS for t in off_scale)]
        label = f"missing<br>{count(int(counts[MISSING]), 'row')}"
        layout["xaxis2"] = axis(
            domain=[0.92, 1],
            anchor="y2",
            range=[-1, 1],
            tickvals=[0],
            ticktext=[label],
            fixedrange=True,
        )
    has_long_key = sum(trace.get("showlegend", True) for trace in traces) > _KEYS_IN_A_LINE
    layout["margin"] = ROOMY_MARGIN | {"t": ROOMY_MARGIN["t"] + 20 * has_long_key}
    if view.whole_model:
        panel, layout["yaxis3"] = _whole_model_panel(scale, missing)
        traces += panel
        layout["legend2"] = LEGEND | {"y": 0.395}
    subtitle = (
        f'{scale.against}Above the dashed line <span style="color:{RAISES}">raises</span> '
        f"{plain(moved_thing(scale.model, scale.klass), 60)}, and below it <span "
        f'style="color:{LOWERS}">lowers</span> it'
    )
    return figure(
        traces,
        lambda: _table(scale),
        scale.title,
        subtitle,
        660 if view.whole_model else 520,
        shapes=[zero_line("y", scale.place([0])[0]), *_chosen(along, view, has_missing)],
        annotations=[_pointer(found, label, scale, along, ends) for found, label in marks],
        showlegend=True,
        hovermode="x",
        hoverdistance=-1,
        **layout,
        **(edits.picking("h") if view.before else {}),
    )


@shared
def _axes(
    model: Model, term: Term, along: ValueAxis, has_missing: bool, has_means: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the axis of the values, and that of their histogram."""
    feature, bars = model.features[term.features[0]], shape_curve.histogram(model, term, along)
    before, after = (np.ptp(along.window) / 100 * (not cut.any()) for cut in along.beyond_window)
    across = axis(
        value_title(model, feature, along, term.counts[1:]),
        domain=[0, 1 - 0.11 * has_missing],
        anchor="y2",
        range=[along.window[0] - before, along.window[1] + after],
        **along.layout | _labelled_ticks(model, term, along),
    )
    return across, axis(
        "Rows" if np.allclose(bars["y"], bars["customdata"]) else "Density",
        domain=[0, 0.1 if has_means else 0.16],
        autorange="reversed",
        showticklabels=False,
        showgrid=False,
        fixedrange=True,
    )


def _table(scale: EffectScale) -> pd.DataFrame:
    table = scale.drawn_table(scale.bins)
    return whole_model.with_range_means(table, scale) if scale.view.whole_model else table


def _whole_model_panel(scale: EffectScale, missing: Ints) -> tuple[list[Trace], dict[str, Any]]:
    means, (start, end) = whole_model.range_means(scale), scale.along.window
    shown = means.only((means.places >= start) & (means.places <= end))
    sets: list[tuple[whole_model.Means, dict[str, Any]]] = [(shown, {"legend": "legend2"})]
    if scale.term.counts[MISSING]:
        sets.append((whole_model.bin_means(scale, missing, np.zeros(1)), _ON_MISSING_AXIS))
    ends, traces = whole_model.mean_range(scale, *(one for one, _ in sets)), []
    for one, more in sets:
        drawn = whole_model.mean_traces(scale, one, "y", yaxis="y3", **more)
        traces += [*drawn, *whole_model.off_scale_means(drawn, ends, "y")]
    return traces, whole_model.mean_axis(scale, ends, domain=[0.12, 0.395])


def _labelled_ticks(model: Model, term: Term, along: ValueAxis) -> dict[str, Any]:
    """Where every value has a tick of its own, write the user's labels for codes."""
    feature = model.features[term.features[0]]
    if along.layout.get("tickvals") != along.centres.tolist():
        return {}
    if not model.schema.caption(feature.name).labels:
        return {}
    labels = shown_labels(model, feature, term.axes[0])[1:]
    return {"ticktext": [plain(label, 30) for label in labels]}


def _pointer(
    found: int, label: str, scale: EffectScale, along: ValueAxis, ends: tuple[float, float]
) -> Trace:
    """Return the annotation that points at a bin, or at the edge that it lies beyond.

    The label leans towards the chart's middle. A row's goes further out than a finding's.
    """
    first, last = np.flatnonzero(along.is_in_window)[[0, -1]] + 1
    score = float(scale.effects.score[found if found == MISSING else np.clip(found, first, last)])
    y = scale.pointed_at(float(np.clip(score, *ends)))
    up = (26 if label.startswith(WARNING) else 56) * (-1 if score > 0 else 1)
    if found == MISSING:
        return pointer(label, 0, y, -90, up, xref="x2")
    x = float(np.clip(along.centres[found - 1], *along.window))
    label += ", beyond the axis" * (not along.is_in_window[found - 1])
    return pointer(label, x, y, -90 if x > np.mean(along.window) else 90, up)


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
