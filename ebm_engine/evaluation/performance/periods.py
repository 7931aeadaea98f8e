"""Stability over time: the periods of a column, and how far each one's predictions have moved."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.evaluation.drift.stability import Groups, drift_label, stability_index
from ebm_engine.evaluation.performance.segments import (
    PERIODS,
    Segments,
    line_kind,
    ordered_segments,
    periods,
)
from ebm_engine.model import as_seconds
from ebm_engine.text import listing

_USUAL_PERIODS, _MOST_PERIODS = 24, 120
_USUAL_ROWS = 100
_RANGES_OF_NUMBERS = 12
_FALSE_ALARMS = 0.01  # shared among the periods


def period_groups(column: pd.Series, unit: str | None = None) -> Segments:
    """Group dates by the `unit`, or by the finest one that gives a few periods of some size.

    Numbers and names of periods keep their own values and order, and many numbers go in ranges.
    """
    if unit not in (None, *PERIODS):
        raise ParameterError(f"A period must be one of {listing(PERIODS)}, not {unit!r}.")
    kind = line_kind(column)
    if not (kind == "date" or (kind is None and _is_dates(column))):
        if unit:
            raise ParameterError(f"{column.name!r} holds no dates, so it cannot go by {unit}.")
        found = ordered_segments(column, _RANGES_OF_NUMBERS)
    elif unit:
        found = periods(column, unit)
    else:
        most = min(_USUAL_PERIODS, max(len(column) // _USUAL_ROWS, 4))
        found = periods(column, "year")
        for finer in ("quarter", "month", "day"):
            candidate = periods(column, finer)
            if len(candidate.labels) > (most if len(found.labels) > 1 else _MOST_PERIODS):
                break
            found = candidate if len(candidate.labels) > len(found.labels) else found
    if len(found.labels) > _MOST_PERIODS:
        advice = "Choose a longer period." if unit else "Choose a column of dates or periods."
        raise ParameterError(
            f"{column.name!r} gives {len(found.labels):,} periods, and a report holds "
            f"{_MOST_PERIODS}. {advice}"
        )
    return found


def _is_dates(column: pd.Series) -> bool:
    try:
        as_seconds(column.drop_duplicates().astype(object), "")
    except (DataError, TypeError):
        return False
    return True


def prediction_drift(training: Floats, new: Floats, tests: int = 1) -> tuple[float, str]:
    """Give the PSI of predictions, in tenths of the training rows', and its label.

    `tests` is the number of such comparisons, among which the false alarms are shared.
    """
    cuts = np.unique(np.quantile(training, np.arange(1, 10) / 10))
    before, after = (
        np.bincount(np.searchsorted(cuts, one), minlength=len(cuts) + 1) for one in (training, new)
    )
    used = np.flatnonzero(before + after)
    groups = Groups([str(at) for at in used], before[used], after[used])
    return stability_index(groups), drift_label(groups, _FALSE_ALARMS / tests)
