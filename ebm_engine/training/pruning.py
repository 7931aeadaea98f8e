"""Which of the boosted pairs earn their place, judged on the rows that the bags left out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ebm_engine.arrays import Floats32
from ebm_engine.kernels import lane_array, pool_bags
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.evaluation import BATCH_ROWS, Evaluator, Residuals
from ebm_engine.training.finish import marginal_effects
from ebm_engine.training.state import RowState

# A pair must lower the loss by this share of it or, where a model explains little, of what it does.
_SHARE_OF_LOSS, _SHARE_OF_EXPLAINED = 0.001, 0.01
# Many small pairs can add up, so those dropped for being small may cost only this share in all.
_MOST_GIVEN_UP = 0.01
# Pairs are picked on these very rows, so each gains about log(features) in log likelihood by luck,
# and the first gains more.
_LEAST_LUCK, _MORE_LUCK_OF_FIRST = 2.0, 2.0
# Every small number of pairs is tried, and larger numbers in steps of an eighth.
_STEPS_PER_SIZE = 8


@dataclass(frozen=True)
class _Prices:
    """_Prices say what pairs must gain, in the loss as it is reported."""

    each: float
    most_given_up: float
    luck_of_each: float
    more_luck_of_first: float

    def by_luck(self, pairs: int) -> float:
        return self.luck_of_each * pairs + self.more_luck_of_first * (pairs > 0)

    def best_size(self, losses: dict[int, float]) -> int:
        """Choose a number of pairs, given the loss with each number."""
        sizes, limit = sorted(losses), min(losses.values()) + self.most_given_up
        affordable = [size for size in sizes if losses[size] <= limit]
        useful = min(affordable, key=lambda size: losses[size] + self.each * size)
        fewer = [size for size in sizes if size <= useful]
        return min(fewer, key=lambda size: losses[size] + self.by_luck(size))


def drop_weak_pairs(
    pairs: Sequence[BoostedTerm],
    mains: Sequence[BoostedTerm],
    state: RowState,
    evaluator: Evaluator,
) -> list[BoostedTerm]:
    """Take the weak pairs out of the rows' scores, and return the others, most useful first."""
    if not pairs:
        return []
    move_marginal_effects(pairs, mains)
    fit, reported = evaluator.residuals(), state.outcome.loss.reported
    worths = state.workers.map(lambda pair: _worth(pair, state, fit), pairs)
    ranked = [pairs[at] for at in np.argsort(np.negative(worths), kind="stable")]
    whole = evaluator.evaluate()
    features = len({feature for term in (*mains, *pairs) for feature in term.features})
    prices = _prices(state, evaluator, whole, fit.noise, features)
    losses = {len(ranked): reported(whole)}
    hopeless = reported(whole) + prices.most_given_up + prices.by_luck(len(ranked))

    taken_out: dict[BoostedTerm, Floats32] = {}
    for size in _smaller_sizes(len(ranked)):
        for pair in ranked[size : min(losses)]:
            taken_out[pair] = pair.scores.copy()
            _set_scores(pair, np.zeros_like(pair.scores), state)
        losses[size] = reported(evaluator.evaluate())
        if losses[size] > hopeless:
            break
    size = prices.best_size(losses)
    for pair in ranked[min(losses) : size]:
        _set_scores(pair, taken_out[pair], state)
    return ranked[:size]


def move_marginal_effects(pairs: Sequence[BoostedTerm], mains: Sequence[BoostedTerm]) -> None:
    """Move what each feature of a pair does alone into its main effect. No row's score changes.

    A pair is then judged by its interaction alone, and nothing else is lost with it. The move could
    bend a monotone or smooth shape, so a pair with one stays whole.
    """
    free = {main.features[0]: main for main in mains if main.has_free_shape}
    for pair in pairs:
        if free.keys() >= set(pair.features):
            classes, blocks, _, lanes = pair.scores.shape
            by_cell = pair.scores.reshape(classes, blocks, *pair.shape, lanes)
            table = by_cell.transpose(2, 3, 0, 1, 4).astype(np.float64).reshape(*pair.shape, -1)
            rows = pair.counts.reshape(pair.shape).astype(np.float64)
            first, second = (
                effect.reshape(-1, classes, blocks, lanes).transpose(1, 2, 0, 3).astype(np.float32)
                for effect in marginal_effects(table, rows)
            )
            by_cell -= first[:, :, :, None] + second[:, :, None]
            for axis, moved in zip(pair.axes, (first, second), strict=True):
                free[axis.feature].scores += moved.take(axis.positions, axis=2)


def _prices(
    state: RowState, evaluator: Evaluator, loss: float, noise: float, features: int
) -> _Prices:
    reported = state.outcome.loss.reported
    explained = max(reported(evaluator.first_loss) - reported(loss), 0)
    per_log_likelihood = reported(loss + 1 / evaluator.gain(1.0, noise)) - reported(loss)
    return _Prices(
        each=min(_SHARE_OF_LOSS * reported(loss), _SHARE_OF_EXPLAINED * explained),
        most_given_up=_MOST_GIVEN_UP * reported(loss),
        luck_of_each=max(math.log(features), _LEAST_LUCK) * per_log_likelihood,
        more_luck_of_first=_MORE_LUCK_OF_FIRST * per_log_likelihood,
    )


def _smaller_sizes(size: int) -> Iterator[int]:
    while size:
        size -= max(size // _STEPS_PER_SIZE, 1)
        yield size


def _set_scores(pair: BoostedTerm, scores: Floats32, state: RowState) -> None:
    for klass, own in enumerate(scores):
        state.replace_scores(pair, klass, own)


def _worth(pair: BoostedTerm, state: RowState, fit: Residuals) -> float:
    """Estimate, to second order, how far the out-of-bag loss would rise without this pair alone."""
    cells, worth = pair.row_cells, 0.0
    lanes = lane_array(min(len(cells), BATCH_ROWS))
    for start in range(0, len(cells), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        by_bag, times = lanes[: len(cells[rows])], np.maximum(state.times_left_out[rows], 1)
        unseen = np.empty(len(by_bag))
        for klass, blocks in enumerate(pair.scores):
            effect = np.zeros(len(by_bag))
            for scores, left_out in zip(blocks, state.bags.out_of_bag, strict=True):
                scores.take(cells[rows], axis=0, out=by_bag, mode="clip")  # "raise" would copy
                pool_bags(False, by_bag, left_out[rows], unseen)
                effect += unseen
            effect /= times
            slope = fit.residual[klass, rows] + 0.5 * fit.curvature[klass, rows] * effect
            worth += float(np.einsum("r,r", slope, effect))
    return worth
