"""A fit that a few extreme weights or targets cannot wreck."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.errors import warn
from ebm_engine.model import Loss
from ebm_engine.text import count, number_text
from ebm_engine.training.extremes import extreme_targets, heaviest_rows
from ebm_engine.training.fit import Fit

_MOST_REFITS = 3
_CLEARLY_BETTER = 0.99
_HOW_TO_KEEP = "To give them their full say, set outliers to keep."


def with_limited_weights(rows: Rows, loss: Loss, warns: bool = True) -> Rows:
    heavy, factors = heaviest_rows(rows, loss)
    if not len(heavy):
        return rows
    if warns:
        warn(
            f"{count(len(heavy), 'row')} had up to {number_text(1 / factors.min(), 3)} times the "
            f"weight or exposure of any other, and counted only as much as the next. {_HOW_TO_KEEP}"
        )
    weights = rows.weights_or_ones.copy()
    weights[heavy] *= factors
    return replace(rows, weights=weights)


def fit_despite_outliers(rows: Rows, fit_to: Callable[[Rows], Fit]) -> Fit:
    """Fit all the rows and, if a few targets are extreme, fit again without those.

    Isolated targets stay out. Those that belong to a heavy tail stay out of the shapes only if the
    other rows are then predicted better, and the intercept keeps their amount in the total.
    """
    fit = fit_to(rows)
    kept, counted = np.full(len(rows), True), np.full(len(rows), True)
    for _ in range(_MOST_REFITS):
        if fit.stopped or not fit.left_out.any():
            break
        some = rows if kept.all() else rows.take(kept)
        suspects = extreme_targets(some, fit.model, fit.out_of_bag[kept])
        positions = np.flatnonzero(kept)[
            suspects.isolated if suspects.isolated.size else suspects.rows
        ]
        if not len(positions):
            break
        fewer = _without(kept, positions)
        refit = _for_all_rows(fit_to(rows.take(fewer)), rows, fewer)
        # The new scores are not spoiled, so they tell better whether the rows are a tail.
        judged = extreme_targets(some, fit.model, refit.out_of_bag[kept]).isolated
        wrong = np.intersect1d(positions, np.flatnonzero(kept)[judged])
        real = _without(counted, wrong)
        if (real != fewer).any():
            refit = _with_total_of(refit, rows, real)
        if not len(wrong) and _loss(refit, rows, fewer) > _CLEARLY_BETTER * _loss(fit, rows, fewer):
            break
        fit, kept, counted = refit, fewer, real
    _tell(rows, ~counted, "had no say in training, so predictions allow for no such amounts")
    _tell(rows, counted & ~kept, "raise every prediction alike, and have no say in the shapes")
    return fit


def _without(chosen: Flags, positions: Ints) -> Flags:
    fewer = chosen.copy()
    fewer[positions] = False
    return fewer


def _scores(fit: Fit, rows: Rows) -> Floats:
    scores = fit.model.sum_terms(fit.model.bins(rows.features), len(rows))
    return scores if rows.offset is None else scores + rows.offset


def _for_all_rows(fit: Fit, rows: Rows, fitted: Flags) -> Fit:
    """Add the rows that were not fitted, as rows that every bag left out."""
    left_out = np.full((len(fit.left_out), len(rows)), True)
    scores = np.empty((len(rows), 1))
    left_out[:, fitted], scores[fitted] = fit.left_out, fit.out_of_bag
    scores[~fitted] = _scores(fit, rows.take(~fitted))
    return fit._replace(left_out=left_out, out_of_bag=scores)


def _with_total_of(fit: Fit, rows: Rows, chosen: Flags) -> Fit:
    model, link, rows = fit.model, fit.model.loss.link, rows.take(chosen)
    actual, predicted = (
        link.apply(np.average(values, axis=0, weights=rows.weights))
        for values in (rows.target, link.inverse(_scores(fit, rows)))
    )
    model = rows.observed_by(replace(model, intercept=model.intercept + actual - predicted))
    return fit._replace(model=model, out_of_bag=fit.out_of_bag + actual - predicted)


def _loss(fit: Fit, rows: Rows, chosen: Flags) -> float:
    weights = rows.weights_or_ones[chosen]
    return fit.model.loss.measure(rows.target[chosen], fit.out_of_bag[chosen], weights)


def _tell(rows: Rows, chosen: Flags, fate: str) -> None:
    if values := [number_text(value, 7) for value in rows.values[chosen]]:
        shown = "; ".join(values[:5]) + "; …" * (len(values) > 5)
        warn(
            f"Extreme values of {rows.name or 'y'} in {count(len(values), 'row')} "
            f"({shown}) {fate}. {_HOW_TO_KEEP}"
        )
