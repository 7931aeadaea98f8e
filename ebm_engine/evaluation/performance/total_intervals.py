"""95% intervals for the actual total of each cell of rows, given what was expected there.

A cell's variance comes from its own rows' scatter. With few events that is too small just when the
total is, so it is raised toward what the scatter of all rows implies.
"""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, gammaincinv, stdtrit

from ebm_engine.arrays import Floats, Ints
from ebm_engine.evaluation.performance.experience import Experience

Ends = tuple[Floats, Floats]
_LOW, _HIGH = 0.025, 0.975
_EVENTS_FOR_HALF_TRUST = 20
_ZEROS_OF_A_COUNT = 0.05


def total_intervals(rows: Experience, cells: Ints) -> Ends:
    """Give the interval's ends for each cell. The cells are numbered from 0."""
    loss = rows.model.loss
    with np.errstate(all="ignore"):
        if rows.model.classes is not None:
            return _of_shares(rows, cells)
        is_countlike = rows.actual.min() >= 0 and rows.weights @ rows.expected > 0
        if loss.link.is_additive:
            is_countlike &= (rows.actual == 0).mean() >= _ZEROS_OF_A_COUNT
        if not is_countlike:
            return _of_any_numbers(rows, cells)
        if loss.variance_power >= 2 and rows.actual.min() > 0:
            return _of_amounts(rows, cells)
        return _of_events(rows, cells)


def _own_variance(rows: Experience, cells: Ints, sizes: Floats) -> tuple[Floats, Floats]:
    """Give each total's variance by its own rows, and the number of independent rows or groups.

    A cell's overall miss is not scatter, so it is first taken out in proportion to `sizes`.
    """
    misses = rows.actual - rows.expected
    overall = np.nan_to_num(rows.totals(cells, misses) / rows.totals(cells, sizes))
    scatter, weights = rows.weights * (misses - overall[cells] * sizes), rows.weights * sizes
    if rows.groups is not None:
        units, found = pd.factorize(rows.groups.astype(np.int64) * len(overall) + cells)
        scatter, weights = (np.bincount(units, one).astype(float) for one in (scatter, weights))
        cells = found % len(overall)
    count = np.nan_to_num(np.bincount(cells, weights) ** 2 / np.bincount(cells, weights**2))
    correction = np.where(count > 1.001, count / (count - 1), 0)
    return np.asarray(np.bincount(cells, scatter**2) * correction, np.float64), count


def _pooled_variance(rows: Experience, cells: Ints, means: Floats, power: float) -> Floats:
    """Give each total's variance if every row's is one multiple of `means ** power`.

    A weight may say how many rows one stands for, or how precise it is. The larger answer holds.
    """
    squares = np.square(rows.weights * (rows.actual - means)).sum() / max(1 - 1 / len(rows), 0)
    shapes = [rows.totals(cells, means**power * times) for times in (1.0, rows.weights)]
    return np.asarray(np.maximum(*(squares * shape / shape.sum() for shape in shapes)))


def _blended(own: Floats, pooled: Floats, events: Floats) -> Floats:
    trust = events / (events + _EVENTS_FOR_HALF_TRUST)
    return np.asarray(np.maximum(own, trust * own + (1 - trust) * pooled))


def _balanced(rows: Experience) -> Floats:
    """Scale the predictions to the actual total, and keep them above zero."""
    means = np.maximum(rows.expected, 1e-3 * np.abs(rows.expected).mean())
    return np.asarray(means * ((rows.weights @ rows.actual) / (rows.weights @ means) or 1))


def _of_events(rows: Experience, cells: Ints) -> Ends:
    """Use the gamma interval, whose upper end allows for one more event of the usual size.

    For plain Poisson counts that is the exact interval, and no event gives 0 to 3.7.
    """
    means, actual = _balanced(rows), rows.totals(cells, rows.actual)
    size = _pooled_variance(rows, cells, means, 1) / rows.totals(cells, means)
    if (rows.actual == np.round(rows.actual)).all() and (rows.actual == 0).any():
        least = rows.totals(cells, rows.weights * means) / rows.totals(cells, means)
        size = np.fmax(size, least)  # too few events can hide even the scatter of a Poisson count
    own, count = _own_variance(rows, cells, means)
    events = np.minimum(count, np.bincount(cells, rows.actual > 0))
    variance = _blended(own, size * actual, events)

    def quantile(mean: Floats, spread: Floats, share: float) -> Floats:
        end = gammaincinv(mean**2 / spread, share) * spread / mean
        return np.where((spread == 0) | (mean == 0), mean, end)

    return quantile(actual, variance, _LOW), quantile(actual + size, variance + size**2, _HIGH)


def _of_amounts(rows: Experience, cells: Ints) -> Ends:
    """Use the interval for the mean of gamma amounts, which reaches further up than down."""
    means, actual = _balanced(rows), rows.totals(cells, rows.actual)
    pooled = _pooled_variance(rows, cells, means, 2) * (actual / rows.totals(cells, means)) ** 2
    own, count = _own_variance(rows, cells, means)
    shape = actual**2 / _blended(own, pooled, count)
    lower, upper = (
        np.where(np.isinf(shape), actual, actual * shape / gammaincinv(shape, share))
        for share in (_HIGH, _LOW)
    )
    return lower, upper


def _of_any_numbers(rows: Experience, cells: Ints) -> Ends:
    """Use Student's interval."""
    actual = rows.totals(cells, rows.actual)
    means = rows.expected + np.average(rows.actual - rows.expected, weights=rows.weights)
    own, count = _own_variance(rows, cells, np.ones(len(rows)))
    variance = _blended(own, _pooled_variance(rows, cells, means, 0), count - 1)
    freedom = np.minimum(count - 1 + _EVENTS_FOR_HALF_TRUST, len(rows) - 1)
    reach = stdtrit(freedom, _HIGH) * np.sqrt(variance)
    return actual - reach, actual + reach


def _of_shares(rows: Experience, cells: Ints) -> Ends:
    """Use the exact binomial interval, for as many plain rows as would vary as these do."""
    weight, chances = rows.totals(cells), np.clip(rows.expected, 1e-9, 1 - 1e-9)
    share, expected = (rows.totals(cells, one) / weight for one in (rows.actual, chances))
    by_model = (
        expected * (1 - expected) / rows.totals(cells, rows.weights * chances * (1 - chances))
    )
    own, count = _own_variance(rows, cells, np.ones(len(rows)))
    is_mixed = (share > 0) & (share < 1) & (own > 0)
    size = np.where(is_mixed, weight**2 * np.minimum(by_model, share * (1 - share) / own), count)
    hits, misses = size * share, size * (1 - share)
    lower = np.where(share > 0, betaincinv(hits, misses + 1, _LOW), 0)
    upper = np.where(share < 1, betaincinv(hits + 1, misses, _HIGH), 1)
    return lower * weight, upper * weight
