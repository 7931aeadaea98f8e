"""A latitude and a longitude as a grid of cells on the ground."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.evaluation import Coordinates
from ebm_engine.explain.pairs import pair_scores
from ebm_engine.model import Model, Term, bins_by_position

_FEWEST_ACROSS, _MOST_ACROSS = 12, 70
_TAIL, _REACH = 0.01, 0.5  # a row is a stray beyond half of the middle 98%'s width from it


@dataclass(frozen=True)
class PlaceMap:
    """A PlaceMap has the edges of its cells in degrees, and a line in `cells` for each with rows.

    A line has the cell's `row` and `column`, its `rows`, and three means in the outcome's units:
    `observed`, `predicted`, and `effect`, which is what the two features and their pair do to the
    baseline prediction. `average` is the mean outcome. `strays` counts the rows that are far off
    the map, or have no place.
    """

    place: Coordinates
    latitudes: Floats
    longitudes: Floats
    cells: pd.DataFrame
    average: float
    strays: int

    @property
    def stretch(self) -> float:
        """Return how many times as long a degree of latitude is here as one of longitude."""
        return _stretch(self.latitudes)


def place_pair(model: Model, place: Coordinates) -> Term | None:
    return next((one for one in model.terms if set(one.features) == set(place[:2])), None)


def place_map(model: Model, place: Coordinates, klass: int, rows: Rows | None) -> PlaceMap | None:
    """Lay a fine grid over the training rows. Without them, only a pair knows where they were."""
    if rows is not None:
        return _from_rows(model, place, klass, rows)
    pair = place_pair(model, place)
    return None if pair is None else _from_pair(model, place, klass, pair)


def _stretch(latitudes: Floats) -> float:
    return float(1 / max(np.cos(np.radians((latitudes[0] + latitudes[-1]) / 2)), 0.1))


def _extent(values: Floats, weights: Floats | None = None) -> Floats:
    """Give the lowest and highest value that is not a stray."""
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], weights=weights, method="inverted_cdf")
    near = values[np.abs(values - (low + high) / 2) <= (0.5 + _REACH) * (high - low) * 1.001]
    return np.array([near.min(), near.max()]) if high > low else np.array([low - 0.01, low + 0.01])


def _effects(model: Model, scores: Floats, klass: int) -> Floats:
    inverse = model.loss.link.inverse
    return np.asarray((inverse(model.intercept + scores) - inverse(model.intercept))[..., klass])


def _from_rows(model: Model, place: Coordinates, klass: int, rows: Rows) -> PlaceMap | None:
    features = [model.features[position] for position in place[:2]]
    degrees = np.array([feature.numbers(rows.features[feature.name]) for feature in features])
    if not (is_shown := np.isfinite(degrees).all(axis=0) & (rows.weights_or_ones > 0)).any():
        return None
    extents = np.array([_extent(own[is_shown]) for own in degrees])
    is_shown &= ((degrees >= extents[:, :1]) & (degrees <= extents[:, 1:])).all(axis=0)
    lengths = np.ptp(extents, axis=1) * [_stretch(extents[0]), 1]
    across = np.clip(np.sqrt(is_shown.sum()) / 2, _FEWEST_ACROSS, _MOST_ACROSS)
    steps = np.ceil(across * lengths / lengths.max()).astype(int)
    edges = [
        np.linspace(low, high, own + 1) for (low, high), own in zip(extents, steps, strict=True)
    ]
    row, column = (
        np.searchsorted(own[1:-1], values[is_shown], side="right")
        for own, values in zip(edges, degrees, strict=True)
    )
    sums = _amounts(model, place, klass, rows.take(is_shown)).groupby([row, column]).sum()
    means = sums.drop(columns=["rows", "size"]).div(sums["size"], axis=0)
    cells = pd.concat([sums["rows"], means], axis=1).rename_axis(["row", "column"]).reset_index()
    average = float(sums["observed"].sum() / sums["size"].sum())
    return PlaceMap(place, edges[0], edges[1], cells, average, int((~is_shown).sum()))


def _amounts(model: Model, place: Coordinates, klass: int, rows: Rows) -> pd.DataFrame:
    """Give what each row adds to its cell's totals. A mean is a total over that of `size`."""
    bins, weights = model.bins(rows.features), rows.weights_or_ones
    own = [term for term in model.terms if set(term.features) <= set(place[:2])]
    effects = sum((term.contributions(bins) for term in own), np.zeros_like(rows.target))
    offset = np.zeros_like(rows.target) if rows.offset is None else rows.offset
    sizes = weights * np.exp(offset[:, 0]) if model.is_rate else weights
    predicted = model.loss.link.inverse(scores := model.sum_terms(bins, len(rows)) + offset)
    seen = model.loss.observations(rows.target, scores, rows.weights)
    return pd.DataFrame(
        {
            "rows": 1,
            "size": sizes,
            "effect": sizes * _effects(model, effects, klass),
            "predicted": weights * predicted[:, klass],
            "observed": weights * seen[:, klass],
        }
    )


def _from_pair(model: Model, place: Coordinates, klass: int, pair: Term) -> PlaceMap | None:
    classes = range(len(model.intercept))
    scores = np.stack([pair_scores(model, pair, one, with_mains=True) for one in classes], axis=-1)
    tables = {"rows": pair.counts, "effect": _effects(model, scores, klass)}
    for name, means in (("predicted", pair.predicted), ("observed", pair.observed)):
        tables[name] = np.full(pair.counts.shape, np.nan) if means is None else means[..., klass]
    sides = [pair.features.index(position) for position in place[:2]]
    tables = {name: table.transpose(sides)[1:, 1:] for name, table in tables.items()}
    latitudes, longitudes = (_edges(model, pair.features[at], pair.axes[at]) for at in sides)
    has_area = np.outer(np.diff(latitudes) > 0, np.diff(longitudes) > 0)
    row, column = np.nonzero(has_area & (tables["rows"] > 0))
    if not len(row):
        return None
    cells = pd.DataFrame(
        {"row": row, "column": column} | {name: one[row, column] for name, one in tables.items()}
    )
    strays = int(pair.counts.sum() - cells["rows"].sum())
    sizes = pair.cell_exposures.transpose(sides)[row + 1, column + 1]
    average = float(np.average(cells["observed"], weights=sizes))
    return PlaceMap(place, latitudes, longitudes, cells, average, strays)


def _edges(model: Model, position: int, axis: Ints) -> Floats:
    feature, main = model.features[position], model.main_term(position)
    weights = np.tile(main.counts[1:], 2).astype(float) if main else None
    low, high = _extent(np.concatenate([feature.lowest, feature.highest]), weights)
    cuts = [feature.cuts[bins[0] - 2] for bins in bins_by_position(axis)[2:]]
    return np.array([low, *cuts, high]).clip(low, high)
