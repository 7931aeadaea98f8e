"""Where the whole model departs from a feature's own shape, and which features make it do so.

A shape holds the other features fixed. Real rows with one value differ in other ways as well.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain.contrasts import overall_shares
from ebm_engine.model import MISSING, THIN_ROWS, Bins, Model, Term

REVERSED, OFFSET, ENLARGED, CARRIED = "reversed", "offset", "enlarged", "carried"
_RANGES, _FEW_VALUES = 5, 12
_MOST_ROWS, _MOST_CAUSES = 4000, 3
_NOTABLE = 0.5  # of the shape's own effect there
_LEAST_CAUSE = 0.1  # of the whole gap
_STANDARD_ERRORS = 3
_TIED = 0.8  # the share of a contribution's variance that lies between the two groups


class BinnedRows(NamedTuple):
    """BinnedRows are training rows, or a sample of them. `sizes` are weights or exposures."""

    bins: Bins
    sizes: Floats


@dataclass(frozen=True)
class Cause:
    """A Cause is another feature, with what it adds to the mean score of one group over another.

    It `is_tied` if its contribution is all but settled by the group that a row is in.
    """

    feature: int
    effect: float
    is_tied: bool


@dataclass(frozen=True)
class Departure:
    """A Departure sets the bins `here` against the bins `there`, which hold the reference.

    `own` is the shape's difference between them and `whole` the whole model's, both as scores.
    `predicted` and `observed` have the two groups' means. `causes` need the rows. The `kind` says
    what other features do to the shape's difference: they have CARRIED it if it is next to none.
    """

    here: Flags
    there: Flags
    own: float
    whole: float
    kind: str
    predicted: tuple[float, float]
    observed: tuple[float, float]
    causes: tuple[Cause, ...] = ()

    @property
    def is_contrary(self) -> bool:
        return self.kind in (REVERSED, OFFSET)


def find_departure(
    model: Model, term: Term, klass: int, reference: int, rows: BinnedRows | None = None
) -> Departure | None:
    """Find the group of bins where the whole model differs most from the shape, if it does."""
    if term.predicted is None or term.observed is None:
        return None
    groups, mix = _groups(model, term), class_mix(model, term, klass)
    sizes, base = np.bincount(groups, term.cell_exposures), groups[reference]

    def means(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, values * term.cell_exposures) / (sizes + 1e-300))

    predicted, observed = means(term.predicted[:, klass]), means(term.observed[:, klass])
    own, is_solid = means(term.scores @ mix), np.bincount(groups, term.counts) >= THIN_ROWS
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = (logit if model.is_multiclass else model.loss.link.apply)(predicted)
        own, whole = own - own[base], whole - whole[base]
        gaps = np.where(is_solid & is_solid[base] & np.isfinite(whole), np.abs(whole - own), 0)
        # A gap must show beside the shape, and beside how far the model's predictions vary.
        slight = usual_size(model, mix) / 10
        least = max(np.abs(own[is_solid]).max(initial=0) / 4, slight)
        gaps *= gaps > np.maximum(_NOTABLE * np.abs(own), least)
        # One that works against a real effect misleads most.
        weights = gaps * np.sqrt(sizes) * np.where(own * (whole - own) < -slight * gaps, 3, 1)
    if not weights[at := int(weights.argmax())] > 0:
        return None
    here, there = groups == at, groups == base
    causes: tuple[Cause, ...] = ()
    if rows is not None:
        causes = find_causes(model, term, mix, rows, (here, there), np.sign(whole[at] - own[at]))
        if not causes:  # chance, or the link's bend, and no other feature
            return None
    predictions, outcomes = ((float(one[at]), float(one[base])) for one in (predicted, observed))
    kind = _kind(own[at], whole[at], slight)
    return Departure(
        here, there, float(own[at]), float(whole[at]), kind, predictions, outcomes, causes
    )


def _kind(own: float, whole: float, slight: float) -> str:
    if abs(own) < slight:
        return CARRIED
    if whole / own > 1:
        return ENLARGED
    return REVERSED if whole / own < -_NOTABLE else OFFSET


def usual_size(model: Model, mix: Floats) -> float:
    """Return the spread that the score would have if the terms were unrelated."""
    squares = (np.average((one.scores @ mix) ** 2, weights=one.cell_weights) for one in model.terms)
    return float(np.sqrt(sum(squares)))


def class_mix(model: Model, term: Term, klass: int) -> Floats:
    """Weigh the classes' scores so as to set one class against the rest."""
    if not model.is_multiclass:
        return np.ones(1)
    shares = overall_shares(term)
    mix: Floats = -shares / np.delete(shares, klass).sum()
    mix[klass] = 1
    return mix


def _groups(model: Model, term: Term) -> Ints:
    """Number each bin's group: its own level, or a fifth of the rows. A heap stands alone."""
    if model.features[term.features[0]].has_levels or len(term.counts) <= _FEW_VALUES + 1:
        return np.arange(len(term.counts))
    shares = term.counts[1:] / max(term.counts[1:].sum(), 1)
    fifths = np.floor((shares.cumsum() - shares / 2) * _RANGES)
    is_heap = shares >= 0.5 / _RANGES
    starts = (np.diff(fifths) > 0) | is_heap[1:] | is_heap[:-1]
    return np.concatenate([[MISSING, 1], 1 + starts.cumsum()])


def find_causes(
    model: Model, term: Term, mix: Floats, rows: BinnedRows, sides: tuple[Flags, Flags], way: float
) -> tuple[Cause, ...]:
    """List the features that push the first group furthest this `way`, and any that is tied."""
    own = rows.bins[term.features[0]]
    chosen = [np.flatnonzero(side[own] & (rows.sizes > 0)) for side in sides]
    if min(map(len, chosen)) < 2:
        return ()
    means, variances, errors = [], [], 0.0
    for every in chosen:
        some = every[:: 1 + len(every) // _MOST_ROWS]
        table, shares = _by_other_feature(model, term, mix, rows.bins, some), rows.sizes[some]
        shares = shares / shares.sum()
        means.append(table @ shares)
        table -= means[-1][:, None]
        variances.append(table**2 @ shares)
        errors += table.sum(axis=0) ** 2 @ shares**2
    effects = means[0] - means[1]
    if (gap := way * effects.sum()) <= _STANDARD_ERRORS * np.sqrt(errors):
        return ()
    is_tied = effects**2 / 4 > _TIED * (effects**2 / 4 + np.mean(variances, axis=0))
    ranked = [at for at in np.argsort(-way * effects, kind="stable") if way * effects[at] > 0]
    named = [
        at
        for place, at in enumerate(ranked)
        if place == 0 or way * effects[at] >= _LEAST_CAUSE * gap / (1 + 3 * is_tied[at])
    ]
    tied = [at for at in named if is_tied[at]][:1]
    named = list(dict.fromkeys([*tied, *named]))[:_MOST_CAUSES]
    return tuple(Cause(int(at), float(effects[at]), at in tied) for at in named)


def _by_other_feature(model: Model, term: Term, mix: Floats, bins: Bins, rows: Ints) -> Floats:
    """Return what each other feature adds to each row. One in a pair with this gets all of it."""
    bins = {at: found[rows].astype(np.intp) for at, found in bins.items()}
    table = np.zeros((len(model.features), len(rows)))
    for other in model.terms:
        if owners := [at for at in other.features if at not in term.features]:
            table[owners] += other.contributions(bins) @ mix / len(owners)
    return table
