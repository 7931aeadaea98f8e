"""A category's shape: a dot with its interval for each level, and the rows beside it."""

from typing import Any

import numpy as np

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
from ebm_engine.arrays import Ints
from ebm_engine.model import MISSING, THIN_ROWS
from ebm_engine.text import natural_order

FOLD = 25
_MOST_LABELS, _MOST_FIGURES = 300, 12


def levels_figure(scale: EffectScale, marks: list[tuple[int, str]]) -> Figure:
    feature, view = scale.feature, scale.view
    rows, scores = scale.term.counts, scale.effects.score
    listed = np.flatnonzero((rows > 0) | scale.is_edited)
    marked = [found for found, _ in marks]
    shown = _arrange(scale, listed, marked)
    if not len(shown):
        return message_figure(f"No level has “{view.search}” in its name.")
    places, texts = np.arange(len(shown), dtype=float), hover(scale.hover_texts(shown))
    ends = effect_range(scale, listed)
    is_thin = rows[shown] < THIN_ROWS
    traces = [
        _dots(shown, is_thin == thin, thin, scale)
        for thin in (False, True)
        if (is_thin == thin).any()
    ]
    counts = {
        "x": rows[shown].tolist(),
        "text": [f"{size:,}" for size in rows[shown]],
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
    labels = [_label(found, scale) for found in shown]
    most_rows = int(rows[shown].max())  # whose figure needs room beside its bar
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
        by_level = whole_model.bin_means(scale, shown, places)
        span = whole_model.mean_range(scale, by_level)
        means = whole_model.mean_traces(scale, by_level, "x", xaxis="x3")
        traces += [*means, *whole_model.off_scale_means(means, span, "x")]
        layout["xaxis3"] = whole_model.mean_axis(scale, span, domain=[0.56, 0.83])
    longest = max(len(scale.labels[found]) for found in shown) if is_labelled else 0
    layout["margin"] = ROOMY_MARGIN | {"l": int(np.clip(24 + 8 * longest, 80, 170))}
    subtitle = f"{scale.against}Each level {direction_key(moved_thing(scale.model, scale.klass))}"
    if len(shown) < len(listed):
        share = rows[shown].sum() / rows[listed].sum()
        subtitle += plain(
            f". Showing {(shown != MISSING).sum():,} of {len(feature.levels):,} levels, "
            f"with {share:.0%} of the rows"
        )
    line = max(38 if has_figures else 24, min(44, 300 // len(shown)))
    height = 170 + (line * len(shown) if is_labelled else 800)
    chosen = [] if scale.view.chosen is None else edits.runs(scale.view.chosen[shown]).tolist()
    baseline = zero_line("x", scale.place([0])[0])
    return figure(
        traces,
        lambda: scale.drawn_table(listed),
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
                scale.pointed_at(np.clip(scores[found], *ends)),
                list(shown).index(found),
                -80 if scores[found] > 0 else 80,
                14,
            )
            for found, label in marks
            if found in shown
        ],
        showlegend=True,
        bargap=0.45,
        **layout,
        **(edits.picking("v") if scale.view.before else {}),
    )


def _label(found: int, scale: EffectScale) -> str:
    value = scale.labels[found]
    text = f"<i>{plain(value)}</i>" if found == MISSING else plain(value, 44)
    return f"<b>{text}</b>" if found == scale.reference_bin else text


def _figures(shown: Ints, scale: EffectScale, ends: tuple[float, float]) -> dict[str, Any]:
    """Write each level's effect above its dot, leaning inwards near an end of the axis."""
    scores = scale.effects.score[shown].clip(*ends)
    shares = (scores - ends[0]) / (ends[1] - ends[0])
    return {
        "type": "scatter",
        "mode": "text",
        "name": "Figures",
        "x": scale.place(scores),
        "y": (np.arange(len(shown)) - 0.12).tolist(),
        "text": [
            "reference" if found == scale.reference_bin else scale.effect_text(score)
            for found, score in zip(shown, scale.effects.score[shown], strict=True)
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


def _arrange(scale: EffectScale, listed: Ints, marked: list[int]) -> Ints:
    """Return the levels to draw, in order, and missing last.

    Folding keeps those that matter most.
    """
    view, labels, is_nominal = scale.view, scale.labels, scale.feature.kind == "nominal"
    if wanted := view.search.strip().casefold():
        listed = listed[[wanted in labels[found].casefold() for found in listed]]
    levels, scores = listed[listed != MISSING], scale.effects.score
    if len(levels) > FOLD and not view.all_levels:
        # The root lets a large effect on few rows in, beside a small one on many.
        weight = (np.abs(scores) + 1e-12) * np.sqrt(scale.term.counts)
        weight[scale.is_edited] = np.inf
        weight[[found for found in (*marked, scale.reference_bin) if found is not None]] = np.inf
        levels = np.sort(levels[np.argsort(-weight[levels], kind="stable")[:FOLD]])
    if is_nominal if view.by_effect is None else view.by_effect:
        # While editing, levels keep their places.
        scores = scores if view.before is None else view.before.scores[:, scale.klass]
        levels = levels[np.argsort(-scores[levels], kind="stable")]
    elif is_nominal:
        names = [labels[found] for found in levels]
        rank = {name: position for position, name in enumerate(natural_order(names))}
        levels = levels[np.argsort([rank[name] for name in names], kind="stable")]
    return np.append(levels, listed[listed == MISSING])


def _edits(shown: Ints, scale: EffectScale) -> list[dict[str, Any]]:
    """Draw a ring round each edited dot and, while editing, a grey dot where it was."""
    if not len(places := np.flatnonzero(scale.is_edited[shown])):
        return []
    common = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "y": places.tolist()}
    ring = {"color": edits.EDITED_COLOUR, "size": 17, "symbol": "circle-open", "line": {"width": 2}}
    traces = [
        {
            **common,
            "name": edits.EDITED_NAME,
            "x": scale.place(scale.effects.score[shown[places]]),
            "marker": ring,
        }
    ]
    if (before := scale.view.before) is not None:
        old = scale.place(before.scores[shown[places], scale.klass])
        dot = {"color": QUIET, "size": 10, "symbol": "circle-open"}
        traces.append({**common, "name": edits.BEFORE_NAME, "x": old, "marker": dot})
    return traces


def _dots(shown: Ints, chosen: Any, thin: bool, scale: EffectScale) -> dict[str, Any]:
    part = shown[chosen]
    symbols = ["square" if found == MISSING else "circle" for found in part]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": f"Under {THIN_ROWS} rows"
        if thin
        else "Effect" + ", with its 95&#37; uncertainty interval" * scale.has_interval,
        "x": scale.place(scale.effects.score[part]),
        "y": np.flatnonzero(chosen).tolist(),
        "marker": {
            "color": [sign_colour(score) for score in scale.effects.score[part]],
            "size": 11,
            "symbol": symbols,
        },
        "error_x": {**scale.error_bars(part), "color": QUIET, "thickness": 1.5},
        "opacity": FADED + 0.1 if thin else 1,
        "showlegend": False,
        **hover(scale.hover_texts(part)),
        **edits.pickable(part),
    }
