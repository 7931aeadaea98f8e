"""An Explainable Boosting Machine that needs only Python's standard library."""

from __future__ import annotations

import math
import operator
import re
import unicodedata
from bisect import bisect_right
from datetime import date, datetime, time, timedelta, timezone
from typing import Any, NamedTuple

MISSING = 0  # every feature's first bin
SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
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
    if getattr(value, "itemsize", 8) < 8 and value.dtype.kind == "f":
        value = float(str(value))  # as a float32, 0.7 is still 0.7
    return None if is_missing else value


def seconds_since_1970(value: Any) -> float:
    value = getattr(value, "start_time", value)  # of a period
    if not isinstance(value, date):
        value = datetime.fromisoformat(str(value).strip())
    if not isinstance(value, datetime):
        value = datetime(value.year, value.month, value.day)
    return float((value.replace(tzinfo=value.tzinfo or EPOCH.tzinfo) - EPOCH).total_seconds())


def seconds_on_clock(value: Any, kind: str) -> float:
    if hasattr(value, "dtype") and value.dtype.kind == "m":
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if not isinstance(value, (str, time)):
        return float(value)
    text = str(value).strip()
    if half := re.fullmatch(r"(\d+:[\d:.]+) ?([ap])\.?m\.?", text.lower()):
        return seconds_on_clock(half[1], "time") % 43200 + 43200 * (half[2] == "p")
    sign, text = (-1, text[1:]) if text.startswith("-") else (1, text)
    # 3:45 is a time of day, but as a duration it could be in hours or in minutes.
    if re.fullmatch(r"\d+:\d\d" + ("(:[\\d.]+)?" if kind == "time" else ":[\\d.]+"), text):
        parts = list(zip(text.split(":"), "hms"))  # noqa: B905 (for Python before 3.10)
    elif re.fullmatch(r"([\d.]+[dhms] ?)+", text):
        parts = re.findall(r"([\d.]+)([dhms])", text)
    else:
        return float(str(value))
    return sign * round(sum(float(amount) * SECONDS[unit] for amount, unit in parts), 9)


class Numbers(NamedTuple):
    """A column of numbers, dates, times or durations, or one part of a date."""

    column: str
    kind: str = "number"
    part: str = ""
    missing: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()

    def value(self, row: Any) -> float:
        """NaN if it is missing."""
        given = cell(row, self.column)
        if given is None:
            return math.nan
        try:
            if self.kind == "date":
                number = seconds_since_1970(given)
            elif self.kind == "number" and not isinstance(given, timedelta):
                number = float(given)
            else:
                number = seconds_on_clock(given, self.kind)
        except (TypeError, ValueError):
            raise ValueError(f"{self.column!r} must be a {self.kind}, not {given!r}.") from None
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
    by_position: bool = False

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
        if isinstance(value, str) and (not self.is_loose or "_" in text):
            return self.unseen
        try:
            return self.numbers.get(float(text), self.unseen)
        except ValueError:
            return self.unseen


OPERATORS: dict[str, Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "min": min,
    "max": max,
    "abs": abs,
    "and": lambda *_: 1,
    "log": math.log,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "floor": math.floor,
}


def applied(name: str, operands: list[float]) -> float:
    """NaN if a value that is needed is missing, or if the result is undefined."""
    if name == "missing":
        return float(math.isnan(operands[0]))
    if name == "if" and not math.isnan(operands[0]):
        return operands[1] if operands[0] else operands[2]
    if name == "and" and 0 in operands:
        return 0.0
    try:
        return math.nan if any(map(math.isnan, operands)) else float(OPERATORS[name](*operands))
    except (ArithmeticError, ValueError):
        return math.nan


class Formula(NamedTuple):
    """Each step is a column, a constant, or an operator with the positions of earlier steps.

    A category gives 1 if it has one of the levels listed, and otherwise 0, or its bin if it goes
    `by_position`. A result below the first of the `sizes` is 0, and one above the second is
    missing.
    """

    steps: tuple[Any, ...]
    sizes: tuple[float, float]
    cuts: tuple[float, ...]

    def value(self, row: Any) -> float:
        values: list[float] = []
        for step in self.steps:
            if isinstance(step, Numbers):
                value = step.value(row)
            elif isinstance(step, Category) and step.by_position:
                value = step.bin(row)
            elif isinstance(step, Category):
                found = step.bin(row)
                value = math.nan if found == MISSING else float(found != step.unseen)
            elif isinstance(step, tuple):
                value = applied(step[0], [values[position] for position in step[1:]])
            else:
                value = math.nan if step is None else step
            value = 0.0 if abs(value) < self.sizes[0] else value
            values.append(float(value) if abs(value) <= self.sizes[1] else math.nan)
        return values[-1]

    def bin(self, row: Any) -> int:
        value = self.value(row)
        return MISSING if math.isnan(value) else 1 + bisect_right(self.cuts, value)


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
    features: dict[str, Numbers | Category | Formula]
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
