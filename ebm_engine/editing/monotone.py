"""Making the whole prediction monotone in one feature, with the least squared change.

A pair may still fall where the main effect rises by more. So each pair gets an allowance: a rising
function of the feature that the main effect covers. Then the whole is monotone if the main effect
less the allowances is, and so is each slice of each pair plus its allowance. The tables and the
allowances are improved in turn, and every turn ends with the whole monotone.
"""

from dataclasses import dataclass

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Model

_MOST_TURNS, _SETTLED = 150, 1e-4
# Where a rise and a fall cancel, rounding could tip them. These are shares of the scores' size.
_MARGIN_GIVEN, _MARGIN_NEEDED = 1e-13, 4e-15


@dataclass
class _Pair:
    """A _Pair holds a pair's part in the range, turned so that it should rise.

    Its tables have shape (slices, positions).
    """

    index: int
    side: int
    positions: Ints
    position_of_bin: Ints
    original: Floats
    cell_weights: Floats


def _falls(table: Floats) -> Floats:
    """Return the worst fall at each step.

    No fall is below zero, because an unseen level gets nothing from the pair.
    """
    return np.asarray(np.maximum(-np.diff(table).min(axis=0), 0))


def _rising(lines: Floats, weights: Floats) -> Floats:
    """Return each line's isotonic fit. Lifting each above the last lets one call fit them all."""
    lifts = 2 * np.ptp(lines) * np.arange(len(lines))[:, None]
    from scipy.optimize import isotonic_regression  # slow to import

    found = isotonic_regression((lines + lifts).ravel(), weights=weights.ravel()).x
    fitted = np.maximum.accumulate(found.reshape(lines.shape) - lifts, axis=1)
    return np.where((np.diff(lines) >= 0).all(axis=1, keepdims=True), lines, fitted)


def _pairs_of(model: Model, feature: int, bins: Ints, direction: int) -> list[_Pair]:
    pairs = []
    for index, term in enumerate(model.terms):
        if term.is_pair and feature in term.features:
            side = term.features.index(feature)
            positions, inverse = np.unique(term.axes[side][bins], return_inverse=True)
            table, cell_weights = (
                np.moveaxis(part, side, 1)[:, positions]
                for part in (term.scores[..., 0], term.cell_weights)
            )
            tiny = 1e-6 * term.cell_weights.mean()
            pairs.append(
                _Pair(index, side, positions, inverse, direction * table, cell_weights + tiny)
            )
    return pairs


def _needed_rises(pairs: list[_Pair], tables: list[Floats], steps: int, margin: float) -> Floats:
    """Return the rise that the main effect needs between bins to outweigh the pairs' falls."""
    needed = np.zeros(steps)
    for pair, table in zip(pairs, tables, strict=True):
        needed += np.append(0, _falls(table))[pair.position_of_bin[1:]] * np.diff(
            pair.position_of_bin
        )
    return needed + margin * (needed > 0)


def _size(model: Model) -> float:
    return float(np.abs(model.intercept[0]) + sum(np.abs(t.scores).max() for t in model.terms))


def is_monotone(model: Model, feature: int, bins: Ints, direction: int) -> bool:
    pairs, main = _pairs_of(model, feature, bins, direction), model.main_term(feature)
    own = np.zeros(len(bins)) if main is None else direction * main.scores[bins, 0]
    tables, margin = [pair.original for pair in pairs], _MARGIN_NEEDED * _size(model)
    return bool((np.diff(own) >= _needed_rises(pairs, tables, len(bins) - 1, margin)).all())


def _share_the_change(
    own: Floats, cell_weights: Floats, pairs: list[_Pair], allowances: list[Floats]
) -> None:
    """Move the allowances to where the main effect and the pairs together change least."""
    size = np.ptp(own) + sum(np.ptp(pair.original) for pair in pairs)
    for _ in range(_MOST_TURNS):
        parts = (one[pair.position_of_bin] for pair, one in zip(pairs, allowances, strict=True))
        covered, moved = sum(parts, np.zeros(len(own))), 0.0
        slack = own - covered - _rising((own - covered)[None], cell_weights[None])[0]
        for at, pair in enumerate(pairs):
            lifted = pair.original + allowances[at]
            pull = ((_rising(lifted, pair.cell_weights) - lifted) * pair.cell_weights).sum(axis=0)
            weights = np.bincount(pair.position_of_bin, cell_weights) + pair.cell_weights.sum(
                axis=0
            )
            step = (pull + np.bincount(pair.position_of_bin, cell_weights * slack)) / weights
            step = _rising((allowances[at] + step)[None], weights[None])[0] - allowances[at]
            allowances[at] += step
            slack -= step[pair.position_of_bin]
            moved = max(moved, np.abs(step).max())
        if moved <= _SETTLED * size:
            return


def monotone_tables(
    model: Model, feature: int, bins: Ints, direction: int, *, spare_pairs: bool = False
) -> dict[int, Floats]:
    """Return new scores by term position.

    Missing values keep theirs, and each table keeps its mean. With `spare_pairs`, no pair's steps
    along its other feature change.
    """
    if is_monotone(model, feature, bins, direction):
        return {}
    pairs, main = _pairs_of(model, feature, bins, direction), model.main_term(feature)
    allowances = [np.append(0, _falls(pair.original).cumsum()) for pair in pairs]
    if main is None:
        fits = [
            pair.original + own - np.average(own, weights=pair.cell_weights.sum(axis=0))
            if spare_pairs
            else _rising(pair.original, pair.cell_weights)
            for pair, own in zip(pairs, allowances, strict=True)
        ]
        return _pair_tables(model, pairs, [np.maximum.accumulate(f, 1) for f in fits], direction)
    own, cell_weights = (
        direction * main.scores[bins, 0],
        main.cell_weights[bins] + 1e-9 * main.cell_weights.mean(),
    )
    if not spare_pairs:
        _share_the_change(own, cell_weights, pairs, allowances)
    fits = []
    for pair, allowance in zip(pairs, allowances, strict=True):
        change = _rising(pair.original + allowance, pair.cell_weights) - (pair.original + allowance)
        is_real = np.abs(change) > 1e-9 * np.abs(pair.original).max()
        is_unused = ~pair.original.any(axis=1, keepdims=True)
        fits.append(pair.original + change * (is_real & ~is_unused))
    rises = _needed_rises(pairs, fits, len(bins) - 1, _MARGIN_GIVEN * _size(model))
    covered, scores = np.append(0, rises.cumsum()), main.scores.copy()
    fitted = _rising((own - covered)[None], cell_weights[None])[0] + covered
    scores[bins, 0] = direction * np.maximum.accumulate(fitted)
    return {model.terms.index(main): scores} | _pair_tables(model, pairs, fits, direction)


def _pair_tables(
    model: Model, pairs: list[_Pair], fits: list[Floats], direction: int
) -> dict[int, Floats]:
    tables = {}
    for pair, fit in zip(pairs, fits, strict=True):
        if (fit != pair.original).any():
            tables[pair.index] = scores = model.terms[pair.index].scores.copy()
            np.moveaxis(scores[..., 0], pair.side, 1)[:, pair.positions] = direction * fit
    return tables
