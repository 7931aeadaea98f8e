"""Heaps of rows on one number that look filled in, coded or capped."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import pdtrc

from ebm_engine.arrays import Floats, Ints

MEAN, MEDIAN, CODE, TOP, BOTTOM = "mean", "median", "code", "top", "bottom"
_LEAST_ROWS = 5
_MANY_VALUES = 15  # with fewer, any one value may well dwarf its neighbours
_NEIGHBOURS = 5
_NINES = re.compile(r"-?(9{2,}[78]?0*|9+\.9+)")


@dataclass(frozen=True)
class Heap:
    """A Heap is many rows on one value. `low` and `high` are the range of the other values."""

    kind: str
    value: float
    rows: int
    low: float
    high: float


def find_heaps(values: Floats) -> list[Heap]:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) < 4 or counts.max() < _LEAST_ROWS:
        return []
    first, last = (
        _codes_at_start(distinct, counts, 1),
        _codes_at_start(-distinct[::-1], counts[::-1], -1),
    )
    kinds = dict.fromkeys([*range(first), *range(len(distinct) - last, len(distinct))], CODE)
    rest = slice(first, len(distinct) - last)
    if rest.stop - rest.start >= 4:
        inside = _filled(distinct[rest], counts[rest]) | _capped(distinct[rest], counts[rest])
        kinds |= {first + at: kind for at, kind in inside.items()}
    ends = float(distinct[rest.start]), float(distinct[rest.stop - 1])
    return [Heap(kind, float(distinct[at]), int(counts[at]), *ends) for at, kind in kinds.items()]


def _codes_at_start(distinct: Floats, counts: Ints, sign: int) -> int:
    """Count the first values that are codes, as -9 and -8 are. `sign` undoes a reversal."""
    least = max(_LEAST_ROWS, counts.sum() / 1000)
    for size in range(min(3, len(distinct) - 3), 0, -1):
        if counts[:size].min() >= least and all(
            _is_code(float(distinct[at]), int(counts[at]), distinct[size:], counts[size:], sign)
            for at in range(size)
        ):
            return size
    return 0


def _is_code(value: float, rows: int, rest: Floats, counts: Ints, sign: int) -> bool:
    gap, span, is_varied = rest[0] - value, rest[-1] - rest[0], len(rest) >= _MANY_VALUES
    if value == 0:
        low, high = rest[np.searchsorted(counts.cumsum() / counts.sum(), [0.01, 0.99])]
        return bool(is_varied and rows <= counts.sum() / 2 and gap >= 0.3 * (high - low))
    is_lone_negative = sign > 0 and value < 0 <= rest[0] and value.is_integer()
    if is_lone_negative and is_varied:
        return bool(gap >= 5 * np.median(np.diff(rest)) or rows >= 3 * counts[:3].max())
    if is_lone_negative or _NINES.fullmatch(f"{sign * value:.12g}"):
        # A cap also makes a heap at the end, but the other values run right up to it.
        is_heap = rows >= 3 * counts[: 2 * _NEIGHBOURS].max() and gap >= np.ptp(rest[:_NEIGHBOURS])
        return bool(gap >= ((0.1 if is_heap else 0.3) if is_varied else 1.5) * span)
    return bool(is_varied and gap >= span)


def _capped(distinct: Floats, counts: Ints) -> dict[int, str]:
    if len(distinct) < _MANY_VALUES:
        return {}
    least, ends = max(2 * _LEAST_ROWS, counts.sum() / 100), {}
    if counts[-1] >= max(least, 3 * counts[-1 - 2 * _NEIGHBOURS : -1].max()):
        ends[len(counts) - 1] = TOP
    if counts[0] >= max(least, 3 * counts[1 : 1 + 2 * _NEIGHBOURS].max()) and distinct[0] not in (
        0,
        1,
    ):
        ends[0] = BOTTOM
    return ends


def _filled(distinct: Floats, counts: Ints) -> dict[int, str]:
    total = counts.sum()
    size = np.abs(distinct).max()
    scaled = distinct / size  # squares of huge values would overflow
    middle = np.abs(counts.cumsum() - counts / 2 - total / 2).argmin()
    central = np.abs(scaled - counts @ scaled / total).argmin()
    for at in dict.fromkeys([*np.argsort(-counts, kind="stable")[:3], middle, central]):
        if counts[at] < max(_LEAST_ROWS, total / 100) or at in (0, len(counts) - 1):
            continue
        others = counts.astype(np.float64)
        others[at] = 0
        rows = others.sum()
        mean = others @ scaled / rows
        deviation = np.sqrt(others @ (scaled - mean) ** 2 / rows)
        # The rows may be a sample of those that the fill was computed from, and it may be rounded.
        step = min(scaled[at + 1] - scaled[at], scaled[at] - scaled[at - 1])
        near_mean = max(deviation * max(0.05, 2 / np.sqrt(rows)), step / 2)
        near_half = max(0.02, 1 / np.sqrt(rows)) + max(counts[at - 1], counts[at + 1]) / rows
        from_mean = abs(scaled[at] - mean) / near_mean
        from_median = abs(others[:at].sum() / rows - 0.5) / near_half
        if min(from_mean, from_median) <= 1 and _is_lone_heap(distinct, counts, int(at)):
            return {int(at): MEAN if from_mean <= max(from_median, 0.3) else MEDIAN}
    return {}


def _roundness(distinct: Floats) -> Ints:
    """Grade how round each value is.

    The grade is 2 for a multiple of ten of the column's own unit, 1 of five, 0 of one, or else -1.
    """
    for digits in range(-3, 7):
        units = distinct * 10.0**digits
        whole = np.round(units)
        is_on_grid = np.abs(units - whole) < 1e-6 * np.minimum(np.abs(units), 1) + (units == 0)
        if (~is_on_grid).sum() <= max(1, len(distinct) // 10):
            return np.select([~is_on_grid, whole % 10 == 0, whole % 5 == 0], [-1, 2, 1], 0)
    return np.zeros(len(distinct), np.intp)


def _is_lone_heap(distinct: Floats, counts: Ints, at: int) -> bool:
    """Say whether a value's count is far above its neighbours'.

    It must not be one of several heaps, such as round numbers make.
    """
    roundness, others = _roundness(distinct), np.delete(np.arange(len(counts)), at)
    if roundness[at] < 0:
        return bool((counts[roundness < 0] >= counts[at] / 2).sum() == 1)
    if len(distinct) < _MANY_VALUES or counts[:at].min() > counts[at]:  # as a count tails off
        return False
    peers = others[roundness[others] <= roundness[at]]
    middle = np.searchsorted(peers, at)
    near = np.sort(counts[peers[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]])
    if (
        not len(near)
        or counts[at] < (1.4 if len(distinct) >= 2 * _MANY_VALUES else 2.5) * near[-1]
        or pdtrc(counts[at] - 1, near[-4:].mean()) > 1e-3
    ):
        return False
    beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    rivals = (counts >= 2.5 * beside + _LEAST_ROWS) & (distinct != 0)
    if roundness[at] > 0:
        rivals &= (counts >= counts[at] / 2) | (roundness > 0) & (counts >= counts[at] / 10)
    else:
        rivals &= (counts >= counts[at] / 2) & (roundness == 0)
    return bool(rivals[others].sum() < 2)
