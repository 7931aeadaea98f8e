"""FAST pair ranking (Lou, Caruana, Gehrke and Hooker, KDD 2013)."""

import numpy as np

from ebm_engine.arrays import Codes, Floats, Ints
from ebm_engine.kernels.jit import kernel
from ebm_engine.kernels.pairs import PAIR_RIDGE


@kernel
def pair_strengths(
    codes: Codes, sizes: Ints, pairs: Ints, residual: Floats, curvature: Floats, strengths: Floats
) -> None:
    """Store, for each pair, the gain of the two cuts whose four quadrants best fit the residual.

    `codes` has one row per feature, with values below that feature's entry in `sizes`.
    """
    side = sizes.max()
    sums, weights = np.empty((side, side)), np.empty((side, side))
    for index in range(len(pairs)):
        first, second = codes[pairs[index, 0]], codes[pairs[index, 1]]
        height, width = sizes[pairs[index, 0]], sizes[pairs[index, 1]]
        for i in range(height):
            for j in range(width):
                sums[i, j] = weights[i, j] = 0.0
        for row in range(len(residual)):
            sums[first[row], second[row]] += residual[row]
            weights[first[row], second[row]] += curvature[row]
        for i in range(height):
            run_sum = run_weight = 0.0
            for j in range(width):
                run_sum, run_weight = run_sum + sums[i, j], run_weight + weights[i, j]
                sums[i, j] = run_sum + sums[i - 1, j] if i else run_sum
                weights[i, j] = run_weight + weights[i - 1, j] if i else run_weight

        best, all_sums, all_weights = 0.0, sums[height - 1], weights[height - 1]
        for i in range(height - 1):
            low_sum, low_weight = sums[i, width - 1], weights[i, width - 1]
            high_sum, high_weight = (
                all_sums[width - 1] - low_sum,
                all_weights[width - 1] - low_weight,
            )
            for j in range(width - 1):
                a, weight_a = sums[i, j], weights[i, j]
                c, weight_c = all_sums[j] - a, all_weights[j] - weight_a
                gain = (
                    a * a / (weight_a + PAIR_RIDGE)
                    + (low_sum - a) ** 2 / (low_weight - weight_a + PAIR_RIDGE)
                    + c * c / (weight_c + PAIR_RIDGE)
                    + (high_sum - c) ** 2 / (high_weight - weight_c + PAIR_RIDGE)
                )
                best = max(best, gain)
        strengths[index] = best
