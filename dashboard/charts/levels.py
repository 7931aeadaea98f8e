"""A category's shape: a dot with its interval for each level, and the rows beside it."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts import edits
from dashboard.charts.effects import EffectScale
from dashboard.charts.marks import pointer
from dashboard.charts.theme import (
    FADED,
    OBSERVED,
    QUIET,
    SOFT,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    message_figure,
    plain,
    sign_colour,
    zero_line,
)
from dashboard.wording import moved_thing
from ebm_engine.model import MISSING, THIN_ROWS, Feature
from ebm_engine.text import natural_order

FOLD = 25
_MOST_LABELS = 300


def levels_figure(
    feature: Feature, table: pd.DataFrame, scale: EffectScale, marks: list[tuple[int, str]]
) -> Figure:
    shown = _arrange(feature, table, scale, [found for found, _ in marks])
    if shown.empty:
        return message_figure(f"No level has “{scale.view.search}” in its name.")
    places, texts = list(range(len(shown))), hover(scale.hover_texts(feature.name, shown))
    is_thin = (shown["rows"] < THIN_ROWS).to_numpy()
    traces = [
        _dots(feature, shown, is_thin == thin, thin, scale)
        for thin in (False, True)
        if (is_thin == thin).any()
    ]
    counts = {
        "x": shown["rows"].tolist(),
        "text": [f"{rows:,}" for rows in shown["rows"]],
        "textposition": "outside",
    }
    traces.append(
        {
            "type": "bar",
            "name": "Rows",
            "orientation": "h",
            "xaxis": "x2",
            "y": places,
            "marker": {"color": SOFT},
            "cliponaxis": False,
            "showlegend": False,
            **counts,
            **texts,
        }
    )
    # The dots' own legend entry would take the first one's colour.
    keys = [{"x": [None], "y": [None], "marker": {"color": QUIET, "size": 9}} for _ in traces[:-1]]
    traces += [
        {part: dots[part] for part in ("type", "mode", "name", "opacity")} | key
        for dots, key in zip(traces, keys, strict=False)
    ]
    traces += _edits(shown, scale)
    is_labelled = len(shown) <= _MOST_LABELS
    labels = [
        f"<i>{plain(v)}</i>" if at == MISSING else plain(v, 44) for at, v in shown["value"].items()
    ]
    layout = {
        "xaxis": scale.axis(table, domain=[0, 0.6 if scale.view.observed else 0.8]),
        "xaxis2": axis(
            "Rows",
            domain=[0.84, 1],
            range=[0, 1.5 * int(shown["rows"].max())],
            showticklabels=False,
            showgrid=False,
            fixedrange=True,
        ),
        "yaxis": label_axis(labels, showgrid=True)
        if is_labelled
        else axis("Levels (hover or zoom)", autorange="reversed", showticklabels=False),
    }
    if scale.view.observed:
        marker = {
            "color": OBSERVED,
            "symbol": "diamond",
            "size": 8,
            "opacity": np.where(is_thin, FADED, 1).tolist(),
        }
        points = {"x": shown["observed"].tolist(), "y": places, "marker": marker, **texts}
        traces.append(
            {"type": "scatter", "mode": "markers", "name": "Observed", "xaxis": "x3", **points}
        )
        layout["xaxis3"] = scale.observed_axis(title="Observed", domain=[0.64, 0.8])
    subtitle = f"Each level {direction_key(moved_thing(scale.model, scale.klass))}"
    if len(shown) < len(table):
        share = shown["rows"].sum() / table["rows"].sum()
        subtitle += plain(
            f". Showing {(shown.index != MISSING).sum():,} of {len(feature.levels):,} levels, "
            f"with {share:.0%} of the rows"
        )
    height = 170 + (max(24, min(44, 300 // len(shown))) * len(shown) if is_labelled else 800)
    chosen = (
        [] if scale.view.chosen is None else edits.runs(scale.view.chosen[shown.index]).tolist()
    )
    baseline = zero_line("x", scale.place([0])[0])
    return figure(
        traces,
        table,
        feature.name,
        subtitle,
        height,
        shapes=[
            baseline,
            *(edits.chosen_box(y0=start - 0.5, y1=end - 0.5) for start, end in chosen),
        ],
        annotations=[
            pointer(
                label,
                scale.pointed_at(shown["score"][found]),
                list(shown.index).index(found),
                -80 if shown["score"][found] > 0 else 80,
                14,
            )
            for found, label in marks
            if found in shown.index
        ],
        showlegend=True,
        bargap=0.45,
        **layout,
        **(edits.picking("v") if scale.view.before else {}),
    )


def _arrange(
    feature: Feature, table: pd.DataFrame, scale: EffectScale, marked: list[int]
) -> pd.DataFrame:
    """Return the levels to draw, in order, and missing last.

    Folding keeps those that matter most.
    """
    view = scale.view
    table = table[
        table["value"].str.casefold().str.contains(view.search.strip().casefold(), regex=False)
    ]
    levels, missing = table.drop(index=MISSING, errors="ignore"), table[table.index == MISSING]
    if len(levels) > FOLD and not view.all_levels:
        # The root lets a large effect on few rows in, beside a small one on many.
        weight = (levels["score"].abs() + 1e-12) * np.sqrt(levels["rows"])
        weight[weight.index.isin(marked) | levels.get("edited", False)] = np.inf
        levels = levels.loc[weight.nlargest(FOLD).index.sort_values()]
    if feature.kind == "nominal" if view.by_effect is None else view.by_effect:
        # While editing, levels keep their places.
        scores = (
            levels["score"]
            if view.before is None
            else view.before.scores[levels.index, scale.klass]
        )
        levels = levels.iloc[np.argsort(-np.asarray(scores), kind="stable")]
    elif feature.kind == "nominal":
        rank = {
            level: position
            for position, level in enumerate(natural_order(levels["value"].tolist()))
        }
        levels = levels.sort_values("value", key=lambda values: values.map(rank))
    return pd.concat([levels, missing])


def _edits(shown: pd.DataFrame, scale: EffectScale) -> list[dict[str, Any]]:
    """Draw a ring round each edited dot and, while editing, a grey dot where it was."""
    if not len(places := np.flatnonzero(shown.get("edited", False))):
        return []
    common = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "y": places.tolist()}
    ring = {"color": edits.EDITED_COLOUR, "size": 17, "symbol": "circle-open", "line": {"width": 2}}
    traces = [
        {
            **common,
            "name": edits.EDITED_NAME,
            "x": scale.place(shown["score"].iloc[places]),
            "marker": ring,
        }
    ]
    if (before := scale.view.before) is not None:
        old = scale.place(before.scores[shown.index[places], scale.klass])
        dot = {"color": QUIET, "size": 10, "symbol": "circle-open"}
        traces.append({**common, "name": edits.BEFORE_NAME, "x": old, "marker": dot})
    return traces


def _dots(
    feature: Feature, shown: pd.DataFrame, chosen: Any, thin: bool, scale: EffectScale
) -> dict[str, Any]:
    part = shown[chosen]
    symbols = ["square" if found == MISSING else "circle" for found in part.index]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": f"Under {THIN_ROWS} rows"
        if thin
        else "Effect, with its 95&#37; uncertainty interval",
        "x": scale.place(part["score"]),
        "y": np.flatnonzero(chosen).tolist(),
        "marker": {
            "color": [sign_colour(score) for score in part["score"]],
            "size": 11,
            "symbol": symbols,
        },
        "error_x": {**scale.error_bars(part), "color": QUIET, "thickness": 1.5},
        "opacity": FADED + 0.1 if thin else 1,
        "showlegend": False,
        **hover(scale.hover_texts(feature.name, part)),
        **edits.pickable(part.index),
    }
