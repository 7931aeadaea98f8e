"""Levels as training spelled them: YES as Yes, and 7.0 as 007."""

import re
from collections.abc import Sequence

import pandas as pd

from ebm_engine.model import as_levels
from ebm_engine.text import level_key, level_name

# "1,000" is left out: it could stand for either 1 or 1000.
_NUMBER = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_LONGEST_NUMBER = 15  # a float cannot tell longer identifiers apart


def as_number(text: str) -> float | None:
    key = level_key(text)
    is_number = len(key) <= _LONGEST_NUMBER and _NUMBER.fullmatch(key)
    return float(key.replace(",", ".")) if is_number else None


def _keys(text: str) -> list[tuple[int, str]]:
    """From the strictest match to the loosest."""
    number = as_number(text)
    return [(0, text), (1, level_key(text)), *([] if number is None else [(2, level_name(number))])]


def in_known_spelling(
    column: pd.Series, levels: Sequence[str], missing: Sequence[str] = ()
) -> pd.Series:
    """Text, in which a level that matches none of `levels` or `missing` stays as it is."""
    known: dict[tuple[int, str], str | None] = {key: None for t in missing for key in _keys(t)}
    known |= {key: level for level in levels for key in _keys(level)}
    codes, names = as_levels(column)
    spelled = [next((known[key] for key in _keys(name) if key in known), name) for name in names]
    texts = pd.array(spelled, dtype="str").take(codes, allow_fill=True)
    return pd.Series(texts, column.index, name=column.name)
