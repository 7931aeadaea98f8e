"""Passes over the training rows.

`state` is a lane array with one row per training row: each bag's score or, for the families in
which an update can then be a multiplication instead of an `exp`, the exponential of the score.
A row's cell in a term's table is `first[row] * width + second[row]`; a main effect has width 0.
"""

import math
from typing import Any

import numpy as np

from ebm_engine.arrays import Codes, Floats, Floats32, Ints
from ebm_engine.kernels.jit import helper, kernel
from ebm_engine.kernels.lanes import (
    Lanes,
    if_bit,
    lane_product,
    lane_sum,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
)

SQUARED, TWEEDIE, POISSON, LOGISTIC, SOFTMAX = range(5)

# Separable data would overflow float32 odds. Sixteen of these still multiply within float64.
MAX_SCORE = 30.0
_MAX_ODDS = math.exp(MAX_SCORE)
# A visit's trees rest on a second-order model of the loss, which holds only for modest steps.
MAX_STEP = 2.0
# The processor's own prefetching falls behind in a loop that scatters its writes.
_ROWS_AHEAD = 48
_CHUNK_ROWS = 1024


@helper
def holds_exponential(family: int) -> bool:
    return family >= POISSON


@helper
def _clip(value: Lanes, low: float, high: float) -> Lanes:
    return minimum(maximum(value, splat(low)), splat(high))


@helper
def _small_expm1(x: Lanes) -> Lanes:
    series = splat(1.0 / 720.0)
    for coefficient in (1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0):
        series = series * x + splat(coefficient)
    return series * x


@helper
def _exp_of_step(step: Lanes) -> Lanes:
    """Accurate near zero, where the rounding of many small steps would add up."""
    excess = _small_expm1(step * splat(0.125))
    for _ in range(3):
        excess = excess * (excess + splat(2.0))
    return excess + splat(1.0)


@helper
def _exp_of_score(score: Lanes) -> Lanes:
    value = splat(1.0) + _small_expm1(_clip(score, -MAX_SCORE, MAX_SCORE) * splat(1.0 / 64.0))
    for _ in range(6):
        value = value * value
    return value


@helper
def _advance(value: Lanes, change: Lanes, family: int) -> Lanes:
    if holds_exponential(family):
        return _clip(value * change, 1.0 / _MAX_ODDS, _MAX_ODDS)
    return value + change


@helper
def _derivatives(value: Lanes, actual: Lanes, family: int, power: float) -> tuple[Lanes, Lanes]:
    one = splat(1.0)
    if family == SQUARED:
        return actual - value, one
    if family == POISSON:
        return actual - value, value
    if family == TWEEDIE:
        curvature = _exp_of_score(splat(2.0 - power) * value)
        return actual * _exp_of_score(splat(1.0 - power) * value) - curvature, curvature
    against = one / (one + value)
    likely = value * against
    return actual * against - (one - actual) * likely, likely * against


@helper
def _find_cells(first: Codes, second: Codes, width: int, start: int, cells: Ints) -> None:
    """Apart from the row loop, this is vectorised, and leaves that loop few enough pointers."""
    firsts, seconds = first[start:], second[start:]
    for row in range(len(cells)):
        cells[row] = np.uint32(firsts[row]) * np.uint32(width) + np.uint32(seconds[row])


@helper
def _sum_rows(family: int, power: float, rows: Any, waiting: Any, sums: Any) -> None:
    state, class_total, target, weights, in_bag = rows
    pending_state, pending, pending_cells = waiting
    gradient, hessian, cells = sums
    for row in range(len(cells)):
        prefetch(pending_state, row + _ROWS_AHEAD)
        before = load(pending_state, row)
        value = _advance(before, load(pending, pending_cells[row]), family)
        store(pending_state, row, value)
        if family == SOFTMAX:
            prefetch(state, row + _ROWS_AHEAD)
            prefetch(class_total, row + _ROWS_AHEAD)
            total = load(class_total, row) + (value - before)
            store(class_total, row, total)
            own = load(state, row)
            value = own / maximum(total - own, own * splat(1e-7))  # the odds against the rest
        residual, curvature = _derivatives(value, splat(target[row]), family, power)
        weight, cell = if_bit(in_bag[row], splat(weights[row]), splat(0.0)), cells[row]
        store(gradient, cell, load(gradient, cell) + weight * residual)
        store(hessian, cell, load(hessian, cell) + weight * curvature)


@kernel
def build_histogram(
    family: int,
    power: float,
    state: Floats32,
    class_total: Floats32,
    target: Floats32,
    weights: Floats32,
    in_bag: Codes,
    pending_state: Floats32,
    pending: Floats32,
    pending_first: Codes,
    pending_second: Codes,
    pending_width: int,
    first: Codes,
    second: Codes,
    width: int,
    cells: int,
    start: int,
    stop: int,
    gradient: Floats32,
    hessian: Floats32,
) -> None:
    """Apply the previous visit's pending update and sum this term's histograms, in one pass.

    `gradient` is the sum of residuals. With several classes, `pending_state` may be another
    class's, and `class_total` sums them all. Neighbouring rows often share a cell and would wait
    on each other's addition, so small tables are summed in four interleaved copies.
    """
    zero = splat(0.0)
    copies = 4 if 4 * cells <= len(gradient) and 256 * cells <= stop - start else 1
    for cell in range(cells * copies):
        store(gradient, cell, zero)
        store(hessian, cell, zero)
    buffers = np.empty((2, _CHUNK_ROWS), np.uint32)
    for at in range(start, stop, _CHUNK_ROWS):
        size = min(_CHUNK_ROWS, stop - at)
        pending_cells, own_cells = buffers[0, :size], buffers[1, :size]
        _find_cells(pending_first, pending_second, pending_width, at, pending_cells)
        _find_cells(first, second, width, at, own_cells)
        for row in range(size if copies > 1 else 0):
            own_cells[row] += np.uint32(row & 3) * np.uint32(cells)
        rows = (state[at:], class_total[at:], target[at:], weights[at:], in_bag[at:])
        waiting, sums = (pending_state[at:], pending, pending_cells), (gradient, hessian, own_cells)
        # A constant family gives each of the common ones a loop without branches.
        if family == SQUARED:
            _sum_rows(SQUARED, power, rows, waiting, sums)
        elif family == LOGISTIC:
            _sum_rows(LOGISTIC, power, rows, waiting, sums)
        elif family == SOFTMAX:
            _sum_rows(SOFTMAX, power, rows, waiting, sums)
        else:
            _sum_rows(family, power, rows, waiting, sums)
    for copy in range(1, copies):
        for cell in range(cells):
            store(gradient, cell, load(gradient, cell) + load(gradient, copy * cells + cell))
            store(hessian, cell, load(hessian, cell) + load(hessian, copy * cells + cell))


@kernel
def apply_update(
    family: int,
    state: Floats32,
    pending: Floats32,
    first: Codes,
    second: Codes,
    width: int,
    start: int,
    stop: int,
) -> None:
    for unchecked in range(start, stop):
        row = unchecked & 0xFFFFFFFFFF
        prefetch(state, row + _ROWS_AHEAD)
        change = load(pending, first[row] * width + second[row])
        store(state, row, _advance(load(state, row), change, family))


@kernel
def pool_bags(
    family: int,
    state: Floats32,
    bags: int,
    out_of_bag: Codes,
    over_all: Floats,
    over_unseen: Floats,
) -> None:
    """Pool each row over all `bags`, and over those that left it out: by sum, or by product."""
    multiplies = holds_exponential(family)
    neutral = splat(1.0 if multiplies else 0.0)
    for row in range(len(state)):
        prefetch(state, row + _ROWS_AHEAD)
        value = load(state, row)
        used, unseen = if_bit(bags, value, neutral), if_bit(out_of_bag[row], value, neutral)
        if multiplies:
            over_all[row], over_unseen[row] = lane_product(used), lane_product(unseen)
        else:
            over_all[row], over_unseen[row] = lane_sum(used), lane_sum(unseen)


@kernel
def commit_update(family: int, update: Floats32, scores: Floats32, pending: Floats32) -> None:
    """Add a visit's update to the term's scores, and leave it pending for the next row pass."""
    for cell in range(len(scores)):
        step = load(update, cell)
        if family != SQUARED:
            step = _clip(step, -MAX_STEP, MAX_STEP)
        store(scores, cell, load(scores, cell) + step)
        store(pending, cell, _exp_of_step(step) if holds_exponential(family) else step)
