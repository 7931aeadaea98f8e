"""The panel beside a shape: what the whole model predicts for those rows, and what was observed."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dashboard.charts.effects import EffectScale
from dashboard.charts.sharing import shared
from dashboard.charts.theme import FADED, LINE, OBSERVED, axis, hover, plain, rows_text
from dashboard.charts.value_axis import ValueAxis
from ebm_engine.arrays import Flags, Floats, Ints, Labels
from ebm_engine.explain import range_without_tails
from ebm_engine.model import (
    THIN_ROWS,
    Feature,
    Model,
    Term,
    outcome_name,
    outcome_unit,
    shown_labels,
)

PREDICTED_NAME, OBSERVED_NAME = "The whole model predicts", "Observed"
_LEAST_SHARE = 0.02  # of the rows, in a range whose mean is drawn
_FEW_VALUES = 31


class Means(NamedTuple):
    """Means has a mean outcome and prediction for each of some bins or ranges, and its place."""

    labels: Labels
    rows: Ints
    observed: Floats
    predicted: Floats
    places: Floats

    def only(self, chosen: Flags) -> "Means":
        return Means._make(part[chosen] for part in self)


def bin_means(scale: EffectScale, bins: Ints, places: Floats) -> Means:
    labels = np.array([scale.labels[found] for found in bins], object)
    observed, predicted = scale.means
    return Means(labels, scale.term.counts[bins], observed[bins], predicted[bins], places)


def _range_starts(feature: Feature, counts: Ints, along: ValueAxis) -> Ints:
    """Join the histogram's bars until each has enough rows for a steady mean."""
    if len(counts) <= _FEW_VALUES and (feature.lowest == feature.highest).all():
        return np.arange(len(counts))
    before = np.append(0, counts.cumsum())
    least, starts = max(THIN_ROWS, min(_LEAST_SHARE * before[-1], 500)), [0]
    for start in along.bar_starts()[1:]:
        if min(before[start] - before[starts[-1]], before[-1] - before[start]) >= least:
            starts.append(int(start))
    return np.array(starts)


@shared
def _ranges(model: Model, term: Term, along: ValueAxis) -> tuple[Ints, Labels, Ints, Floats]:
    """Give each range's first value bin, its label, its rows and its place.

    The place is that of its middle row, which one wild value cannot move.
    """
    feature, counts = model.features[term.features[0]], term.counts[1:]
    starts = _range_starts(feature, counts, along)
    rows = np.add.reduceat(counts, starts)
    middles = np.searchsorted(counts.cumsum(), rows.cumsum() - rows / 2)
    range_of_bin = np.searchsorted(starts, np.arange(feature.n_bins), side="left")
    labels = np.array(shown_labels(model, feature, range_of_bin)[1:], object)
    return starts, labels, rows, along.centres[middles]


def range_means(scale: EffectScale) -> Means:
    """Give a number's means by range."""
    starts, labels, rows, places = _ranges(scale.model, scale.term, scale.along)
    sizes = scale.term.cell_exposures[1:]
    totals = np.add.reduceat(sizes, starts)
    observed, predicted = (
        np.add.reduceat(means[1:] * sizes, starts) / np.where(totals > 0, totals, np.nan)
        for means in scale.means
    )
    return Means(labels, rows, observed, predicted, places)


def with_range_means(table: pd.DataFrame, scale: EffectScale) -> pd.DataFrame:
    """Put the means that are drawn beside each of their bins, for the chart's CSV."""
    means, starts = range_means(scale), _ranges(scale.model, scale.term, scale.along)[0]
    columns = {
        "range": means.labels,
        "range_observed": means.observed,
        "range_predicted": means.predicted,
    }
    drawn = pd.DataFrame(columns, index=starts + 1).dropna(axis=1, how="all")
    return table.join(drawn.reindex(table.index, method="ffill"))


def mean_traces(scale: EffectScale, means: Means, way: str, **more: Any) -> list[dict[str, Any]]:
    """Draw the means on the axis `way`, which is "x" or "y". Along a number, a line joins them."""
    means, title = means.only((means.rows > 0) & ~np.isnan(means.observed)), plain(scale.title, 60)
    parts = means.labels, means.rows, means.observed, means.predicted
    texts = [
        f"<b>{title}: {plain(value)}</b><br>{rows_text(rows)}<br>{scale.means_text(*both)}"
        for value, rows, *both in zip(*(part.tolist() for part in parts), strict=True)
    ]
    common = {
        "type": "scatter",
        "y" if way == "x" else "x": means.places.tolist(),
        **more,
    }
    opacity = np.where(means.rows < THIN_ROWS, FADED, 1).tolist()
    diamond = {"color": OBSERVED, "symbol": "diamond", "size": 7, "opacity": opacity}
    observed = {"name": OBSERVED_NAME, "mode": "markers", "marker": diamond, **hover(texts)}
    traces = [{**common, **observed, way: means.observed.tolist()}]
    if scale.term.predicted is not None:
        ring = {"color": LINE, "symbol": "circle-open", "size": 11, "opacity": opacity}
        predicted = {
            "name": PREDICTED_NAME,
            "mode": "lines" if way == "y" and len(means.rows) > 1 else "markers",
            "marker": ring | {"line": {"width": 1.5}},
            "line": {"color": LINE, "width": 1.5},
            "hoverinfo": "skip",
        }
        traces.insert(0, {**common, **predicted, way: means.predicted.tolist()})
    return traces


def mean_range(scale: EffectScale, *sets: Means) -> tuple[float, float]:
    rows = np.concatenate([one.rows for one in sets])
    values = np.concatenate([np.column_stack([one.observed, one.predicted]) for one in sets])
    values, is_solid = values[rows > 0], (rows[rows > 0] >= THIN_ROWS) | (not scale.view.cut_tails)
    if not (is_known := np.isfinite(values)).any():
        return 0.0, 1.0
    flags = np.broadcast_to(is_solid[:, None], values.shape)
    low, high = range_without_tails(values[is_known], flags[is_known])
    margin = 0.1 * (high - low or abs(high)) or 1.0
    return low - margin, high + margin


def off_scale_means(
    traces: list[dict[str, Any]], ends: tuple[float, float], way: str
) -> list[dict[str, Any]]:
    """Point outwards at each observed mean beyond `ends`."""
    observed, other = traces[-1], "y" if way == "x" else "x"
    values = np.array(observed[way])
    if not len(off := np.flatnonzero((values < ends[0]) | (values > ends[1]))):
        return []
    lower, higher = ("left", "right") if way == "x" else ("down", "up")
    symbols = [f"triangle-{higher if value > ends[1] else lower}" for value in values[off]]
    marks = {
        "name": f"{OBSERVED_NAME}, off the scale",
        way: np.clip(values[off], *ends).tolist(),
        **{part: [observed[part][at] for at in off] for part in (other, "hovertext")},
        "marker": {"color": OBSERVED, "size": 8, "symbol": symbols, "opacity": FADED + 0.15},
        "cliponaxis": False,
        "showlegend": False,
    }
    return [observed | marks]


def mean_axis(scale: EffectScale, ends: tuple[float, float], **more: Any) -> dict[str, Any]:
    model, outcome = scale.model, plain(outcome_name(scale.model, scale.klass), 32)
    if model.predicts_chances:
        return axis(f"Share with {outcome}", range=list(ends), tickformat=".2~%", nticks=5, **more)
    unit = outcome_unit(model)
    what = model.loss.estimates.capitalize() + " of" * (not model.loss.fits_mean)
    title = f"{what} {outcome}" + f" ({plain(unit, 20)})" * bool(unit) + plain(scale.per, 44)
    return axis(title, range=list(ends), nticks=5, **more)
