"""New scores for some bins of one term. Tables have a trailing class axis."""

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.model import Feature

_SMOOTHING_WIDTH = 0.06  # of the chosen bins, as the bell curve's standard deviation
_MOST_NEIGHBOURS = 2000


def _within(new: Floats, old: Floats) -> Floats:
    """Clip new scores to the old ones' range, so that rounding cannot dent a monotone shape."""
    return np.asarray(np.clip(new, old.min(axis=0), old.max(axis=0)))


def flattened(scores: Floats, cell_weights: Floats) -> Floats:
    mean = np.average(scores, axis=0, weights=cell_weights + 1e-12)
    return np.broadcast_to(_within(mean, scores), scores.shape)


def interpolated(scores: Floats, places: Floats) -> Floats:
    """Return a straight line from the first bin's score to the last one's."""
    way = (places / 2 - places[0] / 2) / (places[-1] / 2 - places[0] / 2)
    return _within(scores[0] + np.outer(way, scores[-1] - scores[0]), scores[[0, -1]])


def smoothed(scores: Floats, cell_weights: Floats) -> Floats:
    """Fit local straight lines, which unlike a moving mean leave a steady slope as it is.

    Bins weigh the root of their rows, so that one large heap does not drag its neighbours.
    """
    width = np.clip(_SMOOTHING_WIDTH * len(scores), 1, _MOST_NEIGHBOURS / 8)
    steps = np.arange(-round(4 * width), round(4 * width) + 1)
    bell, weights = np.exp(-0.5 * (steps / width) ** 2), np.sqrt(cell_weights) + 1e-6

    def moment(values: Floats, power: int) -> Floats:
        return np.correlate(np.pad(values * weights, steps[-1]), bell * steps**power)

    total, lean, reach = (moment(np.ones(len(scores)), power) for power in range(3))
    fits = [reach * moment(column, 0) - lean * moment(column, 1) for column in scores.T]
    fitted = np.column_stack(fits) / (total * reach - lean**2)[:, None]
    return np.where(np.isclose(fitted, scores, rtol=1e-12, atol=0), scores, fitted)


def bin_places(feature: Feature) -> Floats:
    """Return where each bin lies along the feature. Ordered levels are evenly spaced."""
    if feature.has_levels:
        return np.arange(float(feature.n_bins))
    return np.append(np.nan, feature.lowest / 2 + feature.highest / 2)
