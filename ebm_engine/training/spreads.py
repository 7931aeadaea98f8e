"""Learning the size of a regression's errors, from the rows that its bags left out."""

from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.model import ERROR_SHARES, WIDTH_LOSS, Model, Schema, Spread, Term, rounded
from ebm_engine.training.fit import fit_model
from ebm_engine.training.outliers import with_limited_weights
from ebm_engine.training.settings import TrainingSettings

_MOST_BANDS, _ROWS_IN_A_BAND = 32, 80
_MOST_GROUPS, _ROWS_IN_A_GROUP = 5, 600
_MOST_FITTED, _TOLERANCE = 40_000, 1e-3
_USUAL_ERRORS = 0.995  # larger ones count as that large while sizes are learned
_LEAST_SIZE, _DIGITS = 1e-3, 7


def with_spread(
    model: Model, rows: Rows, out_of_bag: Floats | None, left_out: Flags, settings: TrainingSettings
) -> Model:
    """Give the model its intervals, if the settings ask. `left_out` is by bag and row."""
    if not settings.intervals or model.predicts_chances or out_of_bag is None:
        return model
    if settings.outliers == "auto":
        rows = with_limited_weights(rows, model.loss, warns=False)
    unseen = np.flatnonzero(left_out.any(axis=0))
    rows, out_of_bag = rows.take(unseen), out_of_bag[unseen]
    power = 0.0 if model.loss.link.is_additive else model.loss.variance_power / 2
    scores, weights = out_of_bag[:, 0], rows.weights_or_ones / rows.weights_or_ones.mean()
    errors = (rows.values - model.loss.link.inverse(scores)) * np.exp(-power * scores)
    cuts = _cuts(scores)
    bands = np.searchsorted(cuts, scores, side="right")
    sizes = _sizes(bands, np.abs(errors), weights)
    errors = errors / sizes[bands]
    terms, effects = _width_terms(model, rows, np.abs(errors), settings)
    errors = errors / np.exp(effects)

    shares = (np.cumsum(counts := np.bincount(bands)) - counts / 2) / len(rows)
    most = np.clip(len(rows) // _ROWS_IN_A_GROUP, 1, _MOST_GROUPS)
    groups = np.unique((shares * most).astype(np.intp), return_inverse=True)[1]
    members = [groups[bands] == group for group in range(groups.max() + 1)]
    is_never_negative = bool(rows.values.min() >= 0)
    is_zero = (rows.values == 0) & is_never_negative
    spread = Spread(
        terms,
        power,
        cuts,
        sizes,
        groups,
        np.array([_at_shares(errors[own], weights[own]) for own in members]),
        np.bincount(bands, weights * is_zero) / np.bincount(bands, weights).clip(1e-30),
        is_never_negative,
        model.version,
    )
    return replace(model, spread=spread)


def _cuts(scores: Floats) -> Floats:
    """Cut the scores into bands of equal rows, and the outer two in half again while rows last."""
    share = 1 / np.clip(len(scores) // _ROWS_IN_A_BAND, 1, _MOST_BANDS)
    shares = [*np.arange(share, 1 - share / 2, share)]
    while (share := share / 2) * len(scores) >= _ROWS_IN_A_BAND and share > 1e-3:
        shares += [share, 1 - share]
    ordered = np.sort(scores)
    found = np.unique(ordered[(np.array(shares) * len(scores)).astype(np.intp)])
    found = found[found > ordered[0]]
    # Halfway, so that a score which many rows share is on the same side in every export.
    return np.asarray((found + ordered[np.searchsorted(ordered, found) - 1]) / 2)


def _sizes(bands: Ints, misses: Floats, weights: Floats) -> Floats:
    """Give each band's mean miss, smoothed with its neighbours'."""
    misses = np.minimum(misses, np.quantile(misses, _USUAL_ERRORS) or np.inf)
    totals, sizes = np.bincount(bands, misses * weights), np.bincount(bands, weights)
    usual = totals.sum() / sizes.sum() or 1.0
    logs = np.log(np.maximum(totals / np.maximum(sizes, 1e-30), _LEAST_SIZE * usual))
    return np.exp(np.convolve(np.pad(logs, 1, "edge"), [0.25, 0.5, 0.25], "valid"))


def _width_terms(
    model: Model, rows: Rows, misses: Floats, settings: TrainingSettings
) -> tuple[tuple[Term, ...], Floats]:
    """Fit main effects to the relative misses, and give each row's sum, unseen where it can be."""
    misses = np.minimum(misses, np.quantile(misses, _USUAL_ERRORS))
    features = {model.features[at].name: model.features[at] for at in model.used_features}
    if not (features and misses.any()):
        return (), np.zeros(len(rows))
    table = Rows(rows.features[list(features)], Schema(), misses, None, rows.weights)
    fitted = np.sort(np.random.default_rng(0).permutation(len(rows))[:_MOST_FITTED])
    groups = None if rows.groups is None else np.unique(rows.groups[fitted], return_inverse=True)[1]
    plain = TrainingSettings(
        interactions=0,
        early_stopping_tolerance=_TOLERANCE,
        min_samples_leaf=settings.min_samples_leaf,
        n_jobs=settings.n_jobs,
        random_state=settings.random_state,
    )
    some = replace(table.take(fitted), groups=groups)
    fit = fit_model(some, WIDTH_LOSS, plain, None, features)
    effects = np.empty((len(rows), 1))
    if len(fitted) < len(rows):
        effects = fit.model.sum_terms(fit.model.bins(table.features), len(rows))
    effects[fitted] = fit.out_of_bag
    terms = tuple(
        Term(
            (model.used_features[term.features[0]],),
            term.axes,
            rounded(term.scores, _DIGITS),
            rounded(term.standard_errors, _DIGITS),
            term.counts,
            observed=np.zeros_like(term.scores),
        )
        for term in fit.model.terms
        if term.scores.any()
    )
    return terms, effects[:, 0] - fit.model.intercept[0]


def _at_shares(errors: Floats, weights: Floats) -> Floats:
    """Give quantiles that allow for one more row, which may lie beyond them all."""
    order = np.argsort(errors)
    shares = weights[order].cumsum() - weights[order] / 2 + weights.mean() / 2
    return np.asarray(
        np.interp(ERROR_SHARES, shares / (weights.sum() + weights.mean()), errors[order])
    )
