"""A visit: one pass over the rows, then as many trees on one term as are worth growing."""

from collections.abc import Sequence

import numpy as np

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels import (
    RIDGE,
    WIDTH,
    boost_deep_trees,
    boost_levels,
    boost_pair,
    boost_stumps,
    keep_increasing,
    lane_array,
    textbook,
)
from ebm_engine.training.boosted_terms import Draft
from ebm_engine.training.settings import Settings
from ebm_engine.training.state import RowState


class Booster:
    """Grows trees on these drafts. `noise` is the variance of a residual per unit of curvature."""

    def __init__(self, state: RowState, drafts: Sequence[Draft], settings: Settings) -> None:
        self.state, self.settings, self.noise = state, settings, 1.0
        self._blend = settings.schedule == "fast"
        cells = max(draft.cells for draft in drafts)
        state.make_room(cells)
        self._update = lane_array(cells)
        self._scratch = lane_array(textbook.SCRATCH_ROWS * cells)  # the most that any kernel needs
        self._allowed = {
            d: d.allowed_quadrants(settings.min_samples_leaf) for d in drafts if d.is_pair
        }
        self._monotone_lines = {draft: draft.monotone_lines() for draft in drafts}

    def visit(
        self, draft: Draft, klass: int, threshold: float, rate: float, max_trees: int
    ) -> tuple[int, float]:
        """Return the most trees that any bag grew, and the largest gain that any left."""
        most_trees, most_gain = 0, 0.0
        for block, scores in enumerate(draft.scores[klass]):
            sums = self.state.histogram(draft, klass, block)
            trees, gain = self._grow(draft, scores, sums, (threshold, rate, max_trees))
            if trees:
                for lines in self._monotone_lines[draft]:
                    keep_increasing(scores, sums[1], lines, self._update)
                self.state.commit(draft, klass, block, self._update)
            most_trees, most_gain = max(most_trees, trees), max(most_gain, gain)
        return most_trees, most_gain

    def _grow(
        self,
        draft: Draft,
        scores: Floats32,
        sums: tuple[Floats32, Floats32],
        limits: tuple[float, float, int],
    ) -> tuple[int, float]:
        settings, out = self.settings, (self._scratch, self._update)
        rows, leaves = settings.min_samples_leaf, settings.max_leaves
        grown: tuple[int, float] = 1, np.inf
        if draft.is_pair:
            grown = boost_pair(*sums, self._allowed[draft], draft.width, *limits, self._blend, *out)
        elif not self._blend:
            order = _cell_order(draft, *sums)
            textbook.grow_tree(*sums, draft.counts, order, rows, limits[1], leaves, *out)
        elif draft.unordered:
            grown = boost_levels(
                *sums, draft.counts, rows, *limits, scores, self.noise, self._update
            )
        elif leaves == 2:
            grown = boost_stumps(*sums, draft.counts, rows, *limits, *out)
        else:
            grown = boost_deep_trees(*sums, draft.counts, rows, *limits, leaves, *out)
        return grown


def _cell_order(draft: Draft, gradient: Floats32, hessian: Floats32) -> Ints:
    """The order in which each bag may cut the cells: levels by their mean residual."""
    if draft.unordered:
        means = gradient[: draft.cells] / (hessian[: draft.cells] + RIDGE)
        return np.argsort(means, axis=0, kind="stable")
    return np.arange(1, draft.cells).repeat(WIDTH).reshape(-1, WIDTH)
