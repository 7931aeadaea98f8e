"""Levels as training spelled them: YES as Yes, and 7.0 as 007."""

from collections.abc import Sequence

import pandas as pd

from ebm_engine.arrays import Ints
from ebm_engine.data.reading.writing import unguarded
from ebm_engine.model import as_levels, level_aliases
from ebm_engine.text import as_number, level_key, level_name


def _keys(text: str) -> list[tuple[int, str]]:
    """List the keys by which a text may match a level, from the strictest to the loosest."""
    number = as_number(text)
    by_number = [] if number is None else [(2, level_name(number))]
    return [(0, text), (1, level_key(text)), *by_number, (3, level_key(unguarded(text)))]


def in_known_spelling(
    column: pd.Series, levels: Sequence[str], missing: Sequence[str] = ()
) -> pd.Series:
    """Return the column as text. What matches none of `levels` or `missing` is only trimmed."""
    codes, names = as_levels(column)
    spelled: Sequence[str | None] = names
    if not (exact := set(levels)).issuperset(names):
        known: dict[tuple[int, str], str | None] = {
            key: level for alias, level in level_aliases(levels).items() for key in _keys(alias)
        }
        known |= {key: None for text in missing for key in _keys(text)}
        known |= {key: level for level in levels for key in _keys(level)}
        names = [name if name in exact else name.strip() for name in names]
        spelled = [next((known[k] for k in _keys(name) if k in known), name) for name in names]
    return _as_text(column, codes, spelled)


def in_own_spelling(column: pd.Series) -> pd.Series:
    """Return the column as text, with each level named as `fit` names it."""
    return _as_text(column, *as_levels(column))


def _as_text(column: pd.Series, codes: Ints, names: Sequence[str | None]) -> pd.Series:
    texts = pd.array(names, dtype="str").take(codes, allow_fill=True)
    return pd.Series(texts, column.index, name=column.name)
