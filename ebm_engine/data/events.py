"""From a column of times and a column of events to signed times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data.spelling import in_known_spelling
from ebm_engine.errors import DataError, warn
from ebm_engine.model import Column, Target, as_levels, as_numbers, signed_times
from ebm_engine.text import count, level_key, listing, number_text

_YES, _NO = ("1", "true"), ("0", "false")


def assumed_event(levels: list[str]) -> str | None:
    return next((level for level in levels if level_key(level) in _YES), None)


def with_event(
    target: Target, column: Column, cells: pd.Series, chosen: str | None, how: str
) -> Target:
    """Say which of the column's values is the event. `how` tells the user how to choose it."""
    levels, name = list(as_levels(cells)[1]), column.name
    if len(levels) > 2:
        raise DataError(
            f"The event column {name!r} has {len(levels):,} values ({listing(levels)}), but it may "
            "have only two: one for the event, and one for a row that is censored."
        )
    if chosen is None:
        event = assumed_event(levels)
        if event is None and not all(level_key(level) in _NO for level in levels):
            raise DataError(
                f"{name!r} has {listing(levels)}, and not 1 or true for the event. {how}"
            )
        if sorted(levels) == ["1", "2"]:
            warn(
                f"In {name!r}, 1 is taken for the event, though some programs write it as 2. {how}"
            )
    else:
        event = in_known_spelling(pd.Series([chosen]), levels).iloc[0]
        event = (assumed_event([chosen]) and assumed_event(levels)) or event
    if event not in levels:
        raise DataError(
            f"No row has the event: {name!r} has only {listing(levels) or 'missing values'}"
            f"{'' if chosen is None else f', and not {chosen!r}'}. So there is nothing to learn."
        )
    censored = next((level for level in levels if level != event), None)
    return replace(target, event=column, event_level=event, censored_level=censored)


def check_times(cells: pd.Series, name: str) -> None:
    if (wrong := (times := as_numbers(cells, name)) < 0).any():
        raise DataError(
            f"The time {name!r} is negative in {count(int(wrong.sum()), 'row')} (the lowest is "
            f"{number_text(times[wrong].min())}). It must count from each row's own start."
        )


def follow_up_values(target: Target, times: pd.Series, events: pd.Series) -> Floats:
    """Give signed times. A row has NaN if its time or its event is missing, or cannot be."""
    yes, no = target.event_level or "", target.censored_level
    known = {yes: 1.0} | ({} if no is None else {no: 0.0})
    if level_key(yes) in _YES and (no is None or level_key(no) in _NO):
        known = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)
    codes, levels = as_levels(in_known_spelling(events, list(known)))
    others = 0.0 if len(known) == 1 else np.nan
    flags = np.array([*(known.get(level, others) for level in levels), np.nan])[codes]
    numbers = as_numbers(times, target.name or "time")
    is_usable = np.isfinite(numbers) & (numbers >= 0) & ~np.isnan(flags)
    return np.where(is_usable, signed_times(numbers, flags == 1), np.nan)
