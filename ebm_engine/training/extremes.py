"""Finding the few rows whose pull on a fit dwarfs that of all the others."""

from math import comb
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.model import Loss, Model

MOST_EXTREMES, _LEAST_ROWS, _TAIL_ROWS = 10, 12, 50
_LEAST_SHARE = 0.1  # of the sum of squares; below it, the other rows outvote them
# Times the root mean square of the rest. Real claims and prices reach 60, but not across a gap.
_FAR_IF_ISOLATED, _FAR = 25, 60
# In a Pareto tail, rank times the log of the ratio to the next value is exponential. One tail in a
# thousand has a gap of seven times the usual.
_RARE_GAP, _LEAST_RATIO = 7, 3
_NO_COINCIDENCE = 0.01


class Extremes(NamedTuple):
    """Extremes are the positions of some rows, the largest first.

    The `isolated` ones lie beyond a gap that the others' tail does not explain. Those `in_tail`
    are as large as such a tail may give.
    """

    isolated: Ints = np.empty(0, np.intp)
    in_tail: Ints = np.empty(0, np.intp)

    @property
    def rows(self) -> Ints:
        return np.concatenate(self)


def find_extremes(sizes: Floats, limit: int = MOST_EXTREMES) -> Extremes:
    """Find up to `limit` sizes, which are not negative, that are far above all the others."""
    total = len(sizes)
    if total < _LEAST_ROWS or not 0 < (largest := sizes.max()) < np.inf:
        return Extremes()
    squares = np.square(sizes / largest)
    if squares.sum() * _LEAST_SHARE > limit:
        return Extremes()
    most, listed = min(limit, total // 4), min(limit + _TAIL_ROWS, total // 2) + 1
    order = np.argpartition(-sizes, listed)
    top = order[:listed][np.argsort(-sizes[order[:listed]], kind="stable")]
    from_rank = squares[top][::-1].cumsum()[::-1] + squares[order[listed:]].sum()
    ranks, rest = np.arange(1, most + 1), from_rank[1 : most + 1]

    def is_far(times: float) -> np.ndarray:
        dominates = rest <= (1 - _LEAST_SHARE) * from_rank[0]
        return np.asarray(dominates & (squares[top[:most]] > times**2 * rest / (total - ranks)))

    log_ratios = -np.diff(np.log(np.maximum(sizes[top], largest * 1e-300)))
    gaps = log_ratios * np.arange(1, listed)
    usual = np.array([gaps[rank:].mean() for rank in ranks])
    is_apart = (gaps[:most] > _RARE_GAP * usual) & (log_ratios[:most] > np.log(_LEAST_RATIO))
    isolated = ranks[is_apart & is_far(_FAR_IF_ISOLATED)].max(initial=0)
    return Extremes(top[:isolated], top[isolated : ranks[is_far(_FAR)].max(initial=0)])


def heaviest_rows(rows: Rows, loss: Loss) -> tuple[Ints, Floats]:
    """Find the rows that a weight or an exposure lets outvote the rest.

    Each comes with the factor that brings it level with the heaviest of the others. A row is
    compared with its own class, since a rare class may well have large weights.
    """
    heavy, factors = [np.empty(0, np.intp)], [np.empty(0)]
    has_exposure = rows.offset is not None and not (
        loss.classifies or loss.link.is_additive or loss.is_survival
    )
    if rows.weights is not None or has_exposure:
        pull = rows.weights_or_ones
        if rows.offset is not None and has_exposure:
            pull = pull * loss.derivatives(rows.target, rows.offset - rows.offset.max())[1][:, 0]
        strata = np.zeros(len(rows), np.intp) if rows.classes is None else rows.codes
        for stratum in range(strata.max() + 1):
            own = np.flatnonzero(strata == stratum)
            if len(found := find_extremes(pull[own]).isolated):
                heavy.append(own[found])
                factors.append(np.delete(pull[own], found).max() / pull[own[found]])
    return np.concatenate(heavy), np.concatenate(factors)


def extreme_targets(
    rows: Rows, model: Model, scores: Floats, limit: int = MOST_EXTREMES
) -> Extremes:
    """Find the rows whose target is far from all the others', and that the model cannot explain.

    Such rows can spoil the very scores that would show them, so they are also sought against a
    constant. Rows at the median say nothing of the tail: most claims are zero.
    """
    if (loss := model.loss).classifies or not loss.fits_mean:  # only a mean suffers from them
        return Extremes()
    pool = np.flatnonzero(rows.values != np.median(rows.values))
    target, weights = rows.target[pool], rows.weights_or_ones[pool]
    if len(pool) < _LEAST_ROWS:
        return Extremes()
    flat = rows.constant_scores(loss)[pool]
    missed, at_first = (
        weights * np.abs(residual - np.median(residual))
        for residual in (loss.derivatives(target, one)[0][:, 0] for one in (scores[pool], flat))
    )
    for sizes in (missed, at_first):
        far = find_extremes(sizes, limit)
        is_suspect = missed > at_first / 2
        is_suspect[far.rows[_singled_out(rows, model, pool[far.rows])]] = False
        for at in far.rows:  # errors around a heap differ by next to nothing, so any may stand out
            is_suspect[at] &= np.count_nonzero(target == target[at]) <= limit
        found = Extremes(*(pool[at[is_suspect[at]]] for at in far))
        if len(found.rows):
            break
    return found


def _singled_out(rows: Rows, model: Model, suspects: Ints) -> Flags:
    """Mark the suspects that make up half of a level, or of the rows at one end of a feature.

    Mistakes fall anywhere, but a firm's five largest accounts also have its five largest bills.
    They may be too few for the bags that leave them out to predict them.
    """
    marked, total = np.zeros(len(suspects), bool), len(suspects)
    for position in model.used_features if total > 1 else ():
        feature = model.features[position]
        column = rows.features[feature.name]
        if feature.has_levels:
            bins = feature.bins(column)
            groups = [bins == level for level in np.unique(bins[suspects])]
        else:
            values = feature.numbers(column)
            groups = [side * values >= side * end for side in (1, -1) for end in values[suspects]]
        for group in groups:
            among, size = int(group[suspects].sum()), int(group.sum())
            if among > 1 and 2 * among >= size:
                chance = comb(total, among) * (size / len(rows)) ** among
                if 2 * len(model.used_features) * chance < _NO_COINCIDENCE:
                    marked |= group[suspects]
    return marked
