"""Where to cut a column of numbers. Each method takes its sorted distinct values."""

import math

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.model import Feature

METHODS = ("quantile", "uniform", "quantile_humanized")
# An end group is halved while it spans this share of the range, for up to a share of the groups.
_LONG_TAIL, _GROUPS_PER_HALVING, _LEAST_ROWS_AT_AN_END = 0.1, 8, 4
_FEW_GROUPS = 24  # whoever asks for fewer means equal ones


def choose_cuts(
    method: str, distinct: Floats, counts: Ints, most: int, unit: float = 1.0
) -> Floats:
    """Choose cuts for at most `most` bins.

    Round numbers are multiples of `unit` where they can be.
    """
    if method == "uniform":
        shares = np.arange(1, most) / most
        return np.asarray(distinct[0] * (1 - shares) + distinct[-1] * shares)
    starts = starts_with_fine_tails(distinct, counts, most)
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


def bin_middles(feature: Feature) -> Floats:
    """Place the bins of present values, in any unit. Levels are evenly spaced."""
    if feature.has_levels:
        return np.arange(feature.n_bins - 1.0)
    return feature.lowest / 4 + feature.highest / 4  # so that no difference overflows


def starts_with_fine_tails(values: Floats, counts: Ints, most: int) -> Ints:
    """Group sorted values by rows, but more finely at an end where few rows lie far apart."""
    starts = quantile_starts(counts, most)
    if not _FEW_GROUPS <= most < len(counts) or not len(starts):
        return starts
    low = _halvings(values, counts, starts[0], most)
    high = _halvings(values[::-1], counts[::-1], len(counts) - starts[-1], most)
    if not (extra := [*low, *(len(counts) - start for start in high)]):
        return starts
    return np.union1d(quantile_starts(counts, most - len(extra)), extra)


def _halvings(values: Floats, counts: Ints, size: int, most: int) -> list[int]:
    """Cut the first `size` values in two, again and again, while they stretch far.

    The cut is at half of the rows, unless a wide gap further in sets more of them apart.
    """
    rows, reach = counts[:size].cumsum(), np.abs(values[: size + 1] / 2 - values[0] / 2)
    long, found = _LONG_TAIL * abs(values[-1] / 2 - values[0] / 2), list[int]()
    while len(found) < most // _GROUPS_PER_HALVING and reach[size] > long:
        half = int(rows.searchsorted(rows[size - 1] // 2, "right"))
        if not half or rows[half - 1] < _LEAST_ROWS_AT_AN_END:
            break
        gaps = np.diff(reach[half - 1 : size])
        size = half + int(gaps.argmax()) * bool(gaps.max() > long)
        found.append(size)
    return found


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
