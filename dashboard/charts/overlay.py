"""One feature's shape in two models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.levels import FOLD
from dashboard.charts.shape_curve import steps
from dashboard.charts.theme import (
    LINE,
    QUIET,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    message_figure,
    plain,
    rows_text,
    zero_line,
)
from dashboard.charts.value_axis import value_axis, value_title
from dashboard.wording import score_name, shortened, signed, subject_name
from ebm_engine.explain import range_without_tails, shape_table, solid_bins
from ebm_engine.model import MISSING, Feature, Model, shown_labels
from ebm_engine.studies import matching_score

_Shapes = dict[str, tuple[Feature, pd.DataFrame]]


def overlay_figure(models: Mapping[str, Model], name: str, klass: int = 0) -> Figure:
    """Draw one feature's shape in two models, as effects on the second's score for `klass`."""
    (old_label, old), (_, new) = models.items()
    if (match := matching_score(old, new, klass)) is None:
        return message_figure(_why_apart(old, new))
    shapes: _Shapes = {}
    naming = new if name in new.term_names else old
    for (label, model), (own, sign) in zip(models.items(), (match, (klass, 1)), strict=True):
        if name in model.term_names:
            term = model.terms[model.term_names.index(name)]
            feature = model.features[term.features[0]]
            table = shape_table(model, term, own, whole_model=True).drop(columns="predicted")
            # Both models' levels go by the same labels, or they would not line up.
            table["value"] = pd.Series(shown_labels(naming, feature, term.axes[0]))
            table["is_solid"] = solid_bins(feature, term)[table.index]
            shapes[label] = feature, table if sign > 0 else _flipped(table)
    kinds = {feature.has_levels or feature.kind for feature, _ in shapes.values()}
    if len(kinds) > 1:
        return message_figure(
            f"{naming.title(name)} is of another type in each model, so the shapes do not overlay."
        )
    colours, effect = (
        dict(zip(models, (QUIET, LINE), strict=True)),
        f"Effect on {plain(score_name(new, klass), 44)}",
    )
    traces, layout = (
        _levels(shapes, colours, effect)
        if kinds == {True}
        else _curves(naming, shapes, colours, effect)
    )
    absent = [label for label in models if label not in shapes]
    subtitle = f"It is not in {plain(absent[0], 60)}" if absent else "Its effect in each model"
    if match[1] < 0 and old_label in shapes:
        subtitle += f". {plain(old_label, 40)} predicts the opposite class, so it is flipped"
    table = pd.concat(
        {label: own.drop(columns="is_solid") for label, (_, own) in shapes.items()}, names=["model"]
    ).reset_index(0)
    title, height = naming.title(name), layout.pop("height")
    return figure(traces, table, title, subtitle, height, showlegend=True, **layout)


def _why_apart(old: Model, new: Model) -> str:
    first, second = (
        f"{subject_name(model)} in {len(model.intercept)} classes"
        if model.is_multiclass
        else score_name(model)
        for model in (old, new)
    )
    if first == second:
        return "The two models have different classes, so their shapes do not overlay."
    return (
        f"The shapes do not overlay: one model's are effects on {shortened(first, 60)}, and the "
        f"other's on {shortened(second, 60)}."
    )


def _flipped(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        score=-table["score"],
        lower=-table["upper"],
        upper=-table["lower"],
        observed=1 - table["observed"],
    )


def _hover(label: str, table: pd.DataFrame) -> dict[str, Any]:
    return hover(
        [
            f"<b>{plain(label, 50)}</b><br>{plain(value)}<br>Effect "
            f"{signed(score, 5)}<br>{rows_text(rows)}"
            for value, score, rows in table[["value", "score", "rows"]].itertuples(index=False)
        ]
    )


def _effect_axis(title: str, drawn: list[pd.DataFrame]) -> dict[str, Any]:
    """Return an axis that a few rows do not set. Its title says so if any effect runs off it."""
    every = pd.concat(drawn)
    scores = np.append(every["score"], 0)
    low, high = range_without_tails(scores, np.append(every["is_solid"].to_numpy(bool), True))
    margin = 0.06 * (high - low) or 1.0
    is_cut = bool(scores.min() < low - margin or scores.max() > high + margin)
    remark = "<br><i>Some effects on few rows are off this scale</i>" * is_cut
    return axis(title + remark, range=[low - margin, high + margin])


def _curves(
    model: Model, shapes: _Shapes, colours: dict[str, str], effect: str
) -> tuple[list[Any], dict[str, Any]]:
    features = [feature for feature, _ in shapes.values()]
    cuts = np.unique(np.concatenate([feature.cuts for feature in features]))
    lowest = np.append(min(feature.lowest[0] for feature in features), cuts)
    highest = np.append(cuts, max(feature.highest[-1] for feature in features))
    both = Feature(features[0].name, features[0].kind, cuts, lowest, highest)
    held = {
        label: table.reindex(np.searchsorted(feature.cuts, lowest, side="right") + 1)
        for label, (feature, table) in shapes.items()
    }
    seen_by = {
        label: (highest >= feature.lowest[0]) & (lowest <= feature.highest[-1])
        for label, (feature, _) in shapes.items()
    }
    is_solid = np.any([held[label]["is_solid"] & seen_by[label] for label in shapes], axis=0)
    along = value_axis(both, np.ones(len(lowest), np.intp), is_solid=is_solid)
    traces, drawn = [], []
    for label, (_, table) in shapes.items():
        colour, seen = colours[label], np.flatnonzero(seen_by[label])
        bins = held[label].iloc[seen]
        drawn += [table.loc[:MISSING], bins[along.is_in_window[seen]]]
        curve = steps(along.edges[seen[0] : seen[-1] + 2], bins["score"])
        line = {
            "type": "scatter",
            "mode": "lines",
            "name": plain(label, 40),
            "line": {"color": colour, "width": 2.5},
        }
        traces.append({**line, **curve, **_hover(label, bins.iloc[np.arange(len(bins)).repeat(2)])})
        if MISSING in table.index:
            missing = table.loc[[MISSING]]
            marker = {
                "mode": "markers",
                "marker": {"color": colour, "size": 11, "symbol": "square"},
            }
            place = {
                "x": [0.3 if colour == LINE else -0.3],
                "y": missing["score"].tolist(),
                "xaxis": "x2",
            }
            traces.append(
                {
                    **line,
                    **marker,
                    **place,
                    "name": f"{plain(label, 40)}: missing",
                    "showlegend": False,
                    **_hover(label, missing),
                }
            )
    title, window = value_title(model, both, along), list(along.window)
    has_missing = any(MISSING in table.index for _, table in shapes.values())
    return traces, {
        "height": 420,
        "xaxis": axis(title, domain=[0, 0.89 if has_missing else 1], range=window, **along.layout),
        "xaxis2": axis(
            domain=[0.92, 1],
            anchor="y",
            range=[-1, 1],
            tickvals=[0],
            ticktext=["missing"],
            fixedrange=True,
        ),
        "yaxis": _effect_axis(effect, drawn),
        "shapes": [zero_line("y")],
    }


def _levels(
    shapes: _Shapes, colours: dict[str, str], effect: str
) -> tuple[list[Any], dict[str, Any]]:
    every = pd.concat([table for _, table in shapes.values()]).groupby("value", sort=False)
    order = (
        every["score"]
        .mean()[every["rows"].max().nlargest(FOLD).index]
        .sort_values(ascending=False)
        .index
    )
    traces = []
    for label, (_, table) in shapes.items():
        shown = table[table["value"].isin(order)]
        places = order.get_indexer(pd.Index(shown["value"])) + (
            0.12 if colours[label] == LINE else -0.12
        )
        dots = {
            "x": shown["score"].tolist(),
            "y": places.tolist(),
            "marker": {"color": colours[label], "size": 10},
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(label, 40),
                **dots,
                **_hover(label, shown),
            }
        )
    scope = f"The {FOLD} commonest of {every.ngroups:,} levels" * (every.ngroups > FOLD)
    return traces, {
        "height": 170 + 28 * len(order),
        "xaxis": _effect_axis(effect, [t[t["value"].isin(order)] for _, t in shapes.values()]),
        "yaxis": label_axis([plain(level, 44) for level in order], title=scope, showgrid=True),
        "shapes": [zero_line("x")],
    }
