"""Every bag's score for every training row, and the passes over them."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ebm_engine.arrays import Codes, Floats, Floats32
from ebm_engine.kernels import (
    CHUNK_ROWS,
    MAX_SCORE,
    WIDTH,
    apply_update,
    commit_update,
    lane_array,
    pool_bags,
)
from ebm_engine.training.bags import Bags
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.outcome import Outcome
from ebm_engine.training.workers import Workers, stripes

_LARGEST = 1e30  # a robust loss leaves a wild target wild
_MIN_CELLS = 2048  # leaves room for the row pass's copies of a small table

# The state that an update changes, its table, and each row's address in that table.
_Pending = tuple[Floats32, Floats32, Codes, Codes, int]


@dataclass
class _Block:
    """A _Block holds sixteen bags. Its last update waits in `pending` for the next row pass."""

    in_bag: Codes
    state: Floats32
    class_total: Floats32
    change: Floats32
    pending: _Pending | None = None


class RowState:
    """A RowState holds the scores. `changes` counts how often they have changed."""

    def __init__(self, outcome: Outcome, bags: Bags, workers: Workers) -> None:
        self.outcome, self.bags, self.workers = outcome, bags, workers
        self.baseline = outcome.loss.baseline(outcome.target, outcome.weights, outcome.offset)
        self.stripes = stripes(outcome.rows)
        self.times_left_out = np.bitwise_count(bags.out_of_bag).sum(axis=0, dtype=np.int16)
        self.changes = 0
        self._every_bag = np.array([[bags.lanes_in_use(at)] for at in range(len(bags.in_bag))])
        self._unseen_bags = np.where(self.times_left_out, bags.out_of_bag, self._every_bag)
        self._unseen_counts = np.where(self.times_left_out, self.times_left_out, bags.count)
        self._pass = outcome.loss.row_pass
        self._exponential = self._pass.exponential
        start = np.broadcast_to(self.baseline, outcome.target.shape)
        self.adapt_to(start if outcome.offset is None else start + outcome.offset)
        cell_zero = np.zeros(outcome.rows, np.uint16)
        self._nothing = lane_array(0)
        self._no_change = self._nothing, cell_zero, cell_zero, 0
        self._blocks = [self._start_block(mask) for mask in bags.in_bag]

    def adapt_to(self, scores: Floats) -> None:
        """Set what the loss's kernel is given, for rows that have these scores."""
        outcome = self.outcome
        target, weights, self._parameter = outcome.loss.kernel_inputs(
            outcome.target, scores, outcome.weights
        )
        self._target = np.ascontiguousarray(target.T.clip(-_LARGEST, _LARGEST), dtype=np.float32)
        self._hessians: dict[tuple[BoostedTerm, int, int], Floats32] = {}
        self._weights = np.ones(outcome.rows, np.float32)
        if weights is not None:
            self._weights[:] = weights

    def _stored(self, scores: Floats32) -> Floats32:
        """Turn scores, in place, into the form that the state holds."""
        if self._exponential:
            np.exp(scores.clip(-MAX_SCORE, MAX_SCORE, out=scores), out=scores)
        return scores

    def _start_block(self, in_bag: Codes) -> _Block:
        rows, classes, offset = self.outcome.rows, self.outcome.classes, self.outcome.offset
        start = self.baseline[None] if offset is None else self.baseline + offset
        state = lane_array(classes * rows).reshape(classes, rows, WIDTH)
        state[:] = self._stored(start.T.astype(np.float32))[:, :, None]
        block = _Block(in_bag, state, lane_array(rows if classes > 1 else 1), lane_array(1))
        self._refresh_total(block)
        return block

    def _refresh_total(self, block: _Block) -> None:
        if self._pass.softmax:
            block.state.sum(axis=0, out=block.class_total)

    def make_room(self, most_cells: int) -> None:
        """Size the buffers for tables of up to this many cells."""
        cells = max(_MIN_CELLS, most_cells) + 3  # off the cache's stride
        self._sums = lane_array(len(self.stripes) * 2 * cells).reshape(-1, 2, cells, WIDTH)
        self._gradient, self._hessian = self._sums[0]
        buffers = np.empty((len(self.stripes), 2 * CHUNK_ROWS), np.uint32)
        self._stripe_arguments = {
            sums_hessian: [
                (rows.start, rows.stop, buffer, sums[0], sums[1] if sums_hessian else self._nothing)
                for rows, buffer, sums in zip(self.stripes, buffers, self._sums, strict=True)
            ]
            for sums_hessian in (False, True)
        }
        for block in self._blocks:
            block.change = lane_array(cells)

    def histogram(
        self, term: BoostedTerm, klass: int, block_index: int
    ) -> tuple[Floats32, Floats32]:
        """Return the term's sums of residuals and of curvature, valid until the next call."""
        block, known = self._blocks[block_index], self._hessians.get((term, klass, block_index))
        state, sums_hessian = block.state[klass], known is None
        pending, block.pending = block.pending or (state, *self._no_change), None
        shared = (self._parameter, state, block.class_total, self._target[klass])
        arguments = (*shared, self._weights, block.in_bag, *pending, *term.address, term.cells)
        stripes, build = self._stripe_arguments[sums_hessian], self._pass.build_histogram
        if len(stripes) == 1:
            build(*arguments, *stripes[0])
        else:
            self.workers.map(lambda own: build(*arguments, *own), stripes)
            parts = self._sums[:, : 1 + sums_hessian, : term.cells]
            parts[0] = parts.sum(axis=0, dtype=np.float64)
        if sums_hessian and self._pass.is_quadratic:
            self._hessians[term, klass, block_index] = self._hessian[: term.cells].copy()
        return self._gradient, self._hessian if known is None else known

    def commit(self, term: BoostedTerm, klass: int, block_index: int, update: Floats32) -> None:
        """Add an update to the term's scores; the rows get it in the next pass."""
        block = self._blocks[block_index]
        scores = term.scores[klass, block_index]
        commit_update(self._exponential, self._pass.largest_step, update, scores, block.change)
        block.pending = (block.state[klass], block.change, *term.address)
        self.changes += 1

    def replace_scores(self, term: BoostedTerm, klass: int, scores: Floats32) -> None:
        """Set a term's scores, of shape (blocks, cells, 16), and bring the rows into line."""
        for block, new, old in zip(self._blocks, scores, term.scores[klass], strict=True):
            self._apply_pending(block)
            block.pending = (block.state[klass], self._stored(new - old), *term.address)
        term.scores[klass] = scores
        self.changes += 1

    def _apply_pending(self, block: _Block) -> None:
        pending, block.pending = block.pending, None
        if pending is not None:
            self.workers.map(
                lambda rows: apply_update(self._exponential, *pending, rows.start, rows.stop),
                self.stripes,
            )

    def settle(self) -> None:
        """Apply what is pending. Call this before `pooled_scores`."""
        for block in self._blocks:
            self._apply_pending(block)
            self._refresh_total(block)

    def pooled_scores(self, rows: slice, *, out_of_bag: bool) -> Floats:
        """Return the rows' scores, averaged over all bags or over those that left each row out.

        A row that no bag left out has its ordinary score in both.
        """
        masks, counts = self._unseen_bags[:, rows], self._unseen_counts[rows]
        if not out_of_bag:
            masks = self._every_bag.repeat(len(counts), axis=1)
        pooled = np.empty((len(masks), self.outcome.classes, len(counts)))
        for block, mask, by_class in zip(self._blocks, masks, pooled, strict=True):
            for state, own in zip(block.state, by_class, strict=True):
                pool_bags(self._exponential, state[rows], mask, own)
        if self._exponential:
            np.log(pooled, out=pooled)
        totals = reduce(np.add, pooled)
        totals /= counts if out_of_bag else self.bags.count
        return np.asarray(totals.T)
