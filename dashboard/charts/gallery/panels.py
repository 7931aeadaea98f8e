"""What the gallery shows, as plain numbers and text, so that screen and paper agree.

Effects are on an even scale: a ratio is its logarithm, and only the ticks say "×2".
"""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from dashboard.charts.effect_axis import effect_range, ratio_ticks
from dashboard.charts.effects import EffectScale, ShapeView
from dashboard.charts.sharing import shared
from dashboard.charts.ticks import round_numbers
from dashboard.charts.value_axis import LINEAR, ValueAxis
from dashboard.wording import shortened
from ebm_engine.arrays import Floats, Ints
from ebm_engine.explain import default_reference, influence_table
from ebm_engine.model import (
    BY_GROUP,
    CANCELLING,
    MISSING,
    SCORE,
    Model,
    Term,
    axis_title,
    with_suggested_groups,
)
from ebm_engine.text import MISSING_LABEL, number_text, value_text

SHAPES, COLUMNS = 6, 3
_MOST_LEVELS, _MOST_TICKS = 8, 4
_LEVEL_LETTERS, _LETTERS_ACROSS = 19, 22
_ROOM_FOR_MISSING = 0.3  # of the values' width
ABOUT_GALLERY = (
    "Each shape is one feature's own effect against the reference that it names, with the other "
    "features held fixed. Bands and bars are 95% intervals. Strokes mark the rows' deciles. Thin "
    f"tails, and all but the {_MOST_LEVELS} largest levels, are left out. A shape that is “partly "
    "offset” has another feature that moves with it and works against it."
)


class Ticks(NamedTuple):
    ends: tuple[float, float]
    places: list[float]
    labels: list[str]


class Marks(NamedTuple):
    """Marks are effects with their intervals. `hover` is plotly's markup, unlike other text."""

    x: Floats
    effect: Floats
    lower: Floats
    upper: Floats
    hover: list[str]


@dataclass(frozen=True)
class Panel:
    """A Panel has a number's `steps` and any missing values' dot, or a dot for each level."""

    name: str
    title: str
    note: str
    ticks: Ticks
    steps: Marks
    dots: Marks
    deciles: Floats
    bins: Ints

    @property
    def is_crowded(self) -> bool:
        labels = self.ticks.labels
        return len(labels) * max(map(len, labels), default=0) > _LETTERS_ACROSS


@dataclass(frozen=True)
class Gallery:
    panels: list[Panel]
    axis_title: str
    ticks: Ticks
    table: Callable[[], pd.DataFrame]


def gallery_of(model: Model, klass: int, shapes: int) -> Gallery | None:
    """Lay out the most important `shapes`, if the model has any."""
    scales = [
        EffectScale(model, term, klass, _view(model, term))
        for term in _by_importance(model, klass)[:shapes]
    ]
    if not scales:
        return None
    panels = [(_levels if one.feature.has_levels else _numbers)(one) for one in scales]
    ends = np.array(
        [effect_range(one, panel.bins) for one, panel in zip(scales, panels, strict=True)]
    )
    return Gallery(
        panels,
        html.unescape(scales[0].axis_title),
        _effect_ticks(scales[0], float(ends.min()), float(ends.max())),
        lambda: _table(scales, panels),
    )


@shared
def _view(model: Model, term: Term) -> ShapeView:
    return ShapeView(reference=default_reference(model, term), cut_tails=True)


def _table(scales: list[EffectScale], panels: list[Panel]) -> pd.DataFrame:
    tables = {
        panel.name: one.drawn_table(panel.bins).drop(columns=["from", "below"], errors="ignore")
        for one, panel in zip(scales, panels, strict=True)
    }
    return pd.concat(tables, names=["feature"]).reset_index("feature")


def _by_importance(model: Model, klass: int) -> list[Term]:
    """Rank the main effects. One that its group offsets counts for no more than the group."""
    groups = influence_table(with_suggested_groups(model), BY_GROUP, SCORE, klass)
    most = {
        name: size for names, size in groups[["features", "importance"]].values for name in names
    }
    sizes = {
        at: (min(size, most[model.term_names[at]]), size)
        for at, size in enumerate(model.importances(klass))
        if size and not model.terms[at].is_pair
    }
    return [model.terms[at] for at in sorted(sizes, key=sizes.__getitem__, reverse=True)]


def _effect_ticks(scale: EffectScale, low: float, high: float) -> Ticks:
    if scale.is_ratio:
        ratios = ratio_ticks(*scale.place([low, high]))
        labels = [f"×{number_text(ratio)}" for ratio in ratios]
        return Ticks((low, high), np.log(ratios).tolist(), labels)
    places = round_numbers(low, high, 2 * _MOST_TICKS)
    labels = [
        "+" * (size > 0) + number_text(size).replace("-", "−", size < 0)
        for size in scale.place(places)
    ]
    return Ticks((low, high), places, labels)


def _marks(scale: EffectScale, bins: Ints, x: Floats, times: int = 1) -> Marks:
    effect, lower, upper = (part[bins].repeat(times) for part in scale.effects)
    texts = [text for text in scale.hover_texts(bins) for _ in range(times)]
    return Marks(x, effect, lower, upper, texts)


def _note(scale: EffectScale) -> str:
    model, name, reference = scale.model, scale.feature.name, scale.view.reference
    assert reference
    is_offset = any(
        one.kind == CANCELLING and name in (one.feature, *one.others)
        for one in model.findings or ()
    )
    return "partly offset; " * is_offset + f"against {reference.name}"


def _levels(scale: EffectScale) -> Panel:
    solid, name = scale.bins[scale.solid[scale.bins]], scale.feature.name
    largest = np.argsort(-scale.term.cell_exposures[solid], kind="stable")[:_MOST_LEVELS]
    drawn = np.sort(solid[largest])
    if scale.feature.kind == "nominal":
        drawn = drawn[np.argsort(scale.effects.score[drawn], kind="stable")]
    places, nothing = np.arange(len(drawn), dtype=np.float64), np.empty(0)
    labels = [shortened(scale.labels[found], _LEVEL_LETTERS) for found in drawn]
    levels = len(scale.bins)
    return Panel(
        name,
        scale.title + f" ({len(drawn)} of {levels:,})" * (len(drawn) < levels),
        _note(scale),
        Ticks((-0.6, len(drawn) - 0.4), places.tolist(), labels),
        _marks(scale, drawn[:0], nothing),
        _marks(scale, drawn, places),
        nothing,
        drawn,
    )


def _numbers(scale: EffectScale) -> Panel:
    feature, rows, along = scale.feature, scale.term.counts[1:], scale.along
    shown, edges = np.flatnonzero(along.is_in_window), np.clip(along.edges, *along.window)
    values = shown + 1
    sides = np.column_stack([edges[shown], edges[shown + 1]]).ravel()
    ticks, missing = _value_ticks(scale, along), scale.bins[: int(scale.solid[MISSING])]
    start, end = along.window
    beside = start - _ROOM_FOR_MISSING * (end - start)
    if len(missing):
        ends = beside - 0.1 * (end - start), end
        ticks = Ticks(ends, [beside, *ticks.places], [MISSING_LABEL, *ticks.labels])
    deciles = np.searchsorted(rows.cumsum(), rows.sum() * np.arange(1, 10) / 10)
    return Panel(
        feature.name,
        axis_title(scale.model, feature.name) + f", {along.kind} scale" * (along.kind != LINEAR),
        _note(scale),
        ticks,
        _marks(scale, values, sides, 2),
        _marks(scale, missing, np.full(len(missing), beside)),
        along.centres[deciles],
        np.append(missing, values),
    )


def _value_ticks(scale: EffectScale, along: ValueAxis) -> Ticks:
    """Take a few of the full chart's ticks, or round numbers where it leaves them to plotly."""
    (start, end), feature = along.window, scale.feature
    codes = scale.model.schema.caption(feature.name).labels
    if feature.kind == "date" and along.kind == LINEAR:
        places = np.linspace(start, end, 7)[1::2].tolist()
        precision = len("2024-01-31" if end - start > 3 * 86_400_000 else "2024-01-31 12:00")
        labels = [value_text(place / 1000, "date")[:precision] for place in places]
    elif "tickvals" in along.layout:
        given = zip(along.layout["tickvals"], along.layout["ticktext"], strict=True)
        within = [(place, html.unescape(text)) for place, text in given if start <= place <= end]
        within = within[:: 1 + len(within) // (_MOST_LEVELS + 2 if codes else _MOST_TICKS + 2)]
        places, labels = [place for place, _ in within], [text for _, text in within]
    else:
        places = round_numbers(start, end, _MOST_TICKS + 1)
        labels = [number_text(place) for place in places]
    return Ticks(along.window, places, [shortened(codes.get(t, t), 18) for t in labels])
