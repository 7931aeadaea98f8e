"""An Explainable Boosting Machine that needs only Python's standard library."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect_right
from datetime import date, datetime, timedelta, timezone
from typing import Any, NamedTuple

MISSING = 0  # every feature's first bin
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)  # noqa: UP017 (for Python before 3.11)


def cell(row: Any, column: str) -> Any:
    """The row's value, or None if that is NaN, blank or another mark of a missing value."""
    if column not in row:
        row = {str(name): value for name, value in row.items()}
    if column not in row:
        raise ValueError(f"The row needs the column {column!r}. Give None for a missing value.")
    value = row[column]
    try:
        is_missing = bool(not value.strip() if isinstance(value, str) else value != value)
    except TypeError:  # pandas.NA is neither equal nor unequal to itself
        is_missing = True
    return None if is_missing else value


def seconds_since_1970(value: Any) -> float:
    if not isinstance(value, date):
        value = datetime.fromisoformat(str(value).strip())
    if not isinstance(value, datetime):
        value = datetime(value.year, value.month, value.day)
    return float((value.replace(tzinfo=value.tzinfo or EPOCH.tzinfo) - EPOCH).total_seconds())


class Numbers(NamedTuple):
    """A column of numbers or dates, or one part of a date."""

    column: str
    is_date: bool = False
    part: str = ""
    missing: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()

    def value(self, row: Any) -> float:
        """NaN if it is missing."""
        given = cell(row, self.column)
        if given is None:
            return math.nan
        try:
            number = seconds_since_1970(given) if self.is_date else float(given)
        except (TypeError, ValueError):
            wanted = "a date" if self.is_date else "a number"
            raise ValueError(f"{self.column!r} must be {wanted}, not {given!r}.") from None
        if number in self.missing:
            return math.nan
        if not self.part:
            return number
        moment = EPOCH + timedelta(seconds=number)
        return moment.weekday() if self.part == "weekday" else getattr(moment, self.part)

    def bin(self, row: Any) -> int:
        value = self.value(row)
        return MISSING if math.isnan(value) else 1 + bisect_right(self.cuts, value)


class Category(NamedTuple):
    """Bins by exact text, by text in any letter case, and by number."""

    column: str
    is_loose: bool
    unseen: int
    exact: dict[str, int]
    folded: dict[str, int]
    numbers: dict[float, int]

    def bin(self, row: Any) -> int:
        value = cell(row, self.column)
        if value is None:
            return MISSING
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if self.is_loose:
            text = unicodedata.normalize("NFC", text).strip()
        found = self.exact.get(text, self.folded.get(text.casefold()))
        if found is not None:
            return found
        if isinstance(value, str) and not self.is_loose:
            return self.unseen
        try:
            return self.numbers.get(float(text), self.unseen)
        except ValueError:
            return self.unseen


class Term(NamedTuple):
    """`scores` has a table for each score of the model.

    A main effect's table has an entry for each bin. A pair's has rows and columns, and `axes`
    gives the row for each bin of the first feature, and the column for each bin of the second.
    """

    features: tuple[str, ...]
    axes: tuple[tuple[int, ...], ...]
    scores: tuple[Any, ...]

    def contribution(self, bins: dict[str, int]) -> list[float]:
        first, second = bins[self.features[0]], bins[self.features[-1]]
        if not self.axes:
            return [table[first] for table in self.scores]
        return [table[self.axes[0][first]][self.axes[1][second]] for table in self.scores]


class Model(NamedTuple):
    intercept: tuple[float, ...]
    features: dict[str, Numbers | Category]
    terms: tuple[Term, ...]

    def scores(self, row: Any) -> list[float]:
        bins = {name: feature.bin(row) for name, feature in self.features.items()}
        totals = list(self.intercept)
        for term in self.terms:
            for position, score in enumerate(term.contribution(bins)):
                totals[position] += score
        return totals


def exp(score: float) -> float:
    try:
        return math.exp(score)
    except OverflowError:
        return math.inf
