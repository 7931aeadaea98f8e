"""What a cell looks like, which is how names, rows of data and notes are told apart."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ebm_engine.data.reading.numbers import looks_like_number
from ebm_engine.data.reading.parsed import MISSING_MARKS

Row = Sequence[str]
RULE = re.compile(r"[-=_*~+ ]{3,}")
CLOCK = re.compile(r"(?i)-?\d+(:[0-5]\d){1,2}([.,]\d+)?( ?[ap]\.?m\.?)?|(\d+ ?[dhms][a-z]* ?){2,4}")
_YEAR = re.compile(r"(19|20)\d\d")
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T].*)?|\d{4}-\d\d|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}"
)


def cell_kind(cell: str) -> str:
    if cell.casefold() in MISSING_MARKS:
        return "blank"
    if _DATE.fullmatch(cell):
        return "date"
    return ("year" if _YEAR.fullmatch(cell) else "number") if looks_like_number(cell) else "word"


def filled_cells(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def count_values(row: Row) -> int:
    return sum(cell_kind(cell) not in ("word", "blank") for cell in filled_cells(row))


def names_over_values(row: Row, below: Sequence[Row]) -> int:
    """Count the distinct names that a row puts above numbers or dates. A row of data has none."""
    kinds = [cell_kind(cell.strip()) for cell in row]
    if "number" in kinds or "word" not in kinds or len(filled_cells(row)) < 2:
        return 0
    names, below = set(), list(takewhile(count_values, below))
    for j, (cell, kind) in enumerate(zip(row, kinds, strict=True)):
        column = [other[j].strip() for other in below if j < len(other)]
        under = set(map(cell_kind, column)) - {"blank"}
        if kind != "blank" and (cell.strip() in column or (kind != "word" and kind in under)):
            return 0
        if kind != "blank" and under and "word" not in under:
            names.add(cell.strip())
    return len(names)
