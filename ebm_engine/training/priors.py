"""What a smooth fit expects of a term: curves along a number, and no order among levels."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Feature
from ebm_engine.training.boosted_terms import Axis, BoostedTerm
from ebm_engine.training.cuts import bin_middles

_LENGTH, _MARGIN = 0.4, 0.25  # on an axis from 0 to 1
_SHARE_BY_RANK = 0.65
_CURVES_ALONE, _CURVES_PER_LEVEL, _CURVES_IN_A_PAIR = 24, 10, 32

# These sine waves, with random amounts, add up to a Matérn-3/2 process.
_FREQUENCIES = np.arange(1, _CURVES_ALONE + 1) * np.pi / (1 + 2 * _MARGIN)
_HEIGHTS = 1 / (3 / _LENGTH**2 + _FREQUENCIES**2)
_HEIGHTS /= np.linalg.norm(_HEIGHTS)


class Prior(NamedTuple):
    """In each group of `cells`, a term is a sum of the `curves`, with amounts of one variance.

    `cells` has shape (groups, places), and `curves` (places, curves).
    """

    cells: Ints
    curves: Floats


def priors_of(
    terms: Sequence[BoostedTerm], features: Sequence[Feature], mains: Sequence[BoostedTerm]
) -> list[Prior]:
    @cache  # pairs share their axes
    def curves(axis: Axis, is_pair: bool) -> Floats:
        return _curves(axis, features[axis.feature], mains[axis.feature], is_pair)

    priors = []
    for term in terms:
        ordered = [axis for axis in term.axes if not mains[axis.feature].unordered]
        priors.append(_prior(term, ordered, [curves(axis, term.is_pair) for axis in ordered]))
    return priors


def _prior(term: BoostedTerm, ordered: Sequence[Axis], found: Sequence[Floats]) -> Prior:
    cells = np.arange(term.cells).reshape(term.shape)
    if not ordered:
        return Prior(cells.reshape(-1, 1), np.ones((1, 1)))
    if not term.is_pair:
        return Prior(cells[None], found[0])
    if len(ordered) == 1:
        by_level = cells.T if ordered[0] is term.axes[0] else cells
        return Prior(by_level, found[0][:, :_CURVES_PER_LEVEL])
    first, second = found
    sizes = np.outer(np.square(first).sum(axis=0), np.square(second).sum(axis=0))
    largest = np.argsort(-sizes, axis=None, kind="stable")[:_CURVES_IN_A_PAIR]
    i, j = np.unravel_index(largest, sizes.shape)
    return Prior(cells.reshape(1, -1), (first[:, None, i] * second[:, j]).reshape(term.cells, -1))


def _curves(axis: Axis, feature: Feature, main: BoostedTerm, is_pair: bool) -> Floats:
    """Give an axis's curves, of shape (positions, curves): any for missing values, then by size."""
    counts = np.bincount(axis.positions, main.counts, axis.size)
    totals = np.bincount(axis.positions[1:], _places(feature, main) * main.counts[1:], axis.size)
    places = totals[1:] / np.maximum(counts[1:], 1)
    waves = np.sin(np.outer(places + _MARGIN, _FREQUENCIES), dtype=np.float32) * _HEIGHTS
    if is_pair:  # what a feature does alone is for its main effect
        waves -= counts[1:] @ waves / max(counts[1:].sum(), 1)
    if 0 < len(places) < _CURVES_ALONE:  # the same process needs no more curves than places
        variances, directions = np.linalg.eigh(waves @ waves.T)
        waves = (directions * np.sqrt(np.maximum(variances, 0)))[:, ::-1]
    curves = np.zeros((axis.size, 1 + waves.shape[1]))
    curves[0, 0], curves[1:, 1:] = 1, waves
    return curves if counts[0] else curves[:, 1:]


def _places(feature: Feature, main: BoostedTerm) -> Floats:
    """Place each bin from 0 to 1, between where its rank and its value would put it."""
    counts = main.counts[1:]
    ranks = (counts.cumsum() - counts / 2) / max(counts.sum(), 1)
    if len(counts) < 2 or main.is_banded:
        return np.asarray(ranks)
    values = bin_middles(feature)
    by_value = (values - values[0]) / (np.ptp(values) or 1)
    return np.asarray(_SHARE_BY_RANK * ranks + (1 - _SHARE_BY_RANK) * by_value)
