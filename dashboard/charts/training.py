"""How training went: the loss curve, and the shapes at any point on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.shape_curve import steps
from dashboard.charts.theme import (
    LINE,
    QUIET,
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
from dashboard.charts.value_axis import value_axis
from dashboard.wording import score_name, signed
from ebm_engine.arrays import Floats
from ebm_engine.model import MISSING, Feature, Model, Term, axis_labels, shown_labels
from ebm_engine.text import number_text
from ebm_engine.training import MAINS, PAIRS, RANKING

_COLUMNS, _MOST_LEVELS = 3, 8
_SHARE_BELOW_LABELS = 0.7


def loss_figure(
    curve: Sequence[Mapping[str, Any]], loss_name: str, at_sweep: int | None = None
) -> Figure:
    table = pd.DataFrame(
        list(curve), columns=["sweep", "stage", "rounds", "training_loss", "validation_loss"]
    )
    traces = []
    for name, colour in (("training", QUIET), ("validation", LINE)):
        points = [point for point in curve if point[f"{name}_loss"] is not None]
        texts = [
            f"{name.title()} {loss_name} <b>{number_text(point[f'{name}_loss'])}</b><br>"
            f"Sweep {point['sweep']:,} ({point['stage']}), {point['rounds']:,} trees per term"
            for point in points
        ]
        line = {
            "x": [point["sweep"] for point in points],
            "y": [point[f"{name}_loss"] for point in points],
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": name.title(),
                "line": {"color": colour, "width": 2.5},
                **line,
                **hover(texts),
            }
        )
    shapes, notes = _stage_marks(curve)
    if at_sweep is not None:
        shapes.append(zero_line("x", at_sweep) | {"line": {"color": LINE, "width": 1.5}})
    subtitle = "Validation uses training rows that a bag left out, not the test rows"
    return figure(
        traces,
        table,
        loss_name[0].upper() + loss_name[1:],
        subtitle,
        300,
        xaxis=axis("Sweeps over the terms", rangemode="tozero"),
        yaxis=axis(**_room_above(table) if notes else {}),
        shapes=shapes,
        annotations=notes,
        showlegend=True,
        margin={"l": 50, "r": 12, "t": 84, "b": 44},
    )


def _room_above(table: pd.DataFrame) -> dict[str, Any]:
    """Keep the curves below the stages' labels, from where the first of those stands."""
    losses = table[["training_loss", "validation_loss"]].astype(float)
    low, high = losses.min().min(), losses.max().max()
    under_labels = losses[table["stage"] != MAINS].max().max()
    top = max(high, low + (under_labels - low) / _SHARE_BELOW_LABELS)
    return {"range": [low - 0.05 * (top - low), top + 0.05 * (top - low)]} if top > low else {}


def _stage_marks(curve: Sequence[Mapping[str, Any]]) -> tuple[list[Any], list[Any]]:
    """Mark where pairs come in, and where the weak ones go, which makes the loss jump."""
    starts = {point["stage"]: point["sweep"] for point in reversed(curve)}
    # Each label stands on a line of its own, and the last may be at the very end of the curve.
    marks = [(PAIRS, "pairs", "left", 1.0)]
    if RANKING in starts:
        marks = [(RANKING, "pairs tried", "left", 1.0), (PAIRS, "weak ones dropped", "right", 0.86)]
    note = {"yref": "paper", "showarrow": False}
    shown = [mark for mark in marks if mark[0] in starts]
    return [zero_line("x", starts[stage]) for stage, *_ in shown], [
        {"text": text, "x": starts[stage], "xanchor": side, "y": height, **note}
        for stage, text, side, height in shown
    ]


def replay_figure(
    model: Model, snapshots: Mapping[int, Sequence[Any]], frame: int | None, klass: int, when: str
) -> Figure:
    """Draw the strongest features at one snapshot, over their final shapes.

    Without a `frame`, the end of training is drawn.
    """
    traces, layout, notes, tables = [], dict[str, Any](), [], []
    lines = -(-len(snapshots) // _COLUMNS)
    for panel, (position, history) in enumerate(snapshots.items()):
        feature, term = model.features[position], model.main_term(position)
        assert term is not None
        final = term.scores[:, klass]
        past = np.array(history).reshape(-1, *term.scores.shape)[:, :, klass]
        now = final if frame is None else past[frame]
        suffix, (line, column) = str(panel + 1) if panel else "", divmod(panel, _COLUMNS)
        drawn, ticks = _panel(feature, shown_labels(model, feature, term.axes[0]), term, now, final)
        traces += [{**trace, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in drawn]
        seen = np.append(np.vstack([past, final])[:, term.counts > 0], 0)
        room = 0.1 * float(np.ptp(seen)) or 1
        left, top = column / _COLUMNS + 0.045, 1 - line / lines
        small: dict[str, Any] = {
            "tickfont": {"size": 10},
            "fixedrange": True,
            "nticks": 4,
            "automargin": False,
        }
        layout[f"xaxis{suffix}"] = axis(
            domain=[left, left + 0.25], anchor=f"y{suffix}", showgrid=False, **small, **ticks
        )
        layout[f"yaxis{suffix}"] = axis(
            domain=[top - 0.66 / lines, top],
            anchor=f"x{suffix}",
            range=[seen.min() - room, seen.max() + room],
            **small,
        ) | {"zeroline": True, "zerolinecolor": SOFT}
        notes.append(
            {
                "text": plain(model.title(feature.name), 26),
                "xref": f"x{suffix} domain",
                "yref": f"y{suffix} domain",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "showarrow": False,
                "font": {"size": 11.5},
            }
        )
        values = {
            "feature": feature.name,
            "value": axis_labels(feature, term.axes[0]),
            "score": now,
            "final_score": final,
        }
        tables.append(pd.DataFrame(values)[term.counts > 0])
    subtitle = f"Effect on {plain(score_name(model, klass), 50)}. Grey is the final shape"
    margin = {"l": 24, "r": 4, "t": 84, "b": 4}
    return figure(
        traces,
        pd.concat(tables),
        f"The strongest shapes {when}",
        subtitle,
        90 + 150 * lines,
        annotations=notes,
        margin=margin,
        barmode="overlay",
        **layout,
    )


def _panel(
    feature: Feature, labels: list[str], term: Term, now: Floats, final: Floats
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    texts = [
        f"<b>{plain(label)}</b><br>Effect {signed(score)}<br>{rows_text(int(rows))}"
        for label, score, rows in zip(labels, now, term.counts, strict=True)
    ]
    if feature.has_levels or not term.counts[1:].any():
        common = [
            at for at in np.argsort(-term.counts, kind="stable")[:_MOST_LEVELS] if term.counts[at]
        ]
        bins = sorted(common, key=lambda at: at if feature.kind == "ordinal" else final[at])
        places = list(range(len(bins)))
        marker = {"color": [sign_colour(score) for score in now[bins]]}
        bars = [
            {
                "type": "bar",
                "x": places,
                "y": final[bins].tolist(),
                "marker": {"color": SOFT},
                "hoverinfo": "skip",
            },
            {
                "type": "bar",
                "name": "Now",
                "x": places,
                "y": now[bins].tolist(),
                "width": 0.5,
                "marker": marker,
                **hover([texts[at] for at in bins]),
            },
        ]
        ends = sorted({0, len(bins) - 1})  # there is room for two names; hover has the rest
        names = [labels[bins[end]] for end in ends]
        names = [plain(name, 11 if name.isascii() else 6) for name in names]
        return bars, {"tickvals": ends, "ticktext": names, "tickangle": 0}
    along = value_axis(feature, term.counts[1:])
    values = slice(MISSING + 1, None)
    ticks = {
        part: value[:: 1 + len(value) // 4] if isinstance(value, list) else value
        for part, value in along.layout.items()
    }
    line = {"type": "scatter", "mode": "lines"}
    return [
        {
            **line,
            **steps(along.edges, final[values]),
            "line": {"color": SOFT, "width": 2},
            "hoverinfo": "skip",
        },
        {
            **line,
            "name": "Now",
            **steps(along.edges, now[values]),
            "line": {"color": LINE, "width": 2},
            **hover(np.repeat(texts[values], 2).tolist()),
        },
    ], ticks
