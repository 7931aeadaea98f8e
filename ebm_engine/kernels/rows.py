"""Passes over the training rows.

`state` is a lane array with one row per training row: each bag's score or, for the losses whose
state is `exponential`, the exponential of the score, which an update multiplies without an `exp`. A
row's cell in a term's table is `first[row] * width + second[row]`; a main effect has width 0.
"""

import hashlib
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ebm_engine.arrays import Codes, Floats, Floats32, Ints
from ebm_engine.kernels.jit import helper, inlined, kernel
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

# Separable data would overflow float32 odds. Sixteen of these still multiply within float64.
MAX_SCORE = 30.0
_MAX_ODDS = math.exp(MAX_SCORE)
# The processor's own prefetching falls behind in a loop that scatters its writes.
_ROWS_AHEAD = 48
CHUNK_ROWS = 1024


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
    """Return exp(step), accurately near zero, where the rounding of many steps would add up."""
    excess = _small_expm1(step * splat(0.125))
    for _ in range(3):
        excess = excess * (excess + splat(2.0))
    return excess + splat(1.0)


@helper
def exp_of_score(score: Lanes) -> Lanes:
    value = splat(1.0) + _small_expm1(_clip(score, -MAX_SCORE, MAX_SCORE) * splat(1.0 / 64.0))
    for _ in range(6):
        value = value * value
    return value


@helper
def _advance(value: Lanes, change: Lanes, exponential: bool) -> Lanes:
    if exponential:
        return _clip(value * change, 1.0 / _MAX_ODDS, _MAX_ODDS)
    return value + change


@helper
def _find_cells(first: Codes, second: Codes, width: int, start: int, cells: Ints) -> None:
    """Store each row's cell in `cells`.

    Kept apart from the row loop, this is vectorised, and leaves that loop few enough pointers.
    """
    firsts, seconds = first[start:], second[start:]
    for row in range(len(cells)):
        cells[row] = np.uint32(firsts[row]) * np.uint32(width) + np.uint32(seconds[row])


@dataclass(frozen=True)
class RowPass:
    """A RowPass is a loss's own kernel, which sums its derivatives over the rows.

    `derivatives(state, target, parameter)` works on lanes, and gives the residual and the
    curvature. With `softmax`, its state is one class's probability.

    A visit's trees rest on a second-order model of the loss, which for most losses holds only up
    to a modest `largest_step`. A loss that `is_quadratic` has the same Hessian at every visit.
    """

    derivatives: Callable[[Lanes, Lanes, Any], tuple[Lanes, Lanes]]
    exponential: bool = False
    softmax: bool = False
    largest_step: float = 2.0
    is_quadratic: bool = False

    @cached_property
    def name(self) -> str:
        """Return a name that changes with the loss's file, which the kernel cache would miss."""
        source = Path(inspect.getfile(self.derivatives)).read_bytes()
        digest = hashlib.sha256(source + repr((self.exponential, self.softmax)).encode())
        return f"{self.derivatives.__name__.strip('_')}_{digest.hexdigest()[:12]}"

    @cached_property
    def build_histogram(self) -> Callable[..., None]:
        function = _histogram_pass(inlined(self.derivatives), self.exponential, self.softmax)
        function.__qualname__ = self.name
        return kernel(function)


def _histogram_pass(derivatives: Any, exponential: bool, softmax: bool) -> Callable[..., None]:
    """Make the function that sums one loss's histograms.

    The arguments are constants to the compiler, so each loss gets a loop without branches.
    """

    def build_histogram(
        parameter: float | tuple[float, ...],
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
        cell_buffers: Ints,
        gradient: Floats32,
        hessian: Floats32,
    ) -> None:
        """Apply the previous visit's pending update and sum this term's histograms, in one pass.

        `gradient` is the sum of residuals. With several classes, `pending_state` may be another
        class's, and `class_total` sums them all. Neighbouring rows often share a cell and would
        wait on each other's addition, so small tables are summed in four interleaved copies.

        Stores set the pace, so an empty `pending` or `hessian` saves a third of the time.
        """
        zero, is_pending, sums_hessian = splat(0.0), len(pending) > 0, len(hessian) > 0
        copies = 4 if 4 * cells <= len(gradient) and 256 * cells <= stop - start else 1
        for cell in range(cells * copies):
            store(gradient, cell, zero)
            if sums_hessian:
                store(hessian, cell, zero)
        for at in range(start, stop, CHUNK_ROWS):
            size = min(CHUNK_ROWS, stop - at)
            pending_cells, own_cells = cell_buffers[:size], cell_buffers[CHUNK_ROWS:][:size]
            _find_cells(pending_first, pending_second, pending_width, at, pending_cells)
            _find_cells(first, second, width, at, own_cells)
            for row in range(size if copies > 1 else 0):
                own_cells[row] += np.uint32(row & 3) * np.uint32(cells)
            states, totals, changing = state[at:], class_total[at:], pending_state[at:]
            targets, row_weights, bags = target[at:], weights[at:], in_bag[at:]
            for row in range(len(own_cells)):
                prefetch(changing, row + _ROWS_AHEAD)
                value = before = load(changing, row)
                if is_pending:
                    value = _advance(before, load(pending, pending_cells[row]), exponential)
                    store(changing, row, value)
                if softmax:
                    prefetch(states, row + _ROWS_AHEAD)
                    prefetch(totals, row + _ROWS_AHEAD)
                    total = load(totals, row) + (value - before)
                    if is_pending:
                        store(totals, row, total)
                    own = load(states, row)
                    value = own / maximum(total, own)  # the running total may have rounded down
                residual, curvature = derivatives(value, splat(targets[row]), parameter)
                weight, own_cell = if_bit(bags[row], splat(row_weights[row]), zero), own_cells[row]
                store(gradient, own_cell, load(gradient, own_cell) + weight * residual)
                if sums_hessian:
                    store(hessian, own_cell, load(hessian, own_cell) + weight * curvature)
        for copy in range(1, copies):
            for cell in range(cells):
                store(gradient, cell, load(gradient, cell) + load(gradient, copy * cells + cell))
                if sums_hessian:
                    store(hessian, cell, load(hessian, cell) + load(hessian, copy * cells + cell))

    return build_histogram


@kernel
def apply_update(
    exponential: bool,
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
        store(state, row, _advance(load(state, row), change, exponential))


@kernel
def pool_bags(exponential: bool, state: Floats32, bags: Codes, pooled: Floats) -> None:
    """Pool each row over the bags whose bits are set for it: by sum, or by product."""
    neutral = splat(1.0 if exponential else 0.0)
    for row in range(len(state)):
        prefetch(state, row + _ROWS_AHEAD)
        used = if_bit(bags[row], load(state, row), neutral)
        pooled[row] = lane_product(used) if exponential else lane_sum(used)


@kernel
def commit_update(
    exponential: bool, largest_step: float, update: Floats32, scores: Floats32, pending: Floats32
) -> None:
    """Add a visit's update to the term's scores, and leave it pending for the next row pass."""
    for cell in range(len(scores)):
        step = _clip(load(update, cell), -largest_step, largest_step)
        store(scores, cell, load(scores, cell) + step)
        store(pending, cell, _exp_of_step(step) if exponential else step)
