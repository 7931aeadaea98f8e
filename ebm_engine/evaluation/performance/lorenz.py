"""How well predictions rank the rows: the Lorenz curve's Gini and KS."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.evaluation.performance.experience import Experience

_SLICES, _BLOCKS, _RESAMPLES = 200, 400, 400


def _gini_and_ks(exposure: Floats, actual: Floats, of_class: bool) -> Floats:
    """Measure totals that are in order of predicted rate along their last axis.

    A class is set against the other rows, which gives the usual 2 AUC - 1 and KS.
    """
    across = exposure - actual if of_class else exposure
    x, y = (one / one.sum(axis=-1, keepdims=True) for one in (across, actual))
    area = (x * (y.cumsum(axis=-1) - y / 2)).sum(axis=-1)
    return np.array([1 - 2 * area, np.abs((x - y).cumsum(axis=-1)).max(axis=-1)])


def ranking_table(rows: Experience) -> pd.DataFrame:
    """Tabulate Gini and KS with bootstrap intervals. Rows with one prediction count as one step."""
    of_class, note = rows.model.classes is not None, ""
    weighed = rows.actual[rows.weights > 0]
    if of_class and weighed.min() == weighed.max():
        note = "the rows hold only one class"
    elif weighed.min() < 0 or not weighed.any():
        note = "the target is negative in some rows, or zero in all"
    figures = np.full((2, 3), np.nan) if note else _with_intervals(rows, of_class)
    names = pd.Index(["gini", "ks"], name="metric")
    return pd.DataFrame(figures, names, ["value", "lower", "upper"]).assign(note=note)


def _with_intervals(rows: Experience, of_class: bool) -> Floats:
    steps = np.unique(rows.rates, return_inverse=True)[1]
    exposure = rows.totals(steps, rows.exposures)
    values = _gini_and_ks(exposure, rows.totals(steps, rows.actual), of_class)
    # Resampling random blocks of rows, in slices of the curve, costs the same for any table.
    rng = np.random.default_rng(0)
    units = np.arange(len(rows)) if rows.groups is None else pd.factorize(rows.groups)[0]
    blocks = (rng.permutation(units.max() + 1) % _BLOCKS)[units]
    middles = (exposure.cumsum() - exposure / 2) / exposure.sum()
    cells = blocks * _SLICES + np.minimum(middles * _SLICES, _SLICES - 1).astype(np.intp)[steps]
    draws = rng.poisson(size=(1 + _RESAMPLES, _BLOCKS)).astype(np.float64)
    draws[0] = 1
    exposures, actuals = (
        draws @ np.bincount(cells, rows.weights * one, _BLOCKS * _SLICES).reshape(_BLOCKS, -1)
        for one in (rows.exposures, rows.actual)
    )
    with np.errstate(all="ignore"):
        drawn = _gini_and_ks(exposures, actuals, of_class)
    moves = drawn[:, np.isfinite(drawn).all(axis=0)] - drawn[:, :1]
    ends = values + np.quantile(moves, [0.025, 0.975], axis=1)
    return np.column_stack([values, np.clip(ends, [-1, 0], 1).T])
