"""A shape against one of its own bins, with the interval of that contrast.

`reference` is a bin, or None for the average row. Where there is no interval, its ends are NaN.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ebm_engine.arrays import Floats
from ebm_engine.model import BAND_WIDTH, MISSING, Model, Term

_LEAST_SHARE = 1e-3
_NEIGHBOURHOOD = 0.25  # of the rows that an ordered bin rests on


class Effects(NamedTuple):
    """Effects has each bin's `score`, and the ends of its 95% interval."""

    score: Floats
    lower: Floats
    upper: Floats


def why_no_interval(term: Term, reference: int | None) -> str | None:
    """Say why no bin has an interval against this reference, if that is so."""
    if reference is None:
        return None
    if term.bag_differences is None:
        return (
            "There is no interval against a reference, as this model comes from the first "
            "release, which did not keep what that needs. Train it again to get one."
        )
    if term.edited is not None and term.edited[reference].any():
        return "There is no interval, as the reference was edited by hand."
    return None


def score_effects(model: Model, term: Term, klass: int, reference: int | None) -> Effects:
    """Give the effects on the score of one class."""
    scores = _against(term.scores, reference)[:, klass]
    if reference is None:
        margin = BAND_WIDTH * term.standard_errors[:, klass]
    else:
        mix = np.zeros_like(term.scores)
        mix[:, klass] = 1
        margin = BAND_WIDTH * _standard_errors(model, term, mix, reference)
    return Effects(scores, scores - margin, scores + margin)


def overall_shares(term: Term) -> Floats:
    """Return each class's share of the training rows."""
    assert term.observed is not None
    return np.maximum(np.average(term.observed, axis=0, weights=term.cell_exposures), 1e-12)


def chance_effects(model: Model, term: Term, klass: int, reference: int | None) -> Effects:
    """Give the changes in the probability of one of three or more classes.

    One class's score means nothing without the others'. So this takes a row that has the classes'
    overall shares as its probabilities at the reference, and moves all of its scores.
    """
    start = np.log(overall_shares(term))
    moved, is_other = start + _against(term.scores, reference), np.arange(len(start)) != klass
    others = np.logaddexp.reduce(moved[:, is_other], axis=1)  # far quicker than logsumexp here
    log_odds = moved[:, klass] - others
    mix = np.ones_like(moved)  # the slope of those log-odds in each class's score
    mix[:, is_other] = -np.exp(moved[:, is_other] - others[:, None])
    margin = BAND_WIDTH * _standard_errors(model, term, mix, reference)
    unmoved = start[klass] - np.logaddexp.reduce(start[is_other])
    before = expit(unmoved if reference is None else log_odds[reference])
    return Effects(*(expit(log_odds + side) - before for side in (0, -margin, margin)))


def reader_effects(model: Model, term: Term, klass: int, reference: int | None) -> Effects:
    """Give the effects on the score or, against a reference with many classes, on the chance."""
    is_chance = model.is_multiclass and reference is not None
    return (chance_effects if is_chance else score_effects)(model, term, klass, reference)


def _against(table: Floats, reference: int | None) -> Floats:
    return table if reference is None else table - table[reference]


def _standard_errors(model: Model, term: Term, mix: Floats, reference: int | None) -> Floats:
    """Return the error of each bin's contrast, with the classes' scores weighted by `mix`."""
    if why_no_interval(term, reference):
        return np.full(len(mix), np.nan)
    bags = term.bag_differences
    if bags is None:
        bags = np.zeros((*mix.shape, 1))
    between_bags = np.mean(np.einsum("vc,vcb->vb", mix, _against(bags, reference)) ** 2, axis=1)
    # Bags agree where rows are few, so training widened each bin's error beyond their spread.
    thin = np.maximum(term.standard_errors**2 - np.mean(bags**2, axis=-1), 0)
    if reference is not None:
        thin = _thin_against(model, term, thin, reference)
    errors: Floats = np.sqrt(between_bags + (mix**2 * thin).sum(axis=1))
    if term.edited is not None:
        errors[(term.edited & (mix != 0)).any(axis=1)] = np.nan
    if reference is not None:
        errors[reference] = 0
    return errors


def _thin_against(model: Model, term: Term, variances: Floats, reference: int) -> Floats:
    """Restate that widening, which is against the mean of all rows, as one against a bin."""
    shares: Floats = term.cell_exposures / term.cell_exposures.sum()
    support, apart = shares.copy(), np.ones(len(shares))
    if model.features[term.features[0]].kind != "nominal":
        # An ordered bin rests on the rows between it and the nearer end.
        support[1:] = np.minimum(shares[1:].cumsum(), shares[:0:-1].cumsum()[::-1])
        if reference != MISSING:  # its neighbours rest on the same rows, and so err with it
            ranks = shares.cumsum() - shares / 2
            reach = _NEIGHBOURHOOD * np.minimum(support, support[reference]) + 1e-300
            apart[1:] = np.minimum(np.abs(ranks - ranks[reference]), reach)[1:] / reach[1:]
    # The mean of all rows has the bin's own among them, which made the variance smaller.
    own = variances / np.maximum(1 - support, _LEAST_SHARE)[:, None]
    return np.asarray((own + own[reference]) * apart[:, None])
