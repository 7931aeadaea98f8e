"""A category's shape: a dot with its interval for each level, and the rows beside it."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts import edits, whole_model
from dashboard.charts.effect_axis import effect_axis, effect_range, off_scale_marks
from dashboard.charts.effects import EffectScale
from dashboard.charts.marks import pointer
from dashboard.charts.theme import (
    FADED,
    QUIET,
    ROOMY_MARGIN,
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
_MOST_LABELS, _MOST_FIGURES = 300, 12


def levels_figure(scale: EffectScale, marks: list[tuple[int, str]]) -> Figure:
    feature, view = scale.feature, scale.view
    table = scale.table[(scale.table["rows"] > 0) | scale.table.get("edited", False)]
    marked = [found for found, _ in marks]
    shown = _arrange(feature, table, scale, marked)
    if shown.empty:
        return message_figure(f"No level has “{view.search}” in its name.")
    places, texts = np.arange(len(shown), dtype=float), hover(scale.hover_texts(shown))
    ends = effect_range(scale, table)
    is_thin = (shown["rows"] < THIN_ROWS).to_numpy()
    traces = [
        _dots(shown, is_thin == thin, thin, scale)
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
            "y": places.tolist(),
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
    traces += [*_edits(shown, scale), *off_scale_marks(scale, shown, places, ends, "x")]
    has_figures = view.reference is not None and len(shown) <= _MOST_FIGURES
    if has_figures:
        traces.append(_figures(shown, scale, ends))
    is_labelled = len(shown) <= _MOST_LABELS
    labels = [_label(found, value, scale) for found, value in shown["value"].items()]
    most_rows = int(shown["rows"].max())  # whose figure needs room beside its bar
    layout = {
        "xaxis": effect_axis(scale, ends, domain=[0, 0.5 if view.whole_model else 0.8]),
        "xaxis2": axis(
            "Rows",
            domain=[0.87 if view.whole_model else 0.84, 1],
            range=[0, (1.5 + 0.35 * len(f"{most_rows:,}")) * most_rows],
            showticklabels=False,
            showgrid=False,
            fixedrange=True,
        ),
        "yaxis": label_axis(labels, showgrid=True)
        if is_labelled
        else axis("Levels (hover or zoom)", autorange="reversed", showticklabels=False),
    }
    if view.whole_model:
        span = whole_model.mean_range(scale, shown)
        means = whole_model.mean_traces(scale, shown, places, "x", xaxis="x3")
        traces += [*means, *whole_model.off_scale_means(means, span, "x")]
        layout["xaxis3"] = whole_model.mean_axis(scale, span, domain=[0.56, 0.83])
    longest = max(len(str(value)) for value in shown["value"]) if is_labelled else 0
    layout["margin"] = ROOMY_MARGIN | {"l": int(np.clip(24 + 8 * longest, 80, 170))}
    subtitle = f"{scale.against}Each level {direction_key(moved_thing(scale.model, scale.klass))}"
    if len(shown) < len(table):
        share = shown["rows"].sum() / table["rows"].sum()
        subtitle += plain(
            f". Showing {(shown.index != MISSING).sum():,} of {len(feature.levels):,} levels, "
            f"with {share:.0%} of the rows"
        )
    line = max(38 if has_figures else 24, min(44, 300 // len(shown)))
    height = 170 + (line * len(shown) if is_labelled else 800)
    chosen = (
        [] if scale.view.chosen is None else edits.runs(scale.view.chosen[shown.index]).tolist()
    )
    baseline = zero_line("x", scale.place([0])[0])
    return figure(
        traces,
        scale.drawn_table(table),
        scale.title,
        subtitle,
        height,
        shapes=[
            baseline,
            *(edits.chosen_box(y0=start - 0.5, y1=end - 0.5) for start, end in chosen),
        ],
        annotations=[
            pointer(
                label,
                scale.pointed_at(np.clip(shown["score"][found], *ends)),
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


def _label(found: Any, value: str, scale: EffectScale) -> str:
    text = f"<i>{plain(value)}</i>" if found == MISSING else plain(value, 44)
    return f"<b>{text}</b>" if found == scale.reference_bin else text


def _figures(shown: pd.DataFrame, scale: EffectScale, ends: tuple[float, float]) -> dict[str, Any]:
    """Write each level's effect above its dot, leaning inwards near an end of the axis."""
    scores = shown["score"].clip(*ends)
    shares = (scores - ends[0]) / (ends[1] - ends[0])
    return {
        "type": "scatter",
        "mode": "text",
        "name": "Figures",
        "x": scale.place(scores),
        "y": (np.arange(len(shown)) - 0.12).tolist(),
        "text": [
            "reference" if found == scale.reference_bin else scale.effect_text(score)
            for found, score in shown["score"].items()
        ],
        "textposition": [
            f"top {'right' if share < 0.12 else 'left' if share > 0.88 else 'center'}"
            for share in shares
        ],
        "textfont": {"size": 11.5},
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }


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
        is_marked = weight.index.isin([*marked, scale.reference_bin])
        weight[is_marked | levels.get("edited", False)] = np.inf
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


def _dots(shown: pd.DataFrame, chosen: Any, thin: bool, scale: EffectScale) -> dict[str, Any]:
    part = shown[chosen]
    symbols = ["square" if found == MISSING else "circle" for found in part.index]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": f"Under {THIN_ROWS} rows"
        if thin
        else "Effect" + ", with its 95&#37; uncertainty interval" * scale.has_interval,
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
        **hover(scale.hover_texts(part)),
        **edits.pickable(part.index),
    }
