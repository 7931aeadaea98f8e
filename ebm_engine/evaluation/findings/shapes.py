"""Findings that the model's own tables show: telling gaps, and large effects on few rows."""

from collections.abc import Iterator

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.evaluation.findings.words import class_name, effect_text, rows_and_share
from ebm_engine.model import (
    BAND_WIDTH,
    INFORMATIVE_MISSING,
    MISSING,
    THIN_DATA,
    THIN_ROWS,
    Feature,
    Finding,
    Model,
    Term,
    outcome_name,
    value_texts,
)
from ebm_engine.text import count, number_text

_NEAR_PEAK = 0.9


def shape_findings(model: Model) -> Iterator[Finding]:
    mains = [term for term in model.terms if not term.is_pair]
    usual = np.sqrt(sum(np.square(term.class_importances()).max() for term in mains))
    large = model.loss.link.large_effect or usual / 2
    for term in mains:
        yield from _informative_missing(model, term, large)
        yield from _thin_data(model, term, 2 * large)  # few rows give a large one by chance


def _informative_missing(model: Model, term: Term, large: float) -> Iterator[Finding]:
    absent, total = int(term.counts[MISSING]), int(term.counts.sum())
    if min(absent, total - absent) < THIN_ROWS:
        return
    assert term.observed is not None
    gaps = term.scores[MISSING] - np.average(term.scores[1:], axis=0, weights=term.cell_weights[1:])
    klass = int(np.abs(gaps).argmax())
    if abs(gaps[klass]) <= max(large, BAND_WIDTH * term.standard_errors[MISSING, klass]):
        return
    means = (
        term.observed[MISSING, klass],
        np.average(term.observed[1:, klass], weights=term.cell_exposures[1:]),
    )
    name, outcome = model.features[term.features[0]].name, outcome_name(model, klass)
    if not model.predicts_chances:
        per = " per unit of exposure" * (model.is_rate and term.exposures is not None)
        there, elsewhere = (number_text(mean, 4) for mean in means)
        observed = (
            f"{model.loss.estimates.capitalize()} {outcome}{per} is {there} there, and {elsewhere}"
        )
    else:
        observed = f"Of those rows, {means[0]:.1%} have {outcome}, and {means[1]:.1%}"
    said = (
        f"{name} is missing in {rows_and_share(absent, total)}, and that alone "
        f"{effect_text(model, gaps[klass], klass)}. {observed} elsewhere. The model relies on "
        "values going missing for the same reasons in new data."
    )
    yield Finding(INFORMATIVE_MISSING, name, None, said, class_name=class_name(model, klass))


def _thin_data(model: Model, term: Term, large: float) -> Iterator[Finding]:
    """Yield a finding if a large effect rests on few rows.

    A thin level stands against zero, and a thin end of a curve against the last solid bin.
    """
    feature, counts = model.features[term.features[0]], term.counts
    if feature.bands is not None:  # a scorecard or a rating table shows each band's rows
        return
    support, effects = counts.copy(), term.scores.copy()
    if feature.kind != "nominal":
        below, above = counts[1:].cumsum(), counts[:0:-1].cumsum()[::-1]
        support[1:] = np.minimum(below, above)
        if not len(solid := np.flatnonzero(support[1:] >= THIN_ROWS) + 1):
            return
        effects[1:] -= term.scores[np.clip(np.arange(1, len(counts)), solid[0], solid[-1])]
    sizes = np.abs(effects) * ((counts > 0) & (support < THIN_ROWS))[:, None]
    at, klass = (int(index) for index in np.unravel_index(sizes.argmax(), sizes.shape))
    if sizes[at, klass] <= large:
        return
    value: float | str | None = None
    cause = f"A missing {feature.name}"
    if at != MISSING and feature.kind == "nominal":
        value = feature.levels[at - 1]
        cause = f"Having {feature.name} = {value}"
    elif at != MISSING:
        edge = int(np.clip(at, solid[0], solid[-1]))
        at = _first_near(effects[:, klass], edge, at)
        (_, start), (value, end) = (_bin_value(feature, one, at < edge) for one in (edge, at))
        cause = f"Taking {feature.name} from {start} to {end}"
    said = (
        f"{cause} {effect_text(model, effects[at, klass], klass)}, but that rests on only "
        f"{count(int(support[at]), 'row')}."
    )
    yield Finding(THIN_DATA, feature.name, value, said, class_name=class_name(model, klass))


def _first_near(effects: Floats, edge: int, peak: int) -> int:
    """Find where the curve all but reaches its peak, so that a mark is not on a level stretch."""
    path = np.arange(edge, peak, 1 if peak > edge else -1)
    return int(next(iter(path[effects[path] / effects[peak] >= _NEAR_PEAK]), peak))


def _bin_value(feature: Feature, at: int, from_above: bool) -> tuple[float | str, str]:
    """Give a bin's level or nearer end, and its text."""
    if feature.has_levels:
        return feature.levels[at - 1], feature.levels[at - 1]
    value = float((feature.highest if from_above else feature.lowest)[at - 1])
    return value, value_texts(feature, np.array([value]))[0]
