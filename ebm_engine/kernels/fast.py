"""FAST pair ranking (Lou, Caruana, Gehrke and Hooker, KDD 2013)."""

import numpy as np

from ebm_engine.arrays import Codes, Floats, Ints
from ebm_engine.kernels.jit import helper, kernel
from ebm_engine.kernels.pairs import PAIR_RIDGE


@helper
def _gain(one: complex, other: complex) -> float:
    """Add two quadrants' gains over a common denominator, as divisions set the pace."""
    first, second = one.imag + PAIR_RIDGE, other.imag + PAIR_RIDGE
    return (one.real * one.real * second + other.real * other.real * first) / (first * second)


@kernel
def pair_strengths(
    codes: Codes, sizes: Ints, pairs: Ints, derivatives: Floats, tables: Floats, strengths: Floats
) -> None:
    """Store, for each pair, the gain of the two cuts whose four quadrants best fit the residual.

    `codes` has one row per feature, with values below that feature's entry in `sizes`.
    `derivatives` has each row's residual as the real part and its curvature as the imaginary one,
    so that one addition sums both. `tables` is room for two of the largest table of such numbers:
    neighbouring rows often share a cell, and would wait on each other's addition.
    """
    sums, others = tables[0], tables[1]
    for index in range(len(pairs)):
        first, second = codes[pairs[index, 0]], codes[pairs[index, 1]]
        height, width = sizes[pairs[index, 0]], sizes[pairs[index, 1]]
        for i in range(height):
            for j in range(width):
                sums[i, j] = others[i, j] = 0j
        for row in range(len(derivatives) // 2):
            even, odd = np.uint64(2 * row), np.uint64(2 * row + 1)
            sums[first[even], second[even]] += derivatives[even]
            others[first[odd], second[odd]] += derivatives[odd]
        if len(derivatives) % 2:
            sums[first[-1], second[-1]] += derivatives[-1]
        for i in range(height):
            run = 0j
            for j in range(width):
                run += sums[i, j] + others[i, j]
                sums[i, j] = run + sums[i - 1, j] if i else run

        best, total = 0.0, sums[height - 1, width - 1]
        for i in range(height - 1):
            low = sums[i, width - 1]
            for j in range(width - 1):
                corner = sums[i, j]
                beside = sums[height - 1, j] - corner
                best = max(best, _gain(corner, low - corner) + _gain(beside, total - low - beside))
        strengths[index] = best
