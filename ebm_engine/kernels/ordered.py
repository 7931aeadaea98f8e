"""Blended trees on one ordered feature, grown on its histogram alone. Cell 0 is the missing bin.

After a step `d` the gradient histogram is `gradient - hessian * d`, so one pass over the rows
serves many trees.
"""

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels.jit import helper, kernel
from ebm_engine.kernels.lanes import (
    Lanes,
    any_above,
    if_above,
    lane_max,
    load,
    maximum,
    splat,
    store,
)

RIDGE = 1.0
TINY = 1e-20

# Rows of `scratch` for the cut after each cell.
_LEFT_SHARE, _LEFT_INVERSE, _RIGHT_INVERSE, _LEFT_SUM, _JUMP = range(5)
SCRATCH_ROWS = 5


@helper
def _prepare_cuts(
    hessian: Floats32, counts: Ints, min_rows: int, scratch: Floats32
) -> tuple[Lanes, Lanes]:
    """Store what trees need from the fixed Hessian.

    Return its sum over the present values, and 1 if they may be split from the missing ones.
    """
    cells, total, present_rows = len(counts), splat(0.0), 0
    for cut in range(cells - 1, 0, -1):
        store(scratch, SCRATCH_ROWS * cut + _RIGHT_INVERSE, splat(1.0) / (total + splat(RIDGE)))
        total, present_rows = total + load(hessian, cut), present_rows + counts[cut]
    left, left_rows = splat(0.0), 0
    for cut in range(1, cells - 1):
        at = SCRATCH_ROWS * cut
        left, left_rows = left + load(hessian, cut), left_rows + counts[cut]
        allowed = splat(1.0 if min(left_rows, present_rows - left_rows) >= min_rows else 0.0)
        store(scratch, at + _LEFT_SHARE, left / (total + splat(TINY)))
        store(scratch, at + _LEFT_INVERSE, allowed / (left + splat(RIDGE)))
        store(scratch, at + _RIGHT_INVERSE, allowed * load(scratch, at + _RIGHT_INVERSE))
    return total, splat(1.0 if min(counts[0], present_rows) >= min_rows else 0.0)


@helper
def _split(scratch: Floats32, cut: int, present_sum: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return a cut's gain, and how far its left side lies above the mean and its right below."""
    at = SCRATCH_ROWS * cut
    excess = load(scratch, at + _LEFT_SUM) - present_sum * load(scratch, at + _LEFT_SHARE)
    above = excess * load(scratch, at + _LEFT_INVERSE)
    below = excess * load(scratch, at + _RIGHT_INVERSE)
    return excess * (above + below), above, below


@helper
def _blend_cuts(scratch: Floats32, cells: int, present_sum: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Store each cut's weighted jump. Return the best gain, first value and total weight."""
    zero = splat(0.0)
    best, first_value, total = zero, zero, splat(TINY)
    for cut in range(1, cells - 1):
        gain, above, below = _split(scratch, cut, present_sum)
        best, weight = maximum(best, gain), gain * gain
        store(scratch, SCRATCH_ROWS * cut + _JUMP, weight * (above + below))
        first_value, total = first_value + weight * above, total + weight
    store(scratch, SCRATCH_ROWS * (cells - 1) + _JUMP, zero)
    return best, first_value, total


@helper
def _boost_stumps(
    gradient: Floats32,
    hessian: Floats32,
    present: tuple[Lanes, Lanes],
    threshold: float,
    max_trees: int,
    scratch: Floats32,
    update: Floats32,
) -> tuple[int, float]:
    """Sum stumps into `update` while a bag's gain exceeds `threshold`.

    A stump is the mean, a split of missing from present values, and every cut of the present
    values, weighted by squared gain. `present` is what `_prepare_cuts` returned. Return the number
    of stumps and the last gain seen.
    """
    cells, (present_weight, separable) = len(update), present
    zero, one, ridge, bar = splat(0.0), splat(1.0), splat(RIDGE), splat(threshold)
    missing_weight = load(hessian, 0)
    all_weight = missing_weight + present_weight
    present_sum = zero
    store(update, 0, zero)
    for cell in range(1, cells):
        present_sum = present_sum + load(gradient, cell)
        store(scratch, SCRATCH_ROWS * cell + _LEFT_SUM, present_sum)
        store(update, cell, zero)

    trees = 0
    while True:
        all_sum = present_sum + load(gradient, 0)
        excess = separable * (
            load(gradient, 0) - all_sum * missing_weight / (all_weight + splat(TINY))
        )
        missing_above, present_below = (
            excess / (missing_weight + ridge),
            excess / (present_weight + ridge),
        )
        missing_gain = excess * (missing_above + present_below)
        cut_gain, value, total = _blend_cuts(scratch, cells, present_sum)
        gain = maximum(cut_gain, missing_gain)
        if not (max_trees and any_above(gain, bar)):
            return trees, lane_max(gain)
        trees += 1

        mean = if_above(gain, bar, one, zero) * all_sum / (all_weight + ridge)
        missing_scale = if_above(missing_gain, bar, one, zero)
        step = mean + missing_scale * missing_above
        store(update, 0, load(update, 0) + step)
        store(gradient, 0, load(gradient, 0) - step * missing_weight)
        offset = mean - missing_scale * present_below
        scale, present_sum = if_above(cut_gain, bar, one / total, zero), zero
        for cell in range(1, cells):
            step = offset + scale * value
            remaining = load(gradient, cell) - step * load(hessian, cell)
            present_sum = present_sum + remaining
            store(update, cell, load(update, cell) + step)
            store(gradient, cell, remaining)
            store(scratch, SCRATCH_ROWS * cell + _LEFT_SUM, present_sum)
            value = value - load(scratch, SCRATCH_ROWS * cell + _JUMP)
        if trees == max_trees:
            return trees, lane_max(gain)


@kernel
def boost_ordered(
    gradient: Floats32,
    hessian: Floats32,
    counts: Ints,
    min_rows: int,
    threshold: float,
    rate: float,
    max_trees: int,
    max_leaves: int,
    scratch: Floats32,
    update: Floats32,
) -> tuple[int, float]:
    """Sum trees into `update` while a bag's gain exceeds `threshold`.

    A tree is up to `max_leaves - 1` full stumps, shrunk together. Return the number of trees and
    the largest gain left.
    """
    cells, present = len(counts), _prepare_cuts(hessian, counts, min_rows, scratch)
    left_over = scratch[SCRATCH_ROWS * cells :]
    tree = scratch[(SCRATCH_ROWS + 1) * cells : (SCRATCH_ROWS + 2) * cells]
    for cell in range(cells):
        store(update, cell, splat(0.0))
        store(left_over, cell, load(gradient, cell))
    trees = 0
    while True:
        most_cuts = max_leaves - 1 if trees < max_trees else 0
        cuts, gain = _boost_stumps(left_over, hessian, present, threshold, most_cuts, scratch, tree)
        if cuts == 0:
            return trees, gain
        trees += 1
        for cell in range(cells):
            step = splat(rate) * load(tree, cell)
            remaining = load(gradient, cell) - step * load(hessian, cell)
            store(update, cell, load(update, cell) + step)
            store(gradient, cell, remaining)
            store(left_over, cell, remaining)
