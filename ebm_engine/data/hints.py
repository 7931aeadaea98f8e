"""What a table's names and values hint at: a target that counts, an exposure, and rows' dates.

A wrong hint costs more trust than a missing one, so each needs a reason and no sign against it.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Floats

_MOST_ROWS_READ = 100_000
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_COUNTING = re.compile(
    r"(count|cnt|nb|qty|quantity)s?|(n|no|num|number)?(claims|visits|rides|trips|calls"
    r"|accidents|crashes|cases|deaths|orders|clicks|rentals|events|defects|admissions|arrivals"
    r"|goals|incidents|complaints|purchases|tickets|passengers|visitors|failures|units)"
)
_NUMBER_OF = {"n", "num", "number"}
_NOT_COUNTING = re.compile(
    r"(price|cost|amount|amt|value|salary|income|wage|revenue|spend|paid|payment|fee|fare|charge"
    r"|balance|usd|eur|gbp|dollar|rating|score|grade|star|rank|quality|satisfaction|severity|level"
    r"|stage|class|label|type|category|cluster|group|code|id|phone|zip|age|percent|pct|rate|delay"
    r"|duration|weight|height|length|temperature|education|occupation|status|region|priority)s?"
)
# Without a telling name, counts are mostly small, and thin out toward a rare largest value.
_LEAST_VALUES, _LARGEST_USUAL_COUNT, _MOST_AT_TOP, _LEAST_SKEW = 4, 10, 0.01, 0.4

_EXPOSURE = re.compile(r"\b(expo(sures?)?|at risk|(person|policy|patient) ?(years|days|time))\b")
_EXTENT = re.compile(r"\b(population|holders|duration|years|months|weeks|days|hours|miles|km)\b")
# Counts grow as the first power of their exposure. The clearer the name, the less proof is needed.
_POWERS_BY_NAME = (
    (re.compile(r"^expo(sures?)?$"), -0.25, 2.0),
    (_EXPOSURE, 0.25, 2.0),
    (_EXTENT, 0.75, 1.25),
)
_MOST_UNUSABLE = 0.01

# These date a person or a thing, or are known only after the outcome.
_NOT_THE_ROWS_DATE = re.compile(
    r"\w*birth\w*|born|dob|bday|built|founded|expir\w*|due|end\w{0,3}|clos(e|ed|ing)|cancel\w*"
    r"|churn\w*|death|died|dod|discharge\w*|terminat\w*|last|updated|modified"
)
_WHEN = {"date", "time", "datetime", "timestamp", "day", "week", "month", "period"}
_LEAST_DATES, _MOST_UNDATED, _GENERATION = 5, 0.1, pd.Timedelta(days=20 * 365)


def _words(name: object) -> list[str]:
    return [word.lower() for word in _WORD.findall(str(name))]


def _some(column: pd.Series) -> pd.Series:
    return column.iloc[:: 1 + len(column) // _MOST_ROWS_READ]


def _numbers(column: pd.Series) -> Floats | None:
    if not types.is_numeric_dtype(column) or types.is_bool_dtype(column):
        return None
    return column.to_numpy(np.float64, na_value=np.nan)


def looks_like_counts(column: pd.Series) -> bool:
    """Say whether a column counts events, as a price, a rating or a class's number does not."""
    words = _words(column.name)
    if (values := _numbers(column)) is None or any(map(_NOT_COUNTING.fullmatch, words)):
        return False
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) <= 2 or distinct[0] < 0 or (distinct % 1).any():
        return False
    is_named = any(map(_COUNTING.fullmatch, words)) or (len(words) > 1 and words[0] in _NUMBER_OF)
    return is_named or _thins_out_from_zero(distinct, rows)


def _thins_out_from_zero(distinct: Floats, rows: np.ndarray) -> bool:
    if distinct[:_LEAST_VALUES].tolist() != list(range(_LEAST_VALUES)):
        return False
    above_zero = rows[1:].cumsum()
    usual = distinct[1 + above_zero.searchsorted(above_zero[-1] / 2)]
    apart = (distinct - np.average(distinct, weights=rows)) / distinct[-1]
    skew = np.average(apart**3, weights=rows) / np.average(apart**2, weights=rows) ** 1.5
    is_top_rare = rows[-1] <= max(_MOST_AT_TOP * rows.sum(), 1)
    return bool(usual <= _LARGEST_USUAL_COUNT and is_top_rare and skew >= _LEAST_SKEW)


def likely_exposure(frame: pd.DataFrame, target: str, among: Iterable[str]) -> str | None:
    """Name a column that says for how long, or among how many, each row's events were counted."""
    counts = _numbers(_some(frame[target]))
    spaced = {name: " ".join(_words(name)) for name in among if name != target}
    for pattern, least, most in _POWERS_BY_NAME:
        for name, words in spaced.items():
            if counts is not None and pattern.search(words) and "age" not in words.split():
                sizes = _numbers(_some(frame[name]))
                if sizes is not None and least <= _power(counts, sizes) <= most:
                    return name
    return None


def _power(counts: Floats, sizes: Floats) -> float:
    """Estimate the power of `sizes` by which counts grow, or NaN if they cannot be exposures."""
    usable = np.isfinite(sizes) & (sizes > 0)
    if usable.mean() < 1 - _MOST_UNUSABLE:
        return np.nan
    known = usable & np.isfinite(counts)
    counts, logs = counts[known], np.log(sizes[known])
    is_large = logs > (logs.mean() if len(logs) else 0)
    if not (counts[is_large].any() and counts[~is_large].any()):
        return np.nan
    more, larger = (
        np.log(values[is_large].mean() / values[~is_large].mean())
        for values in (counts, sizes[known])
    )
    return float(more / larger)


def likely_time(frame: pd.DataFrame, among: Iterable[str]) -> str | None:
    """Name the column of dates that says when each row happened, if one seems to."""
    merits = {}
    for name in among:
        if not types.is_datetime64_any_dtype(frame[name]):
            continue
        words, column = _words(name), _some(frame[name])
        dates = column.dropna()
        if (
            any(map(_NOT_THE_ROWS_DATE.fullmatch, words))
            or len(dates) < (1 - _MOST_UNDATED) * len(column)
            or dates.nunique() < _LEAST_DATES
        ):
            continue
        is_in_order = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
        is_only_when = bool(words) and _WHEN.issuperset(words)
        # Birth dates, under whatever name, are spread over decades and in no order.
        if is_in_order or is_only_when or dates.quantile(0.95) - dates.quantile(0.05) < _GENERATION:
            merits[name] = is_in_order, is_only_when, len(dates)
    return max(merits, key=merits.__getitem__, default=None)
