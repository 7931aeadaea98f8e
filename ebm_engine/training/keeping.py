"""Training around the terms that are kept from an earlier model."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.model import UNSEEN, Feature, Model, Term, as_levels
from ebm_engine.text import listing
from ebm_engine.training.fit import Fit


def fit_around(
    earlier: Model, rows: Rows, fit_rest: Callable[[Rows, Mapping[str, Feature]], Fit]
) -> Fit:
    """Fit the other terms to what the earlier model's `kept_terms` leave, and put those back.

    `fit_rest` is given the features whose bins must stay.
    """
    names = list(rows.features.columns)
    kept = [term for term in earlier.terms if earlier.feature_names(term) in earlier.kept_terms]
    old = {earlier.features[at].name: earlier.features[at] for t in kept for at in t.features}
    if absent := [name for name in old if name not in names]:
        raise ParameterError(f"A kept term needs the feature {listing(absent)}.")
    features = {name: _with_new_levels(one, rows.features[name]) for name, one in old.items()}
    bins = {names.index(name): one.bins(rows.features[name]) for name, one in features.items()}
    terms = []
    for term in kept:
        own = [features[name] for name in earlier.feature_names(term)]
        moved = replace(_padded(term, own), features=tuple(names.index(one.name) for one in own))
        terms.append(_counted(moved, moved.cells(bins), rows.weights))
    known = sum(term.contributions(bins) for term in terms)
    offset = np.asarray(known if rows.offset is None else known + rows.offset)
    fit = _with_terms(fit_rest(replace(rows, offset=offset), features), terms, earlier)
    return _balanced(fit, rows)


def _with_new_levels(feature: Feature, column: pd.Series) -> Feature:
    if not feature.has_levels:
        return feature
    new = as_levels(column[feature.bins(column) == UNSEEN])[1]
    bands = feature.bands
    if bands is not None:
        bands = np.append(bands, np.full(len(new), bands.max() + 1))
    return replace(feature, levels=(*feature.levels, *new), bands=bands)


def _padded(term: Term, features: list[Feature]) -> Term:
    """Give new levels the score that they had while they were unseen, which is zero."""
    axes = []
    for axis, feature in zip(term.axes, features, strict=True):
        added = np.arange(feature.n_bins - len(axis))
        axes.append(np.append(axis, axis.max() + 1 + added * (not term.is_pair)))
    more = [(0, axis.max() + 1 - size) for axis, size in zip(axes, term.counts.shape, strict=True)]
    tables = {
        name: np.pad(table, more + [(0, 0)] * (table.ndim - len(more)))
        for name in ("scores", "standard_errors", "counts", "edited", "bag_differences")
        if (table := getattr(term, name)) is not None
    }
    return Term(term.features, tuple(axes), **tables)


def _counted(term: Term, cells: np.ndarray, weights: Floats | None) -> Term:
    def total(values: Floats | None) -> np.ndarray:
        return np.bincount(cells, values, term.counts.size).reshape(term.counts.shape)

    shares = None if weights is None else total(weights / weights.mean())
    return replace(term, counts=total(None), weights=shares)


def _with_terms(fit: Fit, kept: list[Term], earlier: Model) -> Fit:
    """Put the kept terms in, in place of any stand-ins. They are the same in every bag."""
    model, (intercepts, *tables) = fit.model, fit.by_bag
    found = {t.features: (t, table) for t, table in zip(model.terms, tables, strict=True)}
    found |= {t.features: (t, np.zeros((*t.scores.shape, len(fit.left_out)))) for t in kept}
    places = {earlier.feature_names(term): at for at, term in enumerate(earlier.terms)}

    def place(entry: tuple[Term, Floats]) -> tuple[bool, int]:
        if not (term := entry[0]).is_pair:
            return False, term.features[0]
        return True, places.get(model.feature_names(term), len(places))

    terms, by_bag = zip(*sorted(found.values(), key=place), strict=True)
    model = replace(model, terms=terms, kept_terms=earlier.kept_terms)
    return fit._replace(model=model, by_bag=[intercepts, *by_bag])


def _balanced(fit: Fit, rows: Rows) -> Fit:
    """Set the intercept again, as the stand-ins had a part in it."""
    model = fit.model
    scores = model.sum_terms(model.bins(rows.features), len(rows))
    scores = scores if rows.offset is None else scores + rows.offset
    shift = rows.best_shift(model.loss, scores)
    fit = fit._replace(model=replace(model, intercept=model.intercept + shift))
    unseen = fit.bags().out_of_bag(rows)
    return fit._replace(out_of_bag=scores + shift if unseen is None else unseen)
