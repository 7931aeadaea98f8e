"""Choosing the pairs, and the coarser axes that their tables use."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Feature, Model
from ebm_engine.training.boosted_terms import Axis, BoostedTerm, make_axis
from ebm_engine.training.cuts import bin_middles, starts_with_fine_tails
from ebm_engine.training.evaluation import Residuals
from ebm_engine.training.plan import Pair, Plan, plan_terms
from ebm_engine.training.ranking import count_beyond_chance, rank_pairs, screen_pairs
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.state import RowState

COARSE_BINS = 32
# Finer tables cost time and overfit, so only a few pairs, far stronger than noise, get them.
_FINE_PAIRS, _FINE_STRENGTH = 3, 100.0
_MOST_FEATURES_SEARCHED = 1000
_LEAST_SHARE_OFFERED = 1 / 4


def pair_axis(feature: Feature, main: BoostedTerm, effect: Floats, most: int) -> Axis:
    """Make a pair's axis for one feature, with at most `most` positions.

    Each position groups whole main bins, which keeps purification exact.
    """
    counts, positions = main.counts[1:], np.zeros(main.cells, np.int64)
    if not main.unordered:
        positions[1:2] = 1
        places = np.arange(len(counts), dtype=float) if main.is_banded else bin_middles(feature)
        positions[1 + starts_with_fine_tails(places, counts, most - 1)] = 1
        positions = positions.cumsum()
    else:
        # Sorting a rare level by its effect would give its rows' labels away to every bag.
        enough = np.clip(main.counts.sum() // 50, 10, 30)
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= enough)]
        pooled = int(len(common) < len(counts) or len(common) >= most)
        common = common[: most - 1 - pooled] + 1
        positions[1:] = 1
        by_effect = common[np.argsort(effect[common], kind="stable")]
        positions[by_effect] = np.arange(len(common)) + 1 + pooled
    axis = main.axes[0]
    return make_axis(axis.feature, positions, axis.codes, axis.direction)


def choose_pairs(
    features: Sequence[Feature],
    mains: Sequence[BoostedTerm],
    plan: Plan,
    state: RowState,
    fit: Residuals,
    most_bins: int,
    rng: np.random.Generator,
) -> list[BoostedTerm]:
    """Return the listed pairs in their order, or the kept ones and then FAST's, strongest first."""
    effects, variances = zip(*(_main_effect(main, state.bags.count) for main in mains), strict=True)
    coarse = [
        pair_axis(*own, min(COARSE_BINS, most_bins))
        for own in zip(features, mains, effects, strict=True)
    ]
    most = plan.most_proven if plan.at_most else plan.pair_count
    if plan.listed_pairs:
        candidates: Ints = np.array(plan.listed_pairs, dtype=np.int64)
        pairs = candidates
    else:
        candidates = _candidates(coarse, np.array(variances), plan)
        pairs = screen_pairs(coarse, candidates, fit, state.workers, most, rng)
    if not len(pairs):
        return []
    strengths = rank_pairs(coarse, pairs, fit, state.workers, slice(None))
    order = np.argsort(-strengths, kind="stable")[: most or None]
    ranked, strengths = _as_tuples(pairs[order]), strengths[order]
    fine = ranked[: np.count_nonzero(strengths[:_FINE_PAIRS] > _FINE_STRENGTH)]
    chosen = plan.listed_pairs or ranked
    if plan.at_most and len(candidates) > plan.pair_count:
        proven = ranked[
            : count_beyond_chance(coarse, candidates, strengths, fit, state.workers, rng)
        ]
        chosen = _topped_up(proven, candidates, np.array(variances), plan.pair_count)
    chosen = list(dict.fromkeys(plan.kept_pairs + chosen))[: most or None]

    def axis(feature: int, is_fine: bool) -> Axis:
        if not is_fine:
            return coarse[feature]
        return pair_axis(features[feature], mains[feature], effects[feature], most_bins)

    return [BoostedTerm(tuple(axis(feature, pair in fine) for feature in pair)) for pair in chosen]


def pairs_searched(model: Model) -> int | None:
    """Count the pairs from which `interactions="auto"` chose, or None if it was not asked to."""
    names = [feature.name for feature in model.features]
    chosen: dict[str, Any] = {
        name: model.settings.get(name)
        for name in ("interactions", "exclude", "smoothness", "bands", "special")
    }
    if not (plan := plan_terms(names, TrainingSettings(**chosen), classifying=False)).at_most:
        return None
    mains = (model.main_term(position) for position in range(len(names)))
    varied = [main is None or int(np.count_nonzero(main.counts)) > 1 for main in mains]
    excluded = sum(varied[first] and varied[second] for first, second in plan.excluded_pairs)
    return math.comb(min(sum(varied), _MOST_FEATURES_SEARCHED), 2) - int(excluded)


def _as_tuples(pairs: Ints) -> list[Pair]:
    return [(first, second) for first, second in pairs.tolist()]


def _topped_up(proven: list[Pair], candidates: Ints, variances: Floats, most: int) -> list[Pair]:
    """Add pairs of the strongest features, where weak interactions are likeliest.

    FAST's next choices would be the luckiest on these very rows, so the validation loss would keep
    falling as their noise was fitted.
    """
    wanted = round(most * _LEAST_SHARE_OFFERED)
    likeliest = np.argsort(-variances[candidates].prod(axis=1), kind="stable")[:wanted]
    offered = dict.fromkeys(proven + _as_tuples(candidates[likeliest]))
    return list(offered)[: max(wanted, len(proven))]


def _main_effect(main: BoostedTerm, bags: int) -> tuple[Floats, float]:
    """Return the effect so far on the class that the feature moves most, and its variance."""
    effects, shares = main.mean_scores(bags), main.counts / main.counts.sum()
    variances = shares @ np.square(effects - shares @ effects)
    return effects[:, variances.argmax()], float(variances.max())


def _candidates(axes: Sequence[Axis], variances: Floats, plan: Plan) -> Ints:
    """List the pairs of features that vary.

    FAST is quadratic, so a very wide table offers only its strongest features.
    """
    varied = np.array([axis.codes.min() < axis.codes.max() for axis in axes])
    by_strength = np.argsort(-variances, kind="stable")
    searched = np.sort(by_strength[varied[by_strength]][:_MOST_FEATURES_SEARCHED])
    pairs = searched[np.column_stack(np.triu_indices(len(searched), 1))].astype(np.int64)
    excluded = [first * len(axes) + second for first, second in plan.excluded_pairs]
    return np.asarray(pairs[~np.isin(pairs[:, 0] * len(axes) + pairs[:, 1], excluded)])
