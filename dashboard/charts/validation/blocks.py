"""What a section is made of. All text is plain, and the template escapes it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dashboard.charts.theme import Figure


class Cell(NamedTuple):
    """A Cell has a `note` in small print below it. `style` is a class of the template."""

    text: str
    note: str = ""
    style: str = ""
    is_marked: bool = False


@dataclass(frozen=True)
class Text:
    """`style` is "heading", or classes of the template. A "lead" stays with what follows it."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class Items:
    texts: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """Each of the `lines` holds texts and Cells."""

    name: str
    heading: Sequence[str]
    lines: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Chart:
    """Several `figures` stand side by side."""

    figures: Sequence[Figure]
    sentence: str = ""


Block = Text | Items | Grid | Chart


def figure_cell(text: str, note: str = "", is_marked: bool = False) -> Cell:
    return Cell(text, note, "figure", is_marked)


def interval_cell(
    line: Mapping[Any, Any], name: str, text: Callable[[float], str], is_marked: bool = False
) -> Cell:
    """Show the figure under `name` above those under `name_lower` and `name_upper`."""
    value, lower, upper = (line[f"{name}{end}"] for end in ("", "_lower", "_upper"))
    if not math.isfinite(value):
        return figure_cell("undefined")
    ends = f"{text(lower)} to {text(upper)}" if math.isfinite(lower + upper) else "no interval"
    return figure_cell(text(value), ends, is_marked)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
