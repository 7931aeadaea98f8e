"""A sheet of a workbook, as cells of text."""

import re
import zipfile
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ebm_engine.data.reading.cells import Cells, Form, preview
from ebm_engine.data.reading.header import HEAD_ROWS, find_header
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.numbers import decimal_votes
from ebm_engine.data.reading.unread import knowing
from ebm_engine.errors import DataError
from ebm_engine.model import ReadOptions
from ebm_engine.text import level_name, listing

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_POINT_OR_THOUSANDS = r"^\D*[1-9]\d{0,2}\.\d{3}\D*$"
_BYTES_PER_CELL = 32  # the reader holds a sheet's whole rectangle, empty cells included


def is_workbook(path: Path, limits: Limits) -> bool:
    """Say whether a zip archive is a workbook. One that is too large is refused unread."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if not any(name.startswith("xl/") or name == "content.xml" for name in names):
            return False
        limits.check("bytes", sum(member.file_size for member in archive.infolist()))
        for name in names:
            with archive.open(name) as part:
                if last := _LAST_CELL.search(part.read(4096)):
                    width = reduce(lambda total, letter: total * 26 + letter - 64, last[1], 0)
                    limits.check("bytes", width * int(last[2]) * _BYTES_PER_CELL)
    return True


def read_workbook(path: Path, options: ReadOptions, limits: Limits) -> Cells:
    notes = Notes()
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(book, options.sheet, notes)
        sheet = book.get_sheet_by_name(name)
    except CalamineError as error:
        raise DataError(f"The workbook is damaged or needs a password ({error}).") from None
    limits.check("columns", sheet.width)
    limits.check("rows", sheet.height - 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    mark = options.decimal or _decimal_mark(rows[:HEAD_ROWS])
    rows = [[_text(value, mark) for value in row] for row in rows]
    head = rows[: HEAD_ROWS + max(options.header_row or [0])]
    form = Form("workbook", decimal=mark, sheet=name, sheets=list(book.sheet_names))
    form.first_lines = preview([" | ".join(row) for row in head])
    with knowing(**vars(form)):
        if not rows:
            raise DataError(f"The sheet {name!r} is empty.")
        header = find_header(head, range(1, len(head) + 1), options.header_row, notes)
    columns = [
        pa.chunked_array(
            [[cell or None for cell in column[header.first_data_row :]]], pa.large_string()
        )
        for column in zip(*rows, strict=True)
    ]
    form.header_row = header.lines
    return Cells(header.names, columns, form, notes)


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None, notes: Notes) -> str:
    names = book.sheet_names
    if str(wanted) in names and not isinstance(wanted, int):
        return str(wanted)
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return names[wanted]
    if wanted is not None:
        raise DataError(f"The workbook has no sheet {wanted!r}. It has {listing(names, 20)}.")
    visible = [
        s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
    ] or names
    # A cover sheet often comes first: take the first sheet that looks like a table.
    sheets = (book.get_sheet_by_name(name) for name in visible)
    name = next((s.name for s in sheets if s.width > 1 and s.height > 3), visible[0])
    if len(names) > 1:
        notes.add(f"Read the sheet {name!r}, of {listing(names, 10)}.", doubt=True)
    return name


def _decimal_mark(rows: list[list[Any]]) -> str:
    """Choose a point, unless numbers that were stored as text leave "1.234" to mean 1234."""
    texts = pd.Series([cell for row in rows for cell in row if isinstance(cell, str)], dtype="str")
    votes = decimal_votes(texts)
    return "," if votes[","] > votes["."] and texts.str.contains(_POINT_OR_THOUSANDS).any() else "."


def _text(value: Any, mark: str) -> str:
    """Write a cell's value as text.

    True numbers take the decimal mark of those stored as text, so that one reading suits both.
    """
    if not isinstance(value, float):
        return level_name(value)
    is_huge = abs(value) >= 1e15  # and not to be taken for a long identifier
    return (repr(value) if is_huge else level_name(value)).replace(".", mark)
