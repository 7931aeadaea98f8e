"""What a user can say about how a file is read. None always means "work it out"."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.text import listing


class Style(StrEnum):
    """A Style is one way of writing numbers or durations. Each can be given as a column's type."""

    ONE_UNIT = "one_unit"
    MULTIPLES = "multiples"
    DR_NEGATIVE = "dr_negative"
    CR_NEGATIVE = "cr_negative"
    FLAGGED = "flagged"
    DIGITS = "digits"
    HOURS_MINUTES = "hours_minutes"
    MINUTES_SECONDS = "minutes_seconds"

    @property
    def kind(self) -> str:
        return "duration" if self in (Style.HOURS_MINUTES, Style.MINUTES_SECONDS) else "number"


FIRST_COLUMN_TYPES = ("number", "category", "ordered", "date", "identifier", "ignored")
COLUMN_TYPES = (*FIRST_COLUMN_TYPES, "time", "duration", *(style.value for style in Style))
DATE_PARTS = ("year", "month", "weekday", "hour")
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}


@dataclass(frozen=True)
class ColumnRule:
    """A ColumnRule is what a user says about reading one column.

    `order` lists an ordered category's levels, and `parts` what to take from a date.
    """

    type: str | None = None
    order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("order", "missing", "parts"):
            given = getattr(self, name)
            several = hasattr(given, "__iter__") and not isinstance(given, str)
            object.__setattr__(self, name, tuple(map(str, given if several else [given])))
        if self.type is None and (self.order or self.parts):
            object.__setattr__(self, "type", "ordered" if self.order else "date")
        if self.type not in (None, *COLUMN_TYPES):
            raise ParameterError(
                f"A type must be one of {listing(COLUMN_TYPES, 20)}, not {self.type!r}."
            )
        if unknown := [part for part in self.parts if part not in DATE_PARTS]:
            raise ParameterError(f"A date gives {listing(DATE_PARTS)}, not {listing(unknown)}.")

    @property
    def style(self) -> Style | None:
        return Style(self.type) if self.type in list(Style) else None

    @property
    def kind(self) -> str | None:
        """Return the type, or the more general one that a style belongs to."""
        return self.style.kind if self.style else self.type


@dataclass(frozen=True)
class ReadOptions:
    """ReadOptions are what a user says about reading a file.

    `header_row` holds the header's line numbers, from 1; it is empty if there is no header.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: tuple[int, ...] | None = None
    footer_rows: int | None = None
    sheet: str | int | None = None
    day_first: bool | None = None
    merge_levels: bool = True
    columns: Mapping[str, ColumnRule] = field(default_factory=dict)
    leave_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        separator = self.separator and {**SEPARATORS, "\\t": "\t", "space": " "}.get(
            self.separator, self.separator
        )
        leave_out = [self.leave_out] if isinstance(self.leave_out, str) else self.leave_out
        rules = {str(name): _rule(rule) for name, rule in self.columns.items()}
        object.__setattr__(self, "separator", separator)
        object.__setattr__(self, "header_row", _header_lines(self.header_row))
        object.__setattr__(self, "columns", rules)
        object.__setattr__(self, "leave_out", tuple(leave_out))
        if separator is not None and not (
            len(separator) == 1 and separator.isascii() and separator not in '"\r\n\0'
        ):
            raise ParameterError(f"separator must be one character, or 'tab', not {separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise ParameterError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if not (
            self.footer_rows is None
            or (isinstance(self.footer_rows, Integral) and self.footer_rows >= 0)
        ):
            raise ParameterError(f"footer_rows must be 0 or more, not {self.footer_rows!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise ParameterError(f"{self.encoding!r} is not a known encoding.") from None


def _rule(given: Any) -> ColumnRule:
    if isinstance(given, ColumnRule):
        return given
    try:
        return ColumnRule(given) if isinstance(given, str) else ColumnRule(**given)
    except TypeError:
        raise ParameterError(
            "A column takes a type, or a dict of 'type', 'order', 'missing' and 'parts', not "
            f"{given!r}."
        ) from None


def _header_lines(given: Any) -> tuple[int, ...] | None:
    """Return the header's line numbers, given as 5, "5", "5-6" or [5, 6]. 0 means no header."""
    if given is None:
        return None
    try:
        parts = given.split("-") if isinstance(given, str) else given
        lines = [int(line) for line in ([parts] if isinstance(parts, Integral) else parts)]
    except (TypeError, ValueError):
        lines = [-1]
    if lines in ([], [0]):
        return ()
    if min(lines) < 1 or max(lines) - min(lines) > 20:
        raise ParameterError(
            "header_row must be a line number from 1, a range such as 5-6, or 0 for none, not "
            f"{given!r}."
        )
    return tuple(range(min(lines), max(lines) + 1))


@dataclass(frozen=True)
class Habits:
    """Habits record how the training file was written, for where a new file does not show it."""

    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Notation:
    """A Notation records how one column's values were written, so that later files are read alike.

    A column of bare numbers has no `style`. `decimal` is set if it was not the file's own mark.
    """

    style: Style | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class TrainingFile:
    """A TrainingFile records how a model's file was read. It holds none of the file's lines.

    `notations` is None if the reader knew of no style but a shared unit.
    """

    options: ReadOptions = field(default_factory=ReadOptions)
    habits: Habits = field(default_factory=Habits)
    units: Mapping[str, str] = field(default_factory=dict)
    notations: Mapping[str, Notation] | None = None

    def notation(self, column: str) -> Notation:
        if self.notations is None:
            return Notation(Style.ONE_UNIT)
        return self.notations.get(column, Notation())
