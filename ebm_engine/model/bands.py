"""Bands: the groups of a feature's bins that share one score, and their exact names."""

import re
from itertools import pairwise

import numpy as np

from ebm_engine.arrays import Ints
from ebm_engine.model.features import Feature, bins_of_numbers
from ebm_engine.model.labels import bins_by_position, value_texts
from ebm_engine.model.model import Model
from ebm_engine.model.terms import Term
from ebm_engine.text import MISSING_LABEL, either, level_name, number_text

_MOST_LEVELS_NAMED = 40


def special_bins(feature: Feature) -> Ints:
    return bins_of_numbers(np.array(feature.special, np.float64), feature.cuts)


def band_axis(feature: Feature, main: Term) -> Ints:
    """Give each bin of a main effect its band. Band 0 is for missing values alone.

    An edit may have split a band. A feature without bands has one for each level, or for each run
    of numbers with the same score.
    """
    steps = np.append(True, (main.scores[1:] != main.scores[:-1]).any(axis=1))
    steps[:2] = True
    if feature.bands is None:
        return np.arange(feature.n_bins) if feature.has_levels else steps.cumsum() - 1
    axis, count = np.empty(feature.n_bins, np.int64), 0
    for bins in bins_by_position(feature.bands):
        scores = [tuple(score) for score in main.scores[bins].tolist()]
        if feature.has_levels:
            distinct = {score: at for at, score in enumerate(dict.fromkeys(scores))}
            parts = np.array([distinct[score] for score in scores])
        else:
            parts = np.cumsum([0, *map(tuple.__ne__, scores[1:], scores[:-1])])
        axis[bins], count = count + parts, count + parts.max() + 1
    return axis


def band_labels(model: Model, feature: Feature, axis: Ints) -> list[str]:
    """Name each position on an axis by all the values that it takes, as in "25 to under 40".

    Codes get the labels that the user gave them.
    """
    labels, groups = model.schema.caption(feature.name).labels, bins_by_position(axis)[1:]
    if feature.has_levels:
        levels = [labels.get(level, level) for level in feature.levels]
        members = ([levels[at - 1] for at in bins] for bins in groups)
        if feature.kind == "nominal":
            members = (sorted(group, key=reading_order) for group in members)
        names = [either(group, _MOST_LEVELS_NAMED) for group in members]
        return [f"({MISSING_LABEL})" if MISSING_LABEL in names else MISSING_LABEL, *names]
    codes = dict(zip(special_bins(feature).tolist(), feature.special, strict=True))
    plain = [at for at in range(1, feature.n_bins) if at not in codes]
    # A code's bin between two bands has an edge on each side, and readers know the shorter.
    sides = (feature.cuts[[high - 2, low - 1]].tolist() for low, high in pairwise(plain))
    edges = np.array([min(both, key=lambda edge: len(repr(edge)) // 8) for both in sides])
    texts = value_texts(feature, edges, _edge_text)
    above, below = dict(zip(plain[1:], texts, strict=True)), dict(zip(plain, texts, strict=False))

    def name(bins: list[int]) -> str:
        if own := [at for at in bins if at not in codes]:
            return _range_text(feature, above.get(own[0]), below.get(own[-1]))
        return either([labels.get(text, text) for text in (level_name(codes[at]) for at in bins)])

    return [MISSING_LABEL, *(name(bins.tolist()) for bins in groups)]


def reading_order(level: str) -> str:
    """Give a key that puts B2 before B10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold())


def _edge_text(edge: float, digits: int) -> str:
    """An edge is never rounded, or a value beside it would be looked up in the wrong band."""
    return number_text(edge, max(digits, 15))


def _range_text(feature: Feature, low: str | None, high: str | None) -> str:
    under, more = ("before", "later") if feature.kind in ("date", "time") else ("under", "more")
    if low is None:
        every = "any other value" if feature.special else "any value"
        return every if high is None else f"{under} {high}"
    return f"{low} or {more}" if high is None else f"{low} to {under} {high}"
