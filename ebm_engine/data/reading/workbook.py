"""A sheet of a workbook, as cells of text."""

import zipfile
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ebm_engine.data.reading.cells import Cells, Form, preview
from ebm_engine.data.reading.header import HEAD_ROWS, find_header
from ebm_engine.data.reading.layout import trim
from ebm_engine.data.reading.limits import LimitError, Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.numbers import decimal_votes
from ebm_engine.data.reading.sheet_size import CELL_BYTES, check_sheet
from ebm_engine.data.reading.storage import IN_MEMORY, Bytes, as_file
from ebm_engine.data.reading.unread import knowing
from ebm_engine.errors import DataError
from ebm_engine.model import ReadOptions
from ebm_engine.text import level_name, listing

_POINT_OR_THOUSANDS = r"^\D*[1-9]\d{0,2}\.\d{3}\D*$"


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read_workbook(
    data: Bytes, options: ReadOptions, needed: Sequence[str], limits: Limits
) -> Cells:
    notes, archive = Notes(), None
    if zipfile.is_zipfile(as_file(data)):
        archive = zipfile.ZipFile(as_file(data))
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))

    @lru_cache(maxsize=1)
    def load(name: str) -> CalamineSheet:
        if archive:
            check_sheet(archive, name, limits)
        sheet = book.get_sheet_by_name(name)
        limits.check("columns", sheet.width)
        limits.check("rows", sheet.height - 1)
        limits.check_unpacked(sheet.width * sheet.height * CELL_BYTES)
        return sheet

    try:
        book = CalamineWorkbook.from_filelike(as_file(data))
        with knowing(format="workbook", sheets=list(book.sheet_names)):
            name = _choose_sheet(book, load, options.sheet, notes)
            rows = _rows(load(name), limits)
    except CalamineError as error:
        raise DataError(f"The workbook is damaged or needs a password ({error}).") from None
    load.cache_clear()
    mark = options.decimal or _decimal_mark(rows[:HEAD_ROWS])
    rows = [[_text(value, mark) for value in row] if row else row for row in rows]
    head = rows[: HEAD_ROWS + max(options.header_row or [0])]
    form = Form("workbook", decimal=mark, sheet=name, sheets=list(book.sheet_names))
    form.first_lines = preview([" | ".join(row) for row in head])
    with knowing(**vars(form)):
        if not rows:
            raise DataError(f"The sheet {name!r} is empty.")
        header = find_header(head, range(1, len(head) + 1), options.header_row, needed, notes)
    # One empty row marks a gap as well as a million do.
    pairs = pairwise([[""], *rows[header.first_data_row :]])
    body = [row or [""] * len(header.names) for above, row in pairs if row or above]
    columns = [
        pa.chunked_array([[cell or None for cell in column]], pa.large_string())
        for column in zip(*body, strict=False)
    ]
    form.header_row = header.lines
    cells = Cells(header.names, columns, form, notes)
    trim(cells, header, options.footer_rows, IN_MEMORY)
    return cells


def _rows(sheet: CalamineSheet, limits: Limits) -> list[Sequence[Any]]:
    """List the sheet's rows from the first, with no cells in those that are empty."""
    size = sheet.width * sheet.height * CELL_BYTES
    rows: list[Sequence[Any]] = []
    for row in sheet.iter_rows() if sheet.height else ():
        if row.count("") == len(row):
            rows.append(())
        else:
            rows.append(row)
            size += sum(len(cell) for cell in row if isinstance(cell, str))
            limits.check_unpacked(size)
    return rows


def _choose_sheet(
    book: CalamineWorkbook,
    load: Callable[[str], CalamineSheet],
    wanted: str | int | None,
    notes: Notes,
) -> str:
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

    def looks_like_table(name: str) -> bool:
        try:
            sheet = load(name)
        except LimitError as error:
            notes.add(f"Passed over the sheet {name!r}. {error}", doubt=True)
            return False
        return sheet.width > 1 and sheet.height > 3

    name = next(filter(looks_like_table, visible), visible[0])  # a cover sheet often comes first
    if len(names) > 1:
        notes.add(f"Read the sheet {name!r}, of {listing(names, 10)}.", doubt=True)
    return name


def _decimal_mark(rows: list[Sequence[Any]]) -> str:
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
