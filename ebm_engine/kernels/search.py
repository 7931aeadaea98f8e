"""Finding the bins of many numbers."""

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.kernels.jit import kernel

_BATCH = 16  # searches that run side by side, so that none waits for its own last comparison


@kernel
def _count_cuts_below(values: Floats, padded_cuts: Floats, counted: Ints) -> None:
    for start in range(0, len(values), _BATCH):
        batch, found = values[start : start + _BATCH], counted[start : start + _BATCH]
        step = len(padded_cuts) // 2
        while step:
            for row in range(len(batch)):
                found[row] += step * (padded_cuts[np.uint32(found[row] + step)] <= batch[row])
            step //= 2


def find_bins(values: Floats, cuts: Floats) -> Ints:
    """Return 1 plus the number of cuts at or below each value, or 0 for NaN."""
    largest = np.finfo(np.float64).max
    padded = np.full(1 << len(cuts).bit_length(), largest)
    padded[1 : len(cuts) + 1] = cuts
    missing = np.isnan(values)
    finite = np.clip(values, -largest, largest)
    finite[missing] = 0.0
    bins = np.zeros(len(values), np.int32)
    _count_cuts_below(finite, padded, bins)
    np.minimum(bins, len(cuts), out=bins)
    bins += 1
    bins[missing] = 0
    return bins
