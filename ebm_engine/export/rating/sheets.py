"""A user's workbook as grids of cells, each of which knows its address."""

import math
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from ebm_engine.data import LimitError, Limits
from ebm_engine.errors import DataError
from ebm_engine.text import level_name, listing

Place = tuple[int, int]
_HEAD_ROWS, _MOST_CELLS = 200, 20_000_000


def plain(value: Any) -> str:
    """Give a cell's text without the spaces and control codes that saving may change."""
    text = unicodedata.normalize("NFKC", level_name(value))
    return re.sub(r"_x00[01][0-9A-F]_|[\s\x00-\x1f\x7f]", "", text)


@dataclass(frozen=True)
class Grid:
    """A Grid holds a sheet's values from A1. An empty cell and an error value are both ""."""

    name: str
    rows: list[list[Any]]

    def at(self, row: int, column: int) -> Any:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def texts(self) -> Iterator[tuple[Place, str]]:
        """Yield the cells of text near the top, where headings and marks are."""
        for row, cells in enumerate(self.rows[:_HEAD_ROWS]):
            yield from (((row, at), c) for at, c in enumerate(cells) if c and isinstance(c, str))

    def address(self, row: int, column: int) -> str:
        letters = ""
        while column >= 0:
            letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
        return f"Sheet {self.name!r}, cell {letters}{row + 1}"


class Sheets:
    """Sheets are loaded only when they are asked for, as a user's own may be large."""

    def __init__(self, path: Path, name: str) -> None:
        self._loaded: dict[str, Grid] = {}
        self._damaged = f"{name} is not an Excel workbook, or is damaged or needs a password."
        (limits := Limits.from_environment()).check("bytes", path.stat().st_size)
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    limits.check_unpacked(sum(one.file_size for one in archive.infolist()))
            with path.open("rb") as file:
                self._book = CalamineWorkbook.from_filelike(file)
        except (CalamineError, zipfile.BadZipFile):
            raise DataError(self._damaged) from None
        kinds = self._book.sheets_metadata
        self.names = [one.name for one in kinds if one.typ == SheetTypeEnum.WorkSheet]

    def grid(self, name: str) -> Grid:
        if name not in self._loaded:
            self._loaded[name] = Grid(name, self._rows(name))
        return self._loaded[name]

    def _rows(self, name: str) -> list[list[Any]]:
        too_large = LimitError(
            f"The sheet {name!r} spans more than {_MOST_CELLS:,} cells. Delete the stray cells "
            "far outside its table."
        )
        try:
            sheet = self._book.get_sheet_by_name(name)
        except CalamineError as error:
            raise (too_large if "limit" in str(error) else DataError(self._damaged)) from None
        if math.prod(last + 1 for last in sheet.end or ()) > _MOST_CELLS:
            raise too_large
        return sheet.to_python(skip_empty_area=False)

    def find(self, usual: str, is_wanted: Callable[[Grid], bool]) -> list[Grid]:
        """List the wanted sheets whose names have the `usual` words, or else any that are wanted.

        Spreadsheets name a copy by adding to the name, so the shortest comes first.
        """
        pattern = re.compile(rf"{re.escape(usual)}(?!\d)", re.IGNORECASE)
        likely = sorted(filter(pattern.search, self.names), key=len)
        if found := list(filter(is_wanted, map(self.grid, likely))):
            return found
        for name in self.names:
            with suppress(LimitError):  # not one of the table's own, then
                found += filter(is_wanted, [self.grid(name)])
        if len(found) > 1:
            raise DataError(
                f"The sheets {listing(one.name for one in found)} all hold the same table. Delete "
                f"the copies, or name the right one {usual!r}."
            )
        return found
