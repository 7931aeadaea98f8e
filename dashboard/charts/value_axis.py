"""Where a numeric feature's bins go on the horizontal axis."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from dashboard.charts.theme import plain
from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain import value_range
from ebm_engine.model import Feature, Model, axis_title, value_texts
from ebm_engine.text import CLOCK_KINDS, DURATION, TIME, clock_step, count, value_text

AUTO, LINEAR, LOG, QUANTILE = "auto", "linear", "log", "quantile"
_ENOUGH_OF_THE_AXIS = 0.25  # for the middle 90% of the rows
_HISTOGRAM_BARS = 48
_NO_LOG = ("date", TIME)
_CLOCK_TICKS = 8
_DRAWABLE = 1e150


@dataclass(frozen=True, eq=False)
class ValueAxis:
    """A ValueAxis places a numeric feature's bins along a chart.

    `edges` are the places of the value bins' sides, and `lowest` and `highest` of their extreme
    values. `window` is the part that is in view.
    """

    kind: str
    edges: Floats
    lowest: Floats
    highest: Floats
    window: tuple[float, float]
    layout: dict[str, Any]

    @cached_property
    def centres(self) -> Floats:
        return (self.lowest + self.highest) / 2

    @cached_property
    def is_in_window(self) -> Flags:
        return (self.highest >= self.window[0]) & (self.lowest <= self.window[1])

    @cached_property
    def beyond_window(self) -> tuple[Flags, Flags]:
        """Mark the bins that have values before the window, and those that have some after it."""
        return self.lowest < self.window[0], self.highest > self.window[1]

    def without_tails(self, is_solid: Flags) -> "ValueAxis":
        """Narrow the window to the solid bins, with half a bin of room on a side that is cut."""
        low, high = value_range(self.lowest, self.highest, is_solid)
        room = (high - low) / max(2 * int(is_solid.sum()) - 2, 1)
        first, last = np.flatnonzero((self.highest >= low) & (self.lowest <= high))[[0, -1]]
        start = self.edges[0] if low == self.lowest[0] else max(low - room, self.edges[first])
        end = self.edges[-1] if high == self.highest[-1] else min(high + room, self.edges[last + 1])
        if last + 1 < len(self.lowest):  # a value on a cut belongs to the next bin
            end = min(end, np.nextafter(self.lowest[last + 1], -np.inf))
        return replace(self, window=(float(start), float(end))) if start < end else self

    def bar_starts(self) -> Ints:
        """Return the first bin of each histogram bar.

        Bars are whole bins, so their counts are exact.
        """
        least = np.ptp(self.window) / _HISTOGRAM_BARS
        starts = [0]
        for position in range(1, len(self.edges) - 1):
            if (
                min(
                    self.edges[position] - self.edges[starts[-1]],
                    self.edges[-1] - self.edges[position],
                )
                >= 0.7 * least
            ):
                starts.append(position)
        return np.array(starts)


def value_axis(
    feature: Feature, rows: Ints, wanted: str = AUTO, is_solid: Flags | None = None
) -> ValueAxis:
    """Return the `wanted` kind of axis or, for AUTO, one that spreads the rows out well.

    `rows` counts the training rows of each value bin. Tails outside `is_solid` are cut off.
    """

    def made(kind: str) -> ValueAxis:
        whole = _AXES[kind](feature)
        found = whole if is_solid is None or kind == QUANTILE else whole.without_tails(is_solid)
        if feature.bands is None or not rows.any():
            return found
        filled = np.flatnonzero(rows)
        first, last = whole.edges[[filled[0], filled[-1] + 1]].tolist()
        return replace(found, window=(max(found.window[0], first), min(found.window[1], last)))

    if wanted != AUTO:
        return made(LINEAR if wanted == LOG and feature.kind in _NO_LOG else wanted)
    shares = rows.cumsum() / max(rows.sum(), 1)
    low, high = np.minimum(np.searchsorted(shares, [0.05, 0.95]), len(rows) - 1)
    for kind in (LINEAR,) if feature.kind in _NO_LOG else (LINEAR, LOG):
        found = made(kind)
        edges, span = np.clip(found.edges, *found.window), np.ptp(found.window)
        if (edges[high + 1] - edges[low]) / span >= _ENOUGH_OF_THE_AXIS or (
            len(rows) <= 12 and np.diff(found.edges).min() > span / 60
        ):
            return found
    return _quantile(feature)


def value_title(model: Model, feature: Feature, along: ValueAxis, rows: Ints | None = None) -> str:
    """Title the axis, with a line on any rows that it leaves out, counted if `rows` is given."""
    title = plain(axis_title(model, feature.name), 80)
    title += "" if along.kind == LINEAR else f" ({along.kind} scale)"
    tails, ends = [], {"down": feature.lowest[0], "up": feature.highest[-1]}
    for is_beyond, (way, end) in zip(along.beyond_window, ends.items(), strict=True):
        if (is_beyond & _has_rows(model, feature)).any():
            size = "a few rows"
            if rows is not None:
                is_split = bool((is_beyond & along.is_in_window).any())
                size = "at most " * is_split + count(int(rows[is_beyond].sum()), "row")
            tails.append(f"{size} {way} to {plain(value_text(end, feature.kind))}")
    return title + f"<br><i>Beyond this axis: {', and '.join(tails)}</i>" * bool(tails)


def _has_rows(model: Model, feature: Feature) -> Flags | bool:
    """Only beside a special code or a band's edge can a bin be empty."""
    names = [one.name for one in model.features]
    main = None if feature.bands is None else model.main_term(names.index(feature.name))
    return True if main is None else main.counts[1:] > 0


def _placed(kind: str, feature: Feature, place: Any) -> ValueAxis:
    """Place the bins by this function, with all of them in view.

    An end bin with a single value gets as much room outside that value as inside.
    """
    lowest, cuts, highest = place(feature.lowest), place(feature.cuts), place(feature.highest)
    if len(cuts):
        most = (highest[-1] - lowest[0]) / (2 if len(cuts) < 12 else 40)
        before = min(cuts[0] - lowest[0], most) * (lowest[0] == highest[0])
        after = min(highest[-1] - cuts[-1] or most, most) * (lowest[-1] == highest[-1])
    else:
        before = after = max(abs(float(lowest[0])) / 10, 0.5) * (lowest[0] == highest[0])
    edges = np.concatenate([[lowest[0] - before], cuts, [highest[-1] + after]])
    window = float(edges[0]), float(edges[-1])
    return ValueAxis(kind, edges, lowest, highest, window, {"type": "linear"})


def _linear(feature: Feature) -> ValueAxis:
    if feature.kind == "date":
        placed = _placed(LINEAR, feature, lambda seconds: seconds * 1000)
        return replace(placed, layout={"type": "date"})
    placed = _placed(LINEAR, feature, lambda values: np.clip(values, -_DRAWABLE, _DRAWABLE))
    centres, layout = placed.centres, dict(placed.layout)
    if len(centres) <= 12 and (feature.lowest == feature.highest).all():
        layout |= {"tickvals": centres.tolist(), "ticktext": value_texts(feature, feature.lowest)}
    elif feature.kind in CLOCK_KINDS:
        low, high = feature.lowest[0], feature.highest[-1]
        step = clock_step((high - low) / _CLOCK_TICKS)
        ticks = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
        layout |= {"tickvals": ticks.tolist(), "ticktext": value_texts(feature, ticks)}
    return replace(placed, layout=layout)


def _log(feature: Feature) -> ValueAxis:
    """Return a log scale that turns linear around zero, if the values reach that far."""
    ends = np.concatenate([feature.lowest, feature.highest])
    sizes = np.abs(ends[ends != 0])
    smallest = float(np.floor(np.log10(sizes.min()))) if len(sizes) else 0.0

    def place(values: Floats) -> Floats:
        if ends.min() > 0:
            return np.log10(values)
        with np.errstate(divide="ignore"):
            powers = np.log10(np.abs(values)) - smallest
        return np.asarray(np.sign(values) * np.logaddexp(0, powers * np.log(10)) / np.log(10))

    largest = int(np.log10(sizes.max())) if len(sizes) else 0
    decades = largest - int(smallest) + 1
    steps = (1,) if decades > 4 else (1, 2, 5) if decades > 1 else (1, 1.5, 2, 3, 4, 5, 7)
    powers = range(int(smallest), largest + 1, 1 + decades // 10)
    sizes = np.array([float(f"{step}e{power}") for power in powers for step in steps])
    if feature.kind == DURATION:
        spaced = np.geomspace(10**smallest, 10.0 ** (largest + 1), 2 * _CLOCK_TICKS)
        sizes = np.unique([clock_step(size) for size in spaced])
    ticks = np.concatenate([-sizes, [0], sizes])
    ticks = ticks[(ticks >= ends.min()) & (ticks <= ends.max())]
    ticks = ticks if len(ticks) > 1 else np.unique([ends.min(), ends.max()])
    layout = {
        "type": "linear",
        "tickvals": place(ticks).tolist(),
        "ticktext": [value_text(tick, feature.kind) for tick in ticks],
    }
    return replace(_placed(LOG, feature, place), layout=layout)


def _quantile(feature: Feature) -> ValueAxis:
    edges = np.arange(len(feature.lowest) + 1.0)
    centres = np.array([(left + right) / 2 for left, right in pairwise(edges)])
    marked = np.unique(np.linspace(0, len(centres) - 1, 9).round().astype(int))
    texts = [plain(text) for text in value_texts(feature, feature.lowest[marked])]
    layout = {"type": "linear", "tickvals": centres[marked].tolist(), "ticktext": texts}
    return ValueAxis(QUANTILE, edges, centres, centres, (0.0, float(edges[-1])), layout)


_AXES = {LINEAR: _linear, LOG: _log, QUANTILE: _quantile}
