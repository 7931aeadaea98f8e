"""The finding that features' effects largely offset each other."""

from collections.abc import Iterator

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.association import ranks_of
from ebm_engine.evaluation.findings.columns import ROWS_FOR_COLUMN_CHECKS
from ebm_engine.evaluation.findings.places import coordinates
from ebm_engine.model import CANCELLING, Finding, Model
from ebm_engine.text import all_of

_MOST_ROWS, _MOST_CELLS, _MOST_TOGETHER = 5000, 1_000_000, 4
# Sizes are standard deviations, as shares of that of the whole score.
_LARGER, _SMALLER, _TREND = 0.08, 0.04, 0.1
_OFFSET, _OFFSET_OF_TWINS, _OFFSET_OF_TRENDS = 0.65, 0.2, 0.7
_TWINS = 0.8


def is_grouped(model: Model, finding: Finding) -> bool:
    """Say whether this is a `cancelling` finding that one of the model's groups has settled."""
    names = {finding.feature, *finding.others}
    return finding.kind == CANCELLING and any(map(names.issubset, model.schema.groups.values()))


def cancelling_findings(model: Model, rows: Rows) -> Iterator[Finding]:
    """Yield a finding for each few features whose main effects offset each other, row by row."""
    mains = [term for term in model.terms if not term.is_pair]
    if len(rows) < ROWS_FOR_COLUMN_CHECKS or len(mains) < 2:
        return
    cells = len(mains) * len(model.intercept)
    rows = rows.sample(int(np.clip(_MOST_CELLS // cells, _MOST_ROWS // 5, _MOST_ROWS)))
    bins, shares = model.bins(rows.features), rows.weights_or_ones / rows.weights_or_ones.sum()
    whole = model.sum_terms(bins, len(rows))
    effects = np.array([*(term.contributions(bins) for term in mains), whole])
    effects -= (shares @ effects)[:, None]
    effects /= np.abs(effects).max() or 1  # so that no square overflows
    effects, spread = effects[:-1], np.sqrt(shares @ np.square(effects[-1]).sum(axis=1))
    if not spread > 0:
        return
    effects /= spread
    positions = [term.features[0] for term in mains]
    ranks = np.array(
        [ranks_of(bins[at]) * (model.features[at].kind != "nominal") for at in positions]
    )
    flat = (effects * np.sqrt(shares)[:, None]).reshape(len(mains), -1)
    covariances = flat @ flat.T
    for members in _sets(covariances, _opposed(covariances, effects, ranks)):
        sizes = np.abs(effects[members]).sum(axis=2) @ shares
        left = np.abs(effects[members].sum(axis=0)).sum(axis=1) @ shares / sizes.sum()
        strongest_first = [positions[members[at]] for at in np.argsort(-sizes, kind="stable")]
        if not is_grouped(model, finding := _finding(model, strongest_first, left)):
            yield finding


def _offsets(covariances: Floats) -> Floats:
    """Return the share of each two effects' variances that is gone from that of their sum.

    It is 0 for unrelated effects, negative for those that agree, and 1 for mirror images.
    """
    variances = covariances.diagonal()
    return np.asarray(-2 * covariances / np.maximum(np.add.outer(variances, variances), 1e-300))


def _opposed(covariances: Floats, effects: Floats, ranks: Floats) -> list[tuple[int, int]]:
    """List the pairs of sizeable effects that offset each other, with the most variance first.

    Of near twins it is enough that their trends do, since bends can hide that from the variance.
    """
    sizes, offsets = np.sqrt(covariances.diagonal()), _offsets(covariances)
    is_opposed = (offsets >= _OFFSET) & (np.maximum.outer(sizes, sizes) >= _LARGER)
    is_opposed &= np.minimum.outer(sizes, sizes) >= _SMALLER
    slopes = np.einsum("frc,fr->fc", effects, ranks) / np.sqrt(ranks.shape[1])
    alike, trends = ranks @ ranks.T, np.linalg.norm(slopes, axis=1)
    is_opposed |= (
        (np.abs(alike) >= _TWINS)
        & (np.minimum.outer(trends, trends) >= _TREND)
        & (_offsets(alike * (slopes @ slopes.T)) >= _OFFSET_OF_TRENDS)
        & (offsets >= _OFFSET_OF_TWINS)
    )
    pairs = [(first, second) for first, second in np.argwhere(np.triu(is_opposed)).tolist()]
    return sorted(pairs, key=lambda pair: covariances[pair])


def _sets(covariances: Floats, pairs: list[tuple[int, int]]) -> list[list[int]]:
    """Put each effect in at most one set. It joins a set only if their sum then varies less."""
    sets: list[list[int]] = []
    for pair in pairs:
        free = [at for at in pair if not any(at in one for one in sets)]
        if len(free) == len(pair):
            sets.append(free)
        elif free:
            members, new = next(one for one in sets if set(pair) & set(one)), free[0]
            change = covariances[new, new] + 2 * covariances[new, members].sum()
            if change < 0 and len(members) < _MOST_TOGETHER:
                members.append(new)
    return sets


def _finding(model: Model, positions: list[int], left: float) -> Finding:
    first, *others = names = [model.features[position].name for position in positions]
    is_place = any({one.latitude, one.longitude} == set(positions) for one in coordinates(model))
    said = (
        f"{all_of(names)} move together, and their effects pull in opposite ways: added up, only "
        f"{left:.0%} of their size is left. So each one's shape misleads alone. Read them "
        f"{'as one place, on a map' if is_place else 'as one'}."
    )
    return Finding(CANCELLING, first, None, said, tuple(others))
