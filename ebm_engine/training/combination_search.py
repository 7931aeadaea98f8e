"""Combinations of two categories that a model would gain by, where a pair's table is too coarse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import combined, why_text_identifies
from ebm_engine.model import MAX_BINS, ColumnKind, Feature, Loss, Model, TriedFormula, written_name
from ebm_engine.training.fit import Fit
from ebm_engine.training.pairing import COARSE_BINS
from ebm_engine.training.trials import Added, Trial

_STRONGEST, _MOST_TRIED, _MOST_KEPT, _MOST_FAILURES = 10, 6, 3, 2
# A combination's worth lies in rows that share it, and a small sample has few of those.
_LARGER = 5
_PROMISING = 3.0  # standard errors
_LEAST_GAIN = 0.01  # with large categories, two fits differ by half of this through luck alone
_MOST_LEVELS = MAX_BINS * 3 // 4  # a refit on all the rows must stay within the limit too
_PRIOR_ROWS = 4  # a cell of this many rows is believed by half


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A _Candidate has each row's bin in its two `columns`, and the cell that those make."""

    columns: tuple[str, str]
    bins: tuple[Ints, Ints]
    cells: Ints

    @property
    def name(self) -> str:
        return "{} × {}".format(*self.columns)

    @property
    def feature(self) -> Added:
        return {self.name: pd.Categorical(self.cells)}


def find_combinations(
    small: Trial, loss: Loss, usable: Sequence[int], *, together: bool
) -> Iterator[TriedFormula]:
    """Give the combinations that clearly lower the out-of-bag loss, each alone or `together`."""
    if small.stopped or not (
        pairs := _pairs(small, small.fit(loss, with_pairs=False).model, usable)
    ):
        return
    trial = small.enlarged(loss, _LARGER)
    plain = trial.fit(loss, with_pairs=False)
    # Fits without pairs are quicker, so they put the candidates in order and weed them out.
    gains = {
        one: trial.gain(loss, {}, one.feature, _LEAST_GAIN, with_pairs=False) or 0.0
        for one in _promising(list(_candidates(trial, plain.model, pairs)), trial, plain)
    }
    added, failures = dict[str, Any](), 0
    for one in sorted(filter(gains.get, gains), key=lambda one: -gains[one]):
        if trial.stopped or len(added) == _MOST_KEPT or failures == _MOST_FAILURES:
            return
        if gain := trial.gain(loss, added if together else {}, one.feature, _LEAST_GAIN):
            text = "combine({}, {})".format(*map(written_name, one.columns))
            yield TriedFormula(one.name, text, gain, len(trial.rows))
            added |= one.feature
        else:
            failures += 1


def _is_large(feature: Feature) -> bool:
    """Say whether a pair would pool some of its levels."""
    return feature.kind == "nominal" and feature.n_bins > COARSE_BINS


def _pairs(trial: Trial, model: Model, usable: Sequence[int]) -> list[tuple[int, int]]:
    """Pair the strongest categories, of which one must be large, and neither may name rows."""
    features, table = model.features, trial.all_rows.features
    if not any(_is_large(features[at]) for at in usable):
        return []
    sizes = dict(zip((term.features for term in model.terms), model.importances(), strict=True))
    # `feature_types` can make levels of a column that formulas still read as numbers or dates.
    columns = trial.rows.schema.columns
    read_otherwise = {one.name for one in columns if one.kind != ColumnKind.CATEGORY}
    categories = [
        at
        for at in usable
        if features[at].has_levels
        and features[at].name not in read_otherwise
        and not why_text_identifies(
            features[at].name, table.iloc[:, at].nunique(), table.iloc[:, at].count()
        )
    ]
    strongest = sorted(sorted(categories, key=lambda at: -sizes[at,])[:_STRONGEST])
    taken = {frozenset(own) for own in model.schema.combinations.values()}
    return [
        pair
        for pair in combinations(strongest, 2)
        if any(_is_large(features[at]) for at in pair)
        and pair not in trial.plan.excluded_pairs
        and frozenset(features[at].name for at in pair) not in taken
    ]


def _candidates(
    trial: Trial, model: Model, pairs: Sequence[tuple[int, int]]
) -> Iterator[_Candidate]:
    features, table = model.features, trial.rows.features
    bins = {at: features[at].bins(table.iloc[:, at]) for at in {at for one in pairs for at in one}}
    sizes = {at: len(pd.unique(own)) for at, own in bins.items()}
    known: set[bytes] = set()
    for first, second in pairs:
        cells, distinct = pd.factorize(bins[first].astype(np.int64) * MAX_BINS + bins[second])
        # One column may decide the other, and a code and its name would make the same cells twice.
        if len(distinct) > max(sizes[first], sizes[second]) and cells.tobytes() not in known:
            known.add(cells.tobytes())
            names = features[first].name, features[second].name
            yield _Candidate(names, (bins[first], bins[second]), cells)


def _is_possible(candidate: _Candidate, trial: Trial) -> bool:
    values = combined(*(trial.all_rows.features[name] for name in candidate.columns))
    levels = values.nunique()
    names_rows = why_text_identifies("", levels, values.count())
    return levels <= _MOST_LEVELS and not names_rows and trial.is_free(candidate.name)


def _promising(candidates: list[_Candidate], trial: Trial, fit: Fit) -> Iterator[_Candidate]:
    residual = trial.residuals(fit)[0]
    found = {one: _agreement(one, residual) for one in candidates}
    beyond_chance = (one for one, (size, error) in found.items() if size > _PROMISING * error > 0)
    in_order = sorted(beyond_chance, key=lambda one: -found[one][0])
    return islice((one for one in in_order if _is_possible(one, trial)), _MOST_TRIED)


def _agreement(candidate: _Candidate, residual: Floats) -> tuple[float, float]:
    """Measure how far the residuals of rows that share a cell go together, with a standard error.

    Out of bag, rows that share a level pull each other's residuals apart. So two rows of a cell are
    set against any two that share its level in each column.
    """
    cells, size, variance = candidate.cells, 0.0, 0.0
    rows = np.bincount(cells)
    weights, partners = 1 / (rows + _PRIOR_ROWS), (rows - 1)[cells]
    for own in residual:
        products = _products(cells, own)
        for bins in candidate.bins:
            counts = np.bincount(bins)
            usual = _products(bins, own) / np.maximum(counts * (counts - 1), 1)
            products -= np.bincount(cells, usual[bins] * partners)
        size += float(weights @ products)
        variance += 2 * float(np.square(weights) @ _products(cells, own * own))
    return size, float(np.sqrt(max(variance, 0)))


def _products(cells: Ints, values: Floats) -> Floats:
    """Add up, in each cell, the products of every two different rows' values."""
    return np.asarray(np.square(np.bincount(cells, values)) - np.bincount(cells, values * values))
