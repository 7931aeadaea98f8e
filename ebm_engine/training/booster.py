"""A visit: one pass over the rows, then as many trees on one term as are worth growing."""

from collections.abc import Callable, Sequence

import numpy as np

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels import (
    RIDGE,
    TREE_SCRATCH_ROWS,
    WIDTH,
    boost_levels,
    boost_ordered,
    boost_pair,
    grow_tree,
    keep_increasing,
    lane_array,
)
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.direct_steps import best_scores, step_towards
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.state import RowState

# Takes a block's gradient, Hessian, scores and position, and stores the change in the last array.
Step = Callable[[Floats32, Floats32, Floats32, int, Floats32], None]


class Booster:
    """A Booster grows trees on some terms.

    `noise` is the variance of a residual per unit of curvature.
    """

    def __init__(
        self, state: RowState, terms: Sequence[BoostedTerm], settings: TrainingSettings
    ) -> None:
        self.state, self.settings, self.noise = state, settings, 1.0
        self._blends_cuts = settings.schedule == "fast"
        cells = max(term.cells for term in terms)
        state.make_room(cells)
        self._update = lane_array(cells)
        self._scratch = lane_array(TREE_SCRATCH_ROWS * cells)  # the most that any kernel needs
        self._monotone_lines = {term: term.monotone_lines() for term in terms}

    def visit(
        self, term: BoostedTerm, klass: int, threshold: float, rate: float, max_trees: int
    ) -> tuple[int, float]:
        """Return the most trees that any bag grew, and the largest gain that any left."""
        most_trees, most_gain = 0, 0.0
        for block in range(term.scores.shape[1]):  # quicker than iterating over an array
            scores, sums = term.scores[klass, block], self.state.histogram(term, klass, block)
            trees, gain = self._grow(term, scores, sums, (threshold, rate, max_trees))
            if trees:
                self._commit(term, klass, block, sums[1])
            most_trees, most_gain = max(most_trees, trees), max(most_gain, gain)
        return most_trees, most_gain

    def move(self, term: BoostedTerm, klass: int, step: Step) -> None:
        """Change the term by a step that is not made of trees."""
        for block, scores in enumerate(term.scores[klass]):
            gradient, hessian = self.state.histogram(term, klass, block)
            step(gradient, hessian, scores, block, self._update)
            self._commit(term, klass, block, hessian)

    def _commit(self, term: BoostedTerm, klass: int, block: int, hessian: Floats32) -> None:
        for lines in self._monotone_lines[term]:
            keep_increasing(term.scores[klass, block], hessian, lines, self._update)
        self.state.commit(term, klass, block, self._update)

    def _grow(
        self,
        term: BoostedTerm,
        scores: Floats32,
        sums: tuple[Floats32, Floats32],
        limits: tuple[float, float, int],
    ) -> tuple[int, float]:
        settings, out = self.settings, (self._scratch, self._update)
        rows, leaves = settings.min_samples_leaf, settings.max_leaves
        grown: tuple[int, float] = 1, np.inf
        if term.is_pair:
            grown = boost_pair(
                *sums, term.allowed_quadrants(rows), term.width, *limits, self._blends_cuts, *out
            )
        elif term.is_banded or term.basis is not None:
            gradient, hessian = (one[: term.cells] for one in sums)
            best = best_scores(gradient, hessian, scores, term.basis, self.noise)
            grown = step_towards(best, scores, hessian, limits, self._update)
        elif not self._blends_cuts:
            order = _cell_order(term, *sums)
            grow_tree(*sums, term.counts, order, rows, limits[1], leaves, *out)
        elif term.unordered:
            grown = boost_levels(
                *sums, term.counts, rows, *limits, scores, self.noise, self._update
            )
        else:
            grown = boost_ordered(*sums, term.counts, rows, *limits, leaves, *out)
        return grown


def _cell_order(term: BoostedTerm, gradient: Floats32, hessian: Floats32) -> Ints:
    """Return the order in which each bag may cut the cells. Levels go by their mean residual."""
    if term.unordered:
        means = gradient[: term.cells] / (hessian[: term.cells] + RIDGE)
        return np.argsort(means, axis=0, kind="stable")
    return np.arange(1, term.cells).repeat(WIDTH).reshape(-1, WIDTH)
