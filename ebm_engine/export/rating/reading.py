"""Reading an edited rating workbook. Every bad cell is named, and nothing is guessed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ebm_engine.errors import DataError
from ebm_engine.export.rating.adjusting import LEAST_RATE, MOST_RATE
from ebm_engine.export.rating.entries import Entries
from ebm_engine.export.rating.layout import (
    HEADINGS,
    LINE,
    MAIN_SHEET,
    Stamp,
    first_lines,
    pair_names,
)
from ebm_engine.export.rating.lines import Found, Wanted, match_lines
from ebm_engine.export.rating.sheets import Grid, Place, Sheets, plain
from ebm_engine.export.rating.table import (
    BASE_RATE,
    SAME,
    RatingTable,
    check_log_link,
    fingerprint,
    table_against,
)
from ebm_engine.model import Model
from ebm_engine.text import count, listing, number_text

_MOST_IN_A_MESSAGE = 50


class WorkbookError(DataError):
    """A rating workbook that cannot be used. `faults` has a sentence for each thing to correct."""

    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = list(faults)
        more = len(faults) - _MOST_IN_A_MESSAGE
        opening = f"Nothing was changed, as the workbook has {count(len(faults), 'fault')}."
        lines = [opening, *faults[:_MOST_IN_A_MESSAGE], *[f"And {more:,} more."] * (more > 0)]
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.faults,)


def read_entries(model: Model, path: Path, name: str | None = None) -> Entries:
    """Read the rates of a workbook that was made of this model. `name` stands for the file."""
    check_log_link(model)
    sheets = Sheets(path, name := name or path.name)
    mains = sheets.find(MAIN_SHEET, lambda grid: _stamp(grid) is not None)
    if not mains or not (stamp := _stamp(mains[0])):
        raise DataError(
            f"{name} is not a rating workbook, or has lost the cell A4 of its sheet "
            f"{MAIN_SHEET!r}, which names the model. Download the rating table, and copy your "
            "changes into it."
        )
    reader = _Reader(_stamped_table(model, stamp, name))
    reader.read_mains(reader.first_of(mains))
    for at, pair in pair_names(reader.table).items():
        if grids := sheets.find(pair, partial(_has_mark, pair)):
            reader.read_pair(reader.first_of(grids), at, pair)
        else:
            reader.faults.append(
                f"The sheet of {reader.table.factors[at].name!r} is gone, or has lost its cell A4, "
                f"which reads {pair!r}. To take a pair out, set its relativities to 1."
            )
    if reader.faults:
        raise WorkbookError(reader.faults)
    return Entries(stamp.bases, reader.base_rate, tuple(reader.changed), tuple(reader.remarks))


def _stamp(grid: Grid) -> Stamp | None:
    return next(filter(None, (Stamp.parsed(text) for _, text in grid.texts())), None)


def _mark(pair: str, grid: Grid) -> Place | None:
    """Find the pair's mark, which stands right above the heading of its lines."""
    marks = (place for place, text in grid.texts() if plain(text) == plain(pair))
    below = ((row, at) for row, at in marks if row + 1 < len(grid.rows))
    return next(((row, at) for row, at in below if plain(grid.at(row + 1, at)) == LINE), None)


def _has_mark(pair: str, grid: Grid) -> bool:
    return _mark(pair, grid) is not None


def _stamped_table(model: Model, stamp: Stamp, name: str) -> RatingTable:
    bins, rates = fingerprint(model)
    if (bins, rates) != (stamp.bins, stamp.rates):
        whose = "another model"
        if bins == stamp.bins and stamp.version != model.version:
            whose = f"version {stamp.version} of a model, and this is version {model.version}"
        raise DataError(
            f"{name} was made of {whose}. Give it to the model that it was made of, or copy your "
            "changes into this model's workbook."
        )
    sizes = [model.features[at].n_bins for at in model.used_features]
    if len(sizes) != len(stamp.bases) or any(map(int.__ge__, stamp.bases, sizes)):
        raise DataError(f"The cell of {name} that names the model and its base bins was changed.")
    return table_against(model, dict(zip(model.used_features, stamp.bases, strict=True)))


def _fault(value: Any) -> str | None:
    if isinstance(value, str):
        if value.strip():
            return f"is the text {value!r:.40}. Format the cell as a number, and enter one"
        return "is empty, or has an error value or a formula that was saved without its result"
    if isinstance(value, bool):
        return f"is {str(value).upper()}, and must be a number"
    if isinstance(value, date | time | timedelta):
        return "is a date or a time. Format the cell as a number, and enter it again"
    if not value > 0:
        return f"is {number_text(value)}, and must be above zero"
    if not LEAST_RATE <= value <= MOST_RATE:
        return f"is {value:g}, and must be from {LEAST_RATE:g} to {MOST_RATE:g}"
    return None


class _Reader:
    def __init__(self, table: RatingTable) -> None:
        self.table, self.base_rate = table, table.base_rate
        self.changed: list[tuple[int, int, float]] = []
        self.faults: list[str] = []
        self.remarks: list[str] = []
        self._remarked: set[int] = set()

    def first_of(self, grids: list[Grid]) -> Grid:
        if copies := [one.name for one in grids[1:]]:
            self.remarks.append(f"Read the sheet {grids[0].name!r}, and not {listing(copies)}.")
        return grids[0]

    def read_mains(self, grid: Grid) -> None:
        if not (found := self._headings(grid)):
            return
        top, (numbers, features, bands, rates) = found
        wanted, cells = {1: Wanted((BASE_RATE, ""))}, {}
        for at, first in first_lines(self.table).items():
            factor = self.table.factors[at]
            for line, label in enumerate(factor.labels):
                wanted[first + line] = Wanted((factor.name, label), bool(factor.is_unseen[line]))
                cells[first + line] = at, line
        rows = (
            Found((row, numbers), [(row, features), (row, bands)], grid.at(row, rates) != "")
            for row in range(top + 1, len(grid.rows))
        )
        for number, (row, _) in match_lines(grid, rows, wanted, "row", self.faults).items():
            if number in cells:
                self._take(grid, (row, rates), *cells[number])
            elif rate := self._number(grid, (row, rates), "the base rate"):
                self.base_rate = rate if abs(rate / self.base_rate - 1) > SAME else self.base_rate

    def _headings(self, grid: Grid) -> tuple[int, list[int]] | None:
        by_row: dict[int, dict[str, list[int]]] = {}
        for (row, column), text in grid.texts():
            if (heading := plain(text).capitalize()) in HEADINGS:
                by_row.setdefault(row, {}).setdefault(heading, []).append(column)
        top, found = max(by_row.items(), key=lambda one: len(one[1]), default=(0, {}))
        faults = [
            f"Sheet {grid.name!r} has no column headed {heading!r}. Put that heading back."
            for heading in HEADINGS
            if heading not in found
        ] + [
            f"{grid.address(top, columns[1])}: a second column is headed {heading!r}. Rename the "
            "one that should not be read."
            for heading, columns in found.items()
            if len(columns) > 1
        ]
        self.faults += faults
        return None if faults else (top, [found[heading][0] for heading in HEADINGS])

    def read_pair(self, grid: Grid, at: int, pair: str) -> None:
        mark = _mark(pair, grid)
        assert mark is not None
        (top, left), factor = mark, self.table.factors[at]
        down, across = (
            {
                line + 1: Wanted((label,), line == side.unseen)
                for line, label in enumerate(side.labels)
            }
            for side in factor.sides
        )
        found = _pair_columns(grid, top, left, across)
        columns = match_lines(grid, found, across, "column", self.faults)
        rows = []
        for row in range(top + 2, len(grid.rows)):
            if plain(grid.at(row, left)) == self.table.exposure_name:
                break
            has_rates = any(grid.at(row, column) != "" for _, column in columns.values())
            rows.append(Found((row, left), [(row, left + 1)], has_rates))
        for line, (row, _) in match_lines(grid, rows, down, "row", self.faults).items():
            for other, (_, column) in columns.items():
                self._take(grid, (row, column), at, (line - 1) * len(across) + other - 1)

    def _number(self, grid: Grid, place: Place, what: str) -> float | None:
        if fault := _fault(value := grid.at(*place)):
            self.faults.append(f"{grid.address(*place)}: {what} {fault}.")
            return None
        return float(value)

    def _take(self, grid: Grid, place: Place, at: int, cell: int) -> None:
        factor, value = self.table.factors[at], grid.at(*place)
        if not _fault(value) and math.isclose(value, factor.relativities.flat[cell], rel_tol=SAME):
            return
        if factor.is_unseen.flat[cell]:
            if at not in self._remarked:
                self._remarked.add(at)
                self.remarks.append(
                    f"{grid.address(*place)} was not read: levels that training did not see get "
                    f"the average relativity of {factor.name!r}."
                )
            return
        what = f"the relativity of {factor.name!r}, {factor.labels[cell]!r:.80},"
        if number := self._number(grid, place, what):
            self.changed.append((at, cell, number))
            if cell == np.ravel_multi_index(factor.base, factor.relativities.shape):
                self.remarks.append(
                    f"{grid.address(*place)} is a base level. Rows get the rates that you entered, "
                    f"and the new table shows {factor.name!r} divided by {number_text(number)} and "
                    "the base rate multiplied by it."
                )


def _pair_columns(grid: Grid, top: int, left: int, wanted: Mapping[int, Wanted]) -> Iterator[Found]:
    """Yield the table's columns. What lies beyond a gap after them all is the user's own."""
    numbered = 0
    for column in range(left + 2, len(grid.rows[top])):
        number, label = grid.at(top, column), grid.at(top + 1, column)
        if numbered >= len(wanted) and number == label == "":
            return
        numbered += number != ""
        yield Found((top, column), [(top + 1, column)], label != "")
