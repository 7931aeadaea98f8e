"""Writing cells so that text stays text and numbers keep every bit."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from ebm_engine.export.scorecard import check_limit

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_LONGEST_TEXT, _LONGEST_FORMULA, _LONGEST_SHEET_NAME = 32_767, 8_192, 31
_LIKE_AN_ESCAPE = "_(?=x[0-9A-Fa-f]{4}_)"  # the file format writes a tab as _x0009_
_LINE_LETTERS, _LINE_HEIGHT = 120, 15
_RELATIVITY = {"num_format": "0.00##"}
_ENTRY = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#C8C8C8", "align": "left"}
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {"align": "left"},
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True, "bg_color": "#E4EAF2", "align": "left"},
    "remark": {"font_color": "#666666"},
    "paragraph": {"text_wrap": True, "valign": "top"},
    "result": {"bold": True, "align": "left"},
    "probability": {"bold": True, "align": "left", "num_format": "0.0000"},
    "number": _ENTRY,
    "date": {**_ENTRY, "num_format": "yyyy-mm-dd hh:mm:ss"},
    "time": {**_ENTRY, "num_format": "hh:mm:ss"},
    "duration": {**_ENTRY, "num_format": "[h]:mm:ss"},
    "category": {**_ENTRY, "num_format": "@"},  # or typing 007 would give 7
    "figure heading": {"bold": True, "bg_color": "#E4EAF2", "align": "right", "text_wrap": True},
    "label": {"align": "left", "valign": "top", "text_wrap": True},
    "line": {"font_color": "#666666", "align": "center"},
    "whole": {"num_format": "#,##0"},
    "amount": {"num_format": "#,##0.0"},
    "percent": {"num_format": "0.0%"},
    "ratio": {"num_format": "#,##0.0000"},
    "points": {**_ENTRY, "align": "right", "bold": True, "num_format": "0"},
    "rate": {**_ENTRY, "align": "right", "bold": True},
    "relativity": {**_ENTRY, **_RELATIVITY, "align": "right"},
    "base relativity": {**_ENTRY, **_RELATIVITY, "align": "right", "bold": True},
    "fixed relativity": {**_RELATIVITY, "font_color": "#666666", "italic": True},
}


class _Exact(float):
    """An _Exact keeps all 17 digits that a double may need, where XlsxWriter would write 16."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).upper()


class Sheet:
    """A Sheet writes the cells of one worksheet. Rows and columns count from 0."""

    def __init__(self, workbook: Workbook, name: str, styles: dict[str, Any]) -> None:
        self.page, self._styles = workbook.add_worksheet(name), styles

    def put(self, row: int, column: int, value: Any, style: str = "plain") -> None:
        place, look = self._checked(row, column), self._styles[style]
        if value is None:
            self.page.write_blank(*place, None, look)
        elif isinstance(value, bool):
            self.page.write_boolean(*place, value, look)
        elif not isinstance(value, str):
            self.page.write_number(*place, _Exact(value), look)
        else:
            check_limit("Excel", "characters in a cell", len(value), _LONGEST_TEXT)
            if value.startswith("<r>"):  # XlsxWriter would take it for its own markup
                self.page.write_rich_string(*place, value[0], value[1], value[2:], look)
            else:
                self.page.write_string(*place, value, look)

    def put_row(self, row: int, column: int, values: Iterable[Any], style: str = "plain") -> None:
        for offset, value in enumerate(values):
            self.put(row, column + offset, value, style)

    def put_figures(self, row: int, values: Iterable[Any], styles: Iterable[str]) -> None:
        """Write a table's line from the first column, with NaN as an empty cell."""
        for column, (value, style) in enumerate(zip(values, styles, strict=True)):
            is_undefined = isinstance(value, float) and math.isnan(value)
            self.put(row, column, None if is_undefined else value, style)

    def put_sections(self, sections: Mapping[str, Sequence[str]]) -> None:
        """Fill the sheet with paragraphs under their headings."""
        self.page.set_column(0, 0, _LINE_LETTERS)
        row = 0
        for heading, paragraphs in sections.items():
            self.put(row, 0, heading, "heading")
            for offset, paragraph in enumerate(paragraphs, 1):
                self.put(row + offset, 0, paragraph, "paragraph")
                self.page.set_row(
                    row + offset, _LINE_HEIGHT * (1 + len(paragraph) // _LINE_LETTERS)
                )
            row += len(paragraphs) + 2

    def start_table(self, row: int, columns: Mapping[str, tuple[int, str]]) -> None:
        """Write headings that stay in view and on each printed page, by (width, cells' style)."""
        for column, (heading, (width, style)) in enumerate(columns.items()):
            is_text = style in ("label", "remark", "line")
            self.put(row, column, heading, "heading" if is_text else "figure heading")
            self.page.set_column(column, column, width)
        self.page.freeze_panes(row + 1, 0)
        self.page.repeat_rows(row)
        self.print_one_page_wide()

    def print_one_page_wide(self) -> None:
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)

    def formula(self, row: int, column: int, text: str, shown: Any, style: str = "plain") -> None:
        """Write a formula. `shown` is its result, for programs that do not recalculate."""
        check_limit("Excel", "characters in a formula", len(text), _LONGEST_FORMULA)
        if isinstance(shown, str):  # XlsxWriter escapes these in cells, but not in results
            unsafe = rf"[\x00-\x08\x0b-\x1f\ufffe\uffff]|{_LIKE_AN_ESCAPE}"
            shown = re.sub(unsafe, lambda found: f"_x{ord(found[0]):04X}_", shown)
        self.page.write_formula(*self._checked(row, column), text, self._styles[style], shown)

    def reference(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        cells = xl_range_abs(row, column, row + rows - 1, column + columns - 1)
        return f"'{self.page.name}'!{cells}"

    @staticmethod
    def _checked(row: int, column: int) -> tuple[int, int]:
        check_limit("Excel", "rows on a sheet", row + 1, _MOST_ROWS)
        check_limit("Excel", "columns on a sheet", column + 1, _MOST_COLUMNS)
        return row, column


class Book:
    def __init__(self, workbook: Workbook, largest_score: float) -> None:
        digits = "0.000E+00" if 0 < largest_score < 0.01 else "#,##0.0000"
        styles = {**_STYLES, "score": {"align": "left", "num_format": f"_-{digits};-{digits}"}}
        self._workbook = workbook
        self._styles = {name: workbook.add_format(style) for name, style in styles.items()}

    def sheet(self, title: str) -> Sheet:
        """Add a sheet named by the title's letters, digits and a few signs, as far as they fit."""
        name = " ".join(re.sub(rf"[^\w&().-]|[^\x00-\uffff]|{_LIKE_AN_ESCAPE}", " ", title).split())
        return Sheet(self._workbook, name[:_LONGEST_SHEET_NAME].rstrip(), self._styles)
