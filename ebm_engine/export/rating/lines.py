"""Matching a sheet's rows or columns to a table's lines, by their numbers and their labels."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ebm_engine.export.rating.sheets import Grid, Place, plain


class Wanted(NamedTuple):
    """A Wanted line has these labels. One that `is_spare` holds nothing that is read."""

    labels: tuple[str, ...]
    is_spare: bool = False

    @property
    def name(self) -> str:
        return ", ".join(f"{label!r:.80}" for label in self.labels if label)


class Found(NamedTuple):
    """A Found row or column has its number at `place`, and its labels at `labels`."""

    place: Place
    labels: list[Place]
    has_rates: bool


def match_lines(
    grid: Grid, found: Iterable[Found], wanted: Mapping[int, Wanted], noun: str, faults: list[str]
) -> dict[int, Place]:
    """Give the place of each wanted line's number, in any order, and add what is wrong to `faults`.

    What has neither a line's number nor rates is taken for a gap or a note.
    """
    numbers, places = {str(number): number for number in wanted}, dict[int, Place]()
    for place, labels, has_rates in found:
        if (number := numbers.get(re.sub(r"[.,]0+$", "", plain(grid.at(*place))))) is None:
            if has_rates:
                faults.append(
                    f"{grid.address(*place)}: this {noun} was added, or has lost its line number. "
                    "Bands cannot be added here: delete it, or put its number back."
                )
        elif number in places:
            faults.append(
                f"{grid.address(*place)}: line {number} ({wanted[number].name}) is there twice. "
                f"Delete one {noun}."
            )
        else:
            places[number] = place
            faults += [
                f"{grid.address(*cell)}: line {number} was {label!r:.80}, and now reads "
                f"{grid.at(*cell)!r:.80}. Put the name back, and sort only whole {noun}s."
                for cell, label in zip(labels, wanted[number].labels, strict=True)
                if label and plain(grid.at(*cell)).casefold() != plain(label).casefold()
            ]
    faults += [
        f"Sheet {grid.name!r} lacks the {noun} of line {number} ({line.name}). Put it back."
        for number, line in wanted.items()
        if number not in places and not line.is_spare
    ]
    return places
