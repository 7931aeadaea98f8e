"""Which bins of a shape may set a chart's axes, so that a few rows in a tail never do."""

import numpy as np

from ebm_engine.arrays import Flags, Floats
from ebm_engine.model import THIN_ROWS, Feature, Term

_TAIL_SHARE, _LARGEST_TAIL_SHARE = 0.005, 0.025
_REACH = 0.25  # a tail that adds less than this share to an axis is not worth cutting off


def solid_bins(feature: Feature, term: Term) -> Flags:
    """Mark the bins that are neither a rare level nor in a number's tails.

    A tail is the last 0.5% of the rows, or the last 20 if those are more, but never over 2.5%.
    """
    counts = term.counts
    is_solid: Flags = counts >= THIN_ROWS
    if not feature.has_levels:
        values, total = counts[1:], counts[1:].sum()
        few = max(_TAIL_SHARE * total, min(THIN_ROWS, _LARGEST_TAIL_SHARE * total), 1)
        is_solid[1:] = np.minimum(values.cumsum(), values[::-1].cumsum()[::-1]) >= few
    return is_solid if 2 * counts[is_solid].sum() > counts.sum() else counts > 0


def range_without_tails(values: Floats, is_solid: Flags) -> tuple[float, float]:
    """Give the range of the solid values, widened to any others that lie close to it."""
    if not is_solid.any() or not (reach := _REACH * np.ptp(values[is_solid])):
        return float(values.min()), float(values.max())
    is_near = (values >= values[is_solid].min() - reach) & (
        values <= values[is_solid].max() + reach
    )
    return float(values[is_near].min()), float(values[is_near].max())


def value_range(lowest: Floats, highest: Floats, is_solid: Flags) -> tuple[float, float]:
    """Give the ends of a number's own axis. Each argument has an entry for each value bin."""
    ends = float(lowest[0]), float(highest[-1])
    if len(solid := np.flatnonzero(is_solid)) < 2:
        return ends
    first, last = solid[0], solid[-1]
    reach = _REACH * (lowest[last] - highest[first])
    # One wild value can stretch the last solid bin itself.
    low = max(lowest[first], highest[first] - reach)
    high = min(highest[last], lowest[last] + reach)
    return (
        ends[0] if low - ends[0] <= reach else float(low),
        ends[1] if ends[1] - high <= reach else float(high),
    )
