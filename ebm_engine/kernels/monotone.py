"""Keeping a table monotone while it is boosted."""

import numpy as np

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels.jit import kernel
from ebm_engine.kernels.lanes import WIDTH


@kernel
def keep_increasing(scores: Floats32, hessian: Floats32, lines: Ints, update: Floats32) -> None:
    """Change `update` as little as possible so that `scores + update` rises along each line.

    `lines` has a row of cells for each line. This is the pool-adjacent-violators algorithm.
    """
    length = lines.shape[1]
    means, weights, ends = np.empty(length), np.empty(length), np.empty(length, np.int64)
    for line in lines:
        for lane in range(WIDTH):
            pools = 0
            for position in range(length):
                cell = line[position]
                mean = np.float64(scores[cell, lane]) + update[cell, lane]
                weight = hessian[cell, lane] + 1e-6
                while pools and means[pools - 1] > mean:
                    pools -= 1
                    mean = (mean * weight + means[pools] * weights[pools]) / (
                        weight + weights[pools]
                    )
                    weight += weights[pools]
                means[pools], weights[pools], ends[pools] = mean, weight, position
                pools += 1
            pool = 0
            for position in range(length):
                update[line[position], lane] = means[pool] - scores[line[position], lane]
                pool += position == ends[pool]
