"""Finding rows by what the user types."""

import re

import numpy as np

from dashboard.services.scored_rows import ScoredRows
from dashboard.ui.components.grid_rows import find
from ebm_engine.arrays import Ints

_ROW_NUMBER = re.compile(r"(row\s*|#)?(\d[\d,]*)", re.IGNORECASE)


def rows_named(scored: ScoredRows, text: str) -> list[int]:
    """List the rows with exactly this identifier, and then the one with this number.

    "row 12" and "#12" name a row even where identifiers are numbers.
    """
    rows = []
    if scored.identifier:
        rows = np.flatnonzero(find(scored.data[[scored.identifier]], text, whole=True)).tolist()
    number = _ROW_NUMBER.fullmatch(text)
    numbered = scored.position(number[2]) if number else None
    return rows if numbered is None or numbered in rows else [*rows, numbered]


def matching_rows(scored: ScoredRows, among: Ints, text: str) -> Ints:
    """Keep the rows that match: first those named, then whole cells, then parts of cells."""
    no_match = 2
    ranks = np.where(find(scored.data, text), 1 - find(scored.data, text, whole=True), no_match)
    named = rows_named(scored, text)
    ranks[named] = np.arange(-len(named), 0)
    rows: Ints = among[ranks[among] != no_match]
    return rows[np.argsort(ranks[rows], kind="stable")]
