"""The cyclic schedule's tree on one feature: the best cuts, taken one at a time."""

import numpy as np

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels.jit import helper, kernel
from ebm_engine.kernels.lanes import WIDTH, any_above, if_above, load, maximum, splat, store
from ebm_engine.kernels.ordered import RIDGE

# Rows of `scratch` for each position in a bag's order. _JOINED is 1 until a cut follows it.
_SUM, _WEIGHT, _ROWS, _RIGHT_SUM, _RIGHT_WEIGHT, _RIGHT_ROWS, _JOINED, _GAIN = range(8)
TREE_SCRATCH_ROWS = 8


@helper
def _sum_rightwards(scratch: Floats32, size: int) -> None:
    """Store, for each position, the sums over the rest of its leaf."""
    total, weight, rows = splat(0.0), splat(0.0), splat(0.0)
    for at in range(TREE_SCRATCH_ROWS * (size - 1), -1, -TREE_SCRATCH_ROWS):
        joined = load(scratch, at + _JOINED)
        total, weight, rows = joined * total, joined * weight, joined * rows
        store(scratch, at + _RIGHT_SUM, total)
        store(scratch, at + _RIGHT_WEIGHT, weight)
        store(scratch, at + _RIGHT_ROWS, rows)
        total, weight = total + load(scratch, at + _SUM), weight + load(scratch, at + _WEIGHT)
        rows = rows + load(scratch, at + _ROWS)


@helper
def _add_best_cut(scratch: Floats32, size: int, min_rows: int) -> bool:
    """Make each bag's best cut, the first of equals; return whether any bag had one."""
    zero, ridge, too_few = splat(0.0), splat(RIDGE), splat(min_rows - 0.5)
    left, weight, rows, best = zero, zero, zero, zero
    for at in range(0, TREE_SCRATCH_ROWS * size, TREE_SCRATCH_ROWS):
        left, weight = left + load(scratch, at + _SUM), weight + load(scratch, at + _WEIGHT)
        rows = rows + load(scratch, at + _ROWS)
        right, right_weight = load(scratch, at + _RIGHT_SUM), load(scratch, at + _RIGHT_WEIGHT)
        gain = left * left / (weight + ridge) + right * right / (right_weight + ridge)
        gain = gain - (left + right) * (left + right) / (weight + right_weight + ridge)
        gain = if_above(load(scratch, at + _RIGHT_ROWS), too_few, gain, zero)
        gain = if_above(rows, too_few, gain, zero)
        store(scratch, at + _GAIN, gain)
        best, joined = maximum(best, gain), load(scratch, at + _JOINED)
        left, weight, rows = joined * left, joined * weight, joined * rows
    unclaimed = if_above(best, zero, splat(1.0), zero)
    for at in range(0, TREE_SCRATCH_ROWS * size, TREE_SCRATCH_ROWS):
        cut = if_above(best, load(scratch, at + _GAIN), zero, unclaimed)
        store(scratch, at + _JOINED, load(scratch, at + _JOINED) - cut)
        unclaimed = unclaimed - cut
    return bool(any_above(best, zero))


@helper
def _leaf_values(scratch: Floats32, size: int, rate: float) -> None:
    """Leave each position's step in its _GAIN row."""
    starts, value = splat(1.0), splat(0.0)
    for at in range(0, TREE_SCRATCH_ROWS * size, TREE_SCRATCH_ROWS):
        total = load(scratch, at + _SUM) + load(scratch, at + _RIGHT_SUM)
        weight = load(scratch, at + _WEIGHT) + load(scratch, at + _RIGHT_WEIGHT)
        value = if_above(starts, splat(0.5), splat(rate) * total / (weight + splat(RIDGE)), value)
        store(scratch, at + _GAIN, value)
        starts = splat(1.0) - load(scratch, at + _JOINED)


@kernel
def grow_tree(
    gradient: Floats32,
    hessian: Floats32,
    counts: Ints,
    order: Ints,
    min_rows: int,
    rate: float,
    max_leaves: int,
    scratch: Floats32,
    update: Floats32,
) -> None:
    """Grow one tree per bag over the cells in `order`, of shape (positions, 16).

    If `order` leaves out cell 0, the missing values are a leaf of their own.
    """
    size = len(order)
    for position in range(size):
        at = TREE_SCRATCH_ROWS * position
        store(scratch, at + _JOINED, splat(1.0))
        for lane in range(WIDTH):
            cell = np.uint32(order[position, lane])
            scratch[at + _SUM, lane] = gradient[cell, lane]
            scratch[at + _WEIGHT, lane] = hessian[cell, lane]
            scratch[at + _ROWS, lane] = counts[cell]
    _sum_rightwards(scratch, size)
    for _ in range(max_leaves - 1):
        if not _add_best_cut(scratch, size, min_rows):
            break
        _sum_rightwards(scratch, size)
    _leaf_values(scratch, size, rate)
    missing_rate = splat(rate if counts[0] >= min_rows else 0.0)
    store(update, 0, missing_rate * load(gradient, 0) / (load(hessian, 0) + splat(RIDGE)))
    for position in range(size):
        for lane in range(WIDTH):
            update[np.uint32(order[position, lane]), lane] = scratch[
                TREE_SCRATCH_ROWS * position + _GAIN, lane
            ]
