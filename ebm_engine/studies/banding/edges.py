"""The round numbers and dates at which a band may start."""

from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.text import CLOCK_KINDS
from ebm_engine.training import quantile_starts, roundest

_MOST_EDGES = 64
_PERIODS, _CLOCK_STEPS = ("Y", "Q", "M", "D", "h", "s"), (3600, 1800, 900, 300, 60, 1)
_CALENDAR_SECONDS = -9e9, 9e9  # the years 1685 to 2255


def round_edges(values: Floats, kind: str) -> tuple[Floats, Floats]:
    """Offer the roundest edge between each two quantiles, and say how far each is from round."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) < 2:
        return np.empty(0), np.empty(0)
    marks = distinct[np.append(0, quantile_starts(counts, _MOST_EDGES))].tolist()
    is_whole = bool((distinct == np.rint(distinct)).all())
    found = [_edge(low, high, kind, is_whole) for low, high in pairwise(marks)]
    edges, costs = np.array(found, np.float64).reshape(-1, 2).T
    return edges, costs - costs.min(initial=np.inf)


def _edge(low: float, high: float, kind: str, is_whole: bool) -> tuple[float, float]:
    """Return the roundest edge above `low`, up to and including `high`."""
    if kind == "date" and _CALENDAR_SECONDS[0] < high < _CALENDAR_SECONDS[1]:
        moment = pd.Timestamp(high, unit="s")
        starts = [moment.to_period(period).start_time.timestamp() for period in _PERIODS]
    elif kind in CLOCK_KINDS:
        starts = [high // step * step for step in _CLOCK_STEPS]
    else:
        edge = roundest(low, high)
        edge = float(np.ceil(edge)) if is_whole else edge
        digits = Decimal(repr(edge)).normalize().as_tuple().digits
        return edge, len(digits) - 0.5 * (len(digits) > 1 and digits[-1] == 5)
    fitting = ((start, 0.5 * rank) for rank, start in enumerate(starts) if start > low)
    return next(fitting, (high, 0.5 * len(starts)))
