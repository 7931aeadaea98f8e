"""From the values that an edit names to a feature's bins, and back to words."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags
from ebm_engine.errors import ParameterError
from ebm_engine.model import MISSING, ONLY_MISSING, Feature, Span, value_texts
from ebm_engine.text import (
    DURATION,
    MISSING_LABEL,
    VALUE_EXAMPLES,
    ClockTexts,
    either,
    level_name,
    near_match,
)


def span_of(feature: Feature, where: Any, *, needs_rows: bool = False) -> Span:
    """Make a Span of a user's (low, high), single value or list of levels.

    None stands for every value, and NaN for the missing ones. `needs_rows` refuses a range that
    falls in a gap between the bins' training values.
    """
    if where is None:
        return Span()
    parts = list(where) if hasattr(where, "__iter__") and not isinstance(where, str) else [where]
    if feature.has_levels:
        levels = tuple(level_name(level) for level in parts if not pd.isna(level))
        return Span(levels=levels, missing=len(levels) < len(parts))
    if len(parts) == 1 and pd.isna(parts[0]):
        return ONLY_MISSING
    if len(parts) not in (1, 2) or (
        feature.kind == "date" and any(isinstance(end, Real) for end in parts)
    ):
        raise ParameterError(f"A range of {feature.name!r} is (low, high), not {where!r}.")
    if feature.kind == DURATION:
        texts = ClockTexts(pd.Series([end for end in parts if isinstance(end, str)], dtype="str"))
        if not np.array_equal(texts.seconds(), texts.seconds(minutes_first=True), equal_nan=True):
            raise ParameterError(
                f"{where!r} could be in hours or in minutes. Write {VALUE_EXAMPLES[DURATION]}."
            )
    low, high = feature.numbers(pd.Series([parts[0], parts[-1]], dtype=object)).tolist()
    if low > high:
        raise ParameterError(f"The range of {feature.name!r} ends before it starts.")
    _check_range(feature, low, high, needs_rows)
    return Span(low if low > -np.inf else None, high if high < np.inf else None)  # NaN is open too


def _check_range(feature: Feature, low: float, high: float, needs_rows: bool) -> None:
    """A range without training values would edit a bin whose rows all have other values.

    Stored edits are not held to this, so that a refit can always make them again.
    """
    if not len(feature.lowest):
        return
    # A date is typed to the millisecond, and a number may have been trained on as float32.
    slack = 1e-3 if feature.kind == "date" else 1e-7 * np.abs(feature.highest)
    is_below, is_above = feature.highest + slack < low, feature.lowest - slack > high
    if is_below.all() or is_above.all():
        first, last = value_texts(feature, np.array([feature.lowest[0], feature.highest[-1]]))
        raise ParameterError(
            f"In training, {feature.name!r} goes from {first} to {last}, and this range lies "
            "outside that. Values beyond it get the effect of the nearer end."
        )
    if needs_rows and (is_below | is_above).all():
        sides = np.array([feature.highest[is_below][-1], feature.lowest[is_above][0]])
        raise ParameterError(
            f"No training row has {feature.name!r} in this range. The nearest values are "
            f"{' and '.join(value_texts(feature, sides))}."
        )


def chosen_bins(feature: Feature, span: Span) -> Flags:
    """Mark every bin that one of the span's values falls in."""
    chosen = np.zeros(feature.n_bins, bool)
    if span.levels is None:
        first, last = (
            default if end is None else int(np.searchsorted(feature.cuts, end, side="right")) + 1
            for end, default in ((span.low, 1), (span.high, feature.n_bins))
        )
        chosen[first : last + 1] = True
    elif span.levels:
        if unknown := set(span.levels).difference(feature.levels):
            hint = near_match(level := min(unknown), feature.levels)
            raise ParameterError(f"{feature.name!r} has no level {level!r}{hint}.")
        chosen[1:] = np.isin(np.array(feature.levels, object), np.array(span.levels, object))
    chosen[MISSING] = span.missing
    if not chosen.any():
        raise ParameterError(f"Choose some values of {feature.name!r} first.")
    return chosen


def bins_text(feature: Feature, chosen: Flags) -> str:
    """Describe the chosen bins, as in "age is 30 to 45, or missing"."""
    values, parts = np.flatnonzero(chosen[1:]), []
    if len(values) == feature.n_bins - 1:
        parts.append("any value")
    elif len(values) and feature.has_levels:
        parts.append(either([feature.levels[level] for level in values], 6))
    elif len(values):
        ends = np.array([feature.lowest[values[0]], feature.highest[values[-1]]])
        low, high = value_texts(feature, ends)
        if chosen[1] or chosen[-1]:
            parts.append(f"{high} or less" if chosen[1] else f"{low} or more")
        else:
            parts.append(low if low == high else f"{low} to {high}")
    return f"{feature.name} is {', or '.join(parts + [MISSING_LABEL] * bool(chosen[MISSING]))}"
