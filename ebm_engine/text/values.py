"""The text of one cell or level, and which spellings count as the same."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.text.clocks import CLOCK_KINDS, DURATION, TIME, clock_text
from ebm_engine.text.numbers import date_text, number_text

MISSING_LABEL, CELL_DIGITS = "missing", 7
VALUE_EXAMPLES = {
    "number": "a number such as 1234.5",
    "date": "a date such as 2024-01-31",
    TIME: "a time such as 14:30",
    DURATION: "a duration such as 1h 30m",
}
NO_BREAK_SPACE = "\u00a0"  # it looks like a space, and comes with text pasted from the web


def level_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace(NO_BREAK_SPACE, " ").strip().casefold()


def natural_order(levels: Sequence[str]) -> list[str]:
    """Sort the levels so that 2 comes before 10."""

    def key(level: str) -> list[str | float]:
        parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", level.casefold())
        return [float(part) if position % 2 else part for position, part in enumerate(parts)]

    return sorted(levels, key=key)


def likely_order(levels: Sequence[str]) -> tuple[list[str], bool]:
    """Order the levels, and say whether numbers in them decided it, as in L2 and L10."""
    numbers = {level: as_number(level) for level in levels}
    if None not in numbers.values():
        return sorted(levels, key=lambda level: numbers[level] or 0), True
    return natural_order(levels), len({re.sub(r"\d+", "0", level) for level in levels}) == 1


def level_name(value: Any) -> str:
    """Return the text that stands for a value: 1, 1.0 and "1" are the same level."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def cell_text(value: Any) -> str:
    """Format one value of a user's table."""
    if pd.isna(value) or (isinstance(value, str) and not value.strip()):
        return MISSING_LABEL
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, time):
        seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
        return clock_text(seconds, TIME)
    if isinstance(value, timedelta):
        return clock_text(value.total_seconds(), DURATION)
    if isinstance(value, float | np.floating):
        return number_text(float(value), CELL_DIGITS)
    return str(value)


def value_text(value: float, kind: str, digits: int = 6) -> str:
    """Format a number, or the seconds that stand for a date, a time or a duration."""
    if kind in CLOCK_KINDS and np.isfinite(value):
        return clock_text(value, kind)
    return date_text(value) if kind == "date" else number_text(value, digits)


# "1,000" is left out: it could stand for either 1 or 1000.
_NUMBER = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_LONGEST_NUMBER = 15  # a float cannot tell longer identifiers apart


def as_number(text: str) -> float | None:
    key = level_key(text)
    is_number = len(key) <= _LONGEST_NUMBER and _NUMBER.fullmatch(key)
    return float(key.replace(",", ".")) if is_number else None
