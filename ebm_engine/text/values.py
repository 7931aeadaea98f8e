"""The text of one cell or level, and which spellings count as the same."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.text.numbers import number_text

MISSING_LABEL = "missing"
NO_BREAK_SPACE = "\u00a0"  # it looks like a space, and comes with text pasted from the web


def level_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace(NO_BREAK_SPACE, " ").strip().casefold()


def natural_order(levels: Sequence[str]) -> list[str]:
    """Sort the levels so that 2 comes before 10."""

    def key(level: str) -> list[str | float]:
        parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", level.casefold())
        return [float(part) if position % 2 else part for position, part in enumerate(parts)]

    return sorted(levels, key=key)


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
    return number_text(float(value), 7) if isinstance(value, float | np.floating) else str(value)


# "1,000" is left out: it could stand for either 1 or 1000.
_NUMBER = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_LONGEST_NUMBER = 15  # a float cannot tell longer identifiers apart


def as_number(text: str) -> float | None:
    key = level_key(text)
    is_number = len(key) <= _LONGEST_NUMBER and _NUMBER.fullmatch(key)
    return float(key.replace(",", ".")) if is_number else None
