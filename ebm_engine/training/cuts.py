"""Where to cut a column of numbers. Each method takes its sorted distinct values."""

import math

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints

METHODS = ("quantile", "uniform", "quantile_humanized")


def choose_cuts(
    method: str, distinct: Floats, counts: Ints, most: int, unit: float = 1.0
) -> Floats:
    """Choose cuts for at most `most` bins.

    Round numbers are multiples of `unit` where they can be.
    """
    if method == "uniform":
        shares = np.arange(1, most) / most
        return np.asarray(distinct[0] * (1 - shares) + distinct[-1] * shares)
    starts = quantile_starts(counts, most)
    below, above = distinct[starts - 1], distinct[starts]
    middle = below / 2 + above / 2
    cuts: Floats = np.where(middle > below, middle, above)  # neighbouring floats have no middle
    if method == "quantile_humanized":
        # A cut may move as far as the centre of a bin beside it, so a heap keeps its own bin.
        centres = (np.append(distinct[0], above) / 2 + np.append(below, distinct[-1]) / 2) / unit
        spans = zip(centres[:-1].tolist(), centres[1:].tolist(), strict=True)
        cuts = np.array([roundest(low, high) * unit for low, high in spans])
        if unit == 1:
            for at in np.flatnonzero(_splits_a_value(cuts, distinct)):
                lower = distinct[distinct.searchsorted(cuts[at]) - 1]
                cuts[at] = roundest(lower, float(np.float32(cuts[at])) - abs(cuts[at]) * 1e-7)
    return cuts


def _splits_a_value(cuts: Floats, distinct: Floats) -> Flags:
    """Mark the cuts that lie on a value, such as 0.7, which would fall below them as a float32."""
    with np.errstate(over="ignore"):
        narrow = cuts.astype(np.float32).astype(np.float64)
    before = distinct[np.maximum(distinct.searchsorted(cuts) - 1, 0)]
    has_room = (before < narrow - np.abs(cuts) * 2e-7) & np.isfinite(narrow)
    return np.asarray(np.isin(cuts, distinct) & (narrow < cuts) & has_room)


def roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits above `low`, up to and including `high`."""
    if low < 0 <= high:
        return 0.0
    if low < high:
        largest = math.floor(math.log10(max(abs(low), abs(high))))
        for exponent in range(largest, max(largest - 15, -300), -1):
            for step in (5, 1):
                multiple = round((low / 2 + high / 2) / 10.0**exponent / step) * step
                if low < (candidate := float(f"{multiple}e{exponent}")) <= high:
                    return candidate
    return high


def quantile_starts(counts: Ints, most: int) -> Ints:
    """Group sorted values into at most `most` groups of about equal size; return the inner starts.

    A heap of rows on one value gets a group to itself, so that a shape can spike there, and the
    other values share the remaining groups.
    """
    if len(counts) <= most:
        return np.arange(1, len(counts))
    total = int(counts.sum())
    groups = most
    while True:
        # The size of a group, once each heap counts as just one.
        largest = np.sort(counts[counts > 1])[::-1][: groups - 1]
        sizes = (total - np.append(0, np.cumsum(largest))) / (groups - np.arange(len(largest) + 1))
        size = sizes[np.argmax(np.append(largest, 0) <= sizes)]
        capped = np.minimum(counts, size)
        group = ((np.cumsum(capped) - capped / 2) / size).astype(np.int64)
        is_heap = counts >= max(2 * size, 2)
        starts = np.flatnonzero((np.diff(group) > 0) | is_heap[1:] | is_heap[:-1]) + 1
        if len(starts) < most or groups == 1:
            return starts[: most - 1]
        groups = max(1, groups - math.ceil((len(starts) + 1 - most) / 2))
