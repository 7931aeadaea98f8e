"""What a model keeps of its training rows: each cell's means, and each feature's influence."""

from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model.attribution import BY_FEATURE, BY_GROUP, parts_of, scores_by_part
from ebm_engine.model.grouping import with_suggested_groups
from ebm_engine.model.influences import Influence
from ebm_engine.model.model import Model
from ebm_engine.model.terms import Bins, Term, rounded

_DIGITS_IN_A_PAIR = 6
_MOST_ROWS = 30_000  # a mean size is then good to about 1%


def with_cell_means(
    model: Model, bins: Bins, target: Floats, weights: Floats | None, offset: Floats | None
) -> Model:
    """Record in every term what was observed in each cell, and what the whole model predicts."""
    scores, link = model.sum_terms(bins, len(target)), model.loss.link
    expected = link.inverse(scores := scores if offset is None else scores + offset)
    amounts = np.vstack([model.loss.observations(target, scores, weights).T, expected.T])
    if weights is not None:
        weights = weights / weights.mean()  # as in the terms' own `weights`
        amounts *= weights
    exposures = weights
    if model.is_rate and offset is not None:
        exposures = np.exp(offset[:, 0]) * (1 if weights is None else weights)

    def described(term: Term) -> Term:
        cells, shape = term.cells(bins), term.counts.shape

        def total(values: Floats | None) -> Floats:
            sums = np.bincount(cells, values, term.counts.size)[: term.counts.size]
            return sums.reshape(shape).astype(np.float64)

        sizes = total(exposures)
        means = _finite(np.stack([*map(total, amounts)]) / np.where(sizes > 0, sizes, 1))
        if not (model.loss.fits_mean or term.is_pair):  # a pair's cells are shown in larger ones
            means = means.clip(*link.bounds)
        observed, predicted = (
            rounded(half, _DIGITS_IN_A_PAIR) if term.is_pair else half
            for half in np.moveaxis(means.reshape(2, -1, *shape), 1, -1).copy()
        )
        is_usual = (np.abs(sizes - term.cell_weights) <= 1e-6 * term.cell_weights).all()
        own = None if is_usual else _finite(sizes)
        return replace(term, observed=observed, predicted=predicted, exposures=own)

    return replace(model, terms=tuple(map(described, model.terms)))


def _finite(values: Floats) -> Floats:
    return values if np.isfinite(values).all() else np.nan_to_num(values)


def with_influences(
    model: Model, bins: Bins, rows: int, weights: Floats | None, offset: Floats | None
) -> Model:
    """Measure each feature and each group, the suggested ones too, on the rows or a sample."""
    chosen: Ints | slice = slice(None)
    if rows > _MOST_ROWS:
        chosen, rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False), _MOST_ROWS
    bins = {at: found[chosen] for at, found in bins.items()}
    weights = np.ones(rows) if weights is None else weights[chosen]
    offset = None if offset is None else offset[chosen]
    exposure = weights.sum()
    if model.is_rate and offset is not None:
        exposure = weights @ np.exp(offset[:, 0])
    grouped, found = with_suggested_groups(model), {}
    for by in (BY_FEATURE, BY_GROUP) if grouped.schema.groups else (BY_FEATURE,):
        parts = parts_of(grouped, by)
        sizes = np.zeros((2, len(parts), len(model.intercept)))
        for batch, start, table in scores_by_part(model, parts, bins, rows, offset):
            restated = model.loss.link.in_outcome_units(start, table)
            sizes[0] += np.einsum("r,rpc->pc", weights[batch], np.abs(table)) / weights.sum()
            sizes[1] += np.einsum("r,rpc->pc", weights[batch], np.abs(restated)) / exposure
        for part, on_score, on_outcome in zip(parts, *np.nan_to_num(sizes).tolist(), strict=True):
            names = tuple(model.features[at].name for at in part.features)
            found[names] = Influence(names, tuple(on_score), tuple(on_outcome))
    return replace(model, influences=tuple(found.values()))


def without_measurements(model: Model) -> Model:
    """Drop what any edit outdates, as it rests on the whole model's predictions."""
    terms = (t if t.predicted is None else replace(t, predicted=None) for t in model.terms)
    return replace(model, terms=tuple(terms), influences=())
