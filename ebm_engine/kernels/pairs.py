"""Four-quadrant trees on a pair's histogram, stored row by row."""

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
from ebm_engine.kernels.ordered import TINY

PAIR_RIDGE = 5.0

# Rows of `scratch` for each cell; rows 0 to 3 hold 1 / (Hessian + ridge) of the four quadrants.
_CORNER_SUM, _DIFFERENCE = 4, 5
SCRATCH_ROWS = 6


@helper
def _cumulate(source: Floats32, height: int, width: int, scratch: Floats32) -> None:
    for i in range(height):
        run = splat(0.0)
        for j in range(width):
            cell = i * width + j
            run = run + load(source, cell)
            at = SCRATCH_ROWS * cell + _CORNER_SUM
            store(scratch, at, run + load(scratch, at - SCRATCH_ROWS * width) if i else run)


@helper
def _quadrant_sums(
    scratch: Floats32, height: int, width: int, i: int, j: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Sum the quadrants of the cuts after cells i and j.

    Their order is (low, low), (low, high), (high, low), (high, high).
    """
    last_row = (height - 1) * width
    corner = load(scratch, SCRATCH_ROWS * (i * width + j) + _CORNER_SUM)
    low_first = load(scratch, SCRATCH_ROWS * (i * width + width - 1) + _CORNER_SUM)
    low_second = load(scratch, SCRATCH_ROWS * (last_row + j) + _CORNER_SUM)
    total = load(scratch, SCRATCH_ROWS * (last_row + width - 1) + _CORNER_SUM)
    beside = low_second - corner
    return corner, low_first - corner, beside, total - low_first - beside


@helper
def _leaves(
    scratch: Floats32, height: int, width: int, i: int, j: int
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """Return the gain of two cuts, and the value of each quadrant."""
    at = SCRATCH_ROWS * (i * width + j)
    sum_a, sum_b, sum_c, sum_d = _quadrant_sums(scratch, height, width, i, j)
    a, b = sum_a * load(scratch, at), sum_b * load(scratch, at + 1)
    c, d = sum_c * load(scratch, at + 2), sum_d * load(scratch, at + 3)
    return a * sum_a + b * sum_b + c * sum_c + d * sum_d, a, b, c, d


@helper
def _prepare_quadrants(
    hessian: Floats32, allowed: Ints, height: int, width: int, scratch: Floats32
) -> None:
    _cumulate(hessian, height, width, scratch)
    # The second part covers the rounding of quadrants found by subtraction, on millions of rows.
    total = load(scratch, SCRATCH_ROWS * (height * width - 1) + _CORNER_SUM)
    ridge = splat(PAIR_RIDGE) + splat(1e-6) * total
    for i in range(height - 1):
        for j in range(width - 1):
            cell = i * width + j
            sums = _quadrant_sums(scratch, height, width, i, j)
            for quadrant in range(4):
                usable = splat((allowed[cell] >> quadrant) & 1)
                store(scratch, SCRATCH_ROWS * cell + quadrant, usable / (sums[quadrant] + ridge))


@helper
def _combine_cuts(scratch: Floats32, height: int, width: int, blend: bool) -> tuple[Lanes, Lanes]:
    """Store the weighted trees as second differences. Return the best gain and the total weight."""
    zero = splat(0.0)
    best, total, corner = zero, splat(TINY), zero
    if not blend:
        for i in range(height - 1):
            for j in range(width - 1):
                best = maximum(best, _leaves(scratch, height, width, i, j)[0])
    for j in range(width):
        store(scratch, SCRATCH_ROWS * j + _DIFFERENCE, zero)
    for i in range(height - 1):
        edge = zero
        for j in range(width - 1):
            gain, a, b, c, d = _leaves(scratch, height, width, i, j)
            if blend:
                best, weight = maximum(best, gain), gain * gain
            else:
                unclaimed = if_above(total, splat(0.5), zero, splat(1.0))
                weight = if_above(best, gain, zero, unclaimed)
            total, corner, edge = total + weight, corner + weight * a, edge + weight * (c - a)
            top = SCRATCH_ROWS * (j + 1) + _DIFFERENCE
            store(scratch, top, load(scratch, top) + weight * (b - a))
            store(scratch, top + SCRATCH_ROWS * (i + 1) * width, weight * (d - c - b + a))
        store(scratch, SCRATCH_ROWS * (i + 1) * width + _DIFFERENCE, edge)
    store(scratch, _DIFFERENCE, corner)
    return best, total


@kernel
def boost_pair(
    gradient: Floats32,
    hessian: Floats32,
    allowed: Ints,
    width: int,
    threshold: float,
    rate: float,
    max_trees: int,
    blend: bool,
    scratch: Floats32,
    update: Floats32,
) -> tuple[int, float]:
    """Sum trees into `update` while a bag's gain exceeds `threshold`.

    A tree cuts each feature once: at the best place or, with `blend`, at all of them weighted by
    squared gain. Bit q of `allowed[cell]` says that quadrant q of the cuts after that cell has
    enough rows. Return the number of trees and the last gain seen.
    """
    height = len(allowed) // width
    zero, bar = splat(0.0), splat(threshold)
    _prepare_quadrants(hessian, allowed, height, width, scratch)
    for cell in range(height * width):
        store(update, cell, zero)
    best = zero
    for tree in range(max_trees):
        _cumulate(gradient, height, width, scratch)
        best, total = _combine_cuts(scratch, height, width, blend)
        if not any_above(best, bar):
            return tree, lane_max(best)
        scale = if_above(best, bar, splat(rate) / total, zero)
        for i in range(height):
            run = zero
            for j in range(width):
                cell, above = i * width + j, SCRATCH_ROWS * j + _DIFFERENCE
                run = run + load(scratch, SCRATCH_ROWS * cell + _DIFFERENCE)
                value = run + load(scratch, above) if i else run
                store(scratch, above, value)
                store(update, cell, load(update, cell) + scale * value)
                store(gradient, cell, load(gradient, cell) - scale * value * load(hessian, cell))
    return max_trees, lane_max(best)
