"""A rating table as a workbook, whose formulas price a row and whose rates can be read back."""

from io import BytesIO
from math import prod

import numpy as np
from xlsxwriter import Workbook

from ebm_engine.export.bands import UNSEEN_LABEL
from ebm_engine.export.excel.cells import Book, Sheet
from ebm_engine.export.excel.formulas import CellKey
from ebm_engine.export.excel.row_sheets import USAGE, Address, Result, RowSheets, Side, TermTable
from ebm_engine.export.rating.layout import (
    BAND,
    FEATURE,
    LINE,
    MAIN_SHEET,
    RELATIVITY,
    Stamp,
    first_lines,
    pair_names,
)
from ebm_engine.export.rating.table import BASE_RATE, Factor, RatingTable
from ebm_engine.export.scorecard import make_scorecard
from ebm_engine.model import at_level

_TOP = 4
_EDIT = "Change the shaded cells, save, and upload the workbook for a new version."
_ABOVE_ZERO = {
    "validate": "decimal",
    "criteria": ">",
    "value": 0,
    "error_message": "A rate or a relativity is a number above zero.",
}
_EDITING = [
    "The base rate and the shaded relativities are read when the workbook is uploaded. Each may be "
    "a number or a formula, and must be above zero.",
    "You may sort whole rows, add columns and sheets for your own work, and rename sheets. Keep "
    "every line with its number and its band: bands are changed in the app.",
    f"A level {UNSEEN_LABEL} gets its table's average relativity: the geometric mean over the "
    "training rows. That cannot be set, and is worked out again after an upload.",
]


def rating_workbook(table: RatingTable) -> bytes:
    content = BytesIO()
    workbook = Workbook(content, {"in_memory": True})
    book = Book(workbook, 1.0)
    base_rate, tables = _write_mains(book.sheet(MAIN_SHEET), table)
    for at, name in pair_names(table).items():
        factor = table.factors[at]
        tables[at] = _write_pair(book.sheet(f"{name} {factor.name}"), name, table, factor)
    calculator, many_rows, about = map(book.sheet, ("Calculator", "Many rows", "About"))
    sheets = RowSheets(
        make_scorecard(at_level(table.model, None)), [tables[at] for at in sorted(tables)]
    )
    sheets.write(book, calculator, many_rows, _results(table, sheets, base_rate))
    levels = [f"{table.model.features[at].name}: {table.base_label(at)}" for at in table.bases]
    arithmetic = [table.formula, "The base rate is the rate of a row with every base level."]
    about.put_sections(
        {"The table": arithmetic, "Base levels": levels, "Editing": _EDITING, "Use": USAGE}
    )
    about.print_one_page_wide()
    workbook.close()
    return content.getvalue()


def _style(factor: Factor, cell: tuple[int, ...]) -> str:
    if factor.is_unseen[cell]:
        return "fixed relativity"
    return "base relativity" if cell == factor.base else "relativity"


def _note(factor: Factor, line: int) -> str | None:
    if factor.is_unseen[line]:
        return "The average of the others"
    if (line,) == factor.base:
        return "Base level"
    return None if factor.rows[line] else "No training rows"


def _write_mains(sheet: Sheet, table: RatingTable) -> tuple[str, dict[int, TermTable]]:
    """Return a formula for the base rate, and where each main effect's relativities are."""
    sheet.put(0, 0, "Rating table", "title")
    for row, remark in enumerate((table.formula, _EDIT, Stamp.of(table).text), 1):
        sheet.put(row, 0, remark, "remark")
    columns = {
        LINE: (6, "line"),
        FEATURE: (30, "label"),
        BAND: (38, "label"),
        RELATIVITY: (14, "rate"),
        table.exposure_name: (14, "amount"),
        "Observed": (14, "ratio"),
        "Note": (28, "remark"),
    }
    sheet.start_table(_TOP, columns)
    styles, whole = [style for _, style in columns.values()], table.table().iloc[0]
    totals = [float(whole["exposure"]), float(whole["observed"]), "With every base level"]
    sheet.put_figures(_TOP + 1, [1, BASE_RATE, None, table.base_rate, *totals], styles)
    last, firsts = 1, first_lines(table)
    for at, first in firsts.items():
        factor = table.factors[at]
        figures = np.column_stack([factor.relativities, factor.exposures, factor.observed]).tolist()
        for line, label in enumerate(factor.labels):
            last, styles[3] = first + line, _style(factor, (line,))
            values = [last, factor.name, label, *figures[line], _note(factor, line)]
            sheet.put_figures(_TOP + last, values, styles)
    sheet.page.autofilter(_TOP, 0, _TOP + last, len(columns) - 1)
    sheet.page.data_validation(_TOP + 1, 3, _TOP + last, 3, dict(_ABOVE_ZERO))
    numbers, rates = (sheet.reference(_TOP + 1, column, last) for column in (0, 3))
    return f"INDEX({rates},MATCH(1,{numbers},0))", {
        at: _term_table(factor, [Side(factor.sides[0], numbers, first)], rates)
        for at, first in firsts.items()
        for factor in [table.factors[at]]
    }


def _term_table(factor: Factor, sides: list[Side], values: str) -> TermTable:
    return TermTable(f"Relativity: {factor.name}", sides, values, factor.relativities)


def _write_pair(sheet: Sheet, name: str, table: RatingTable, factor: Factor) -> TermTable:
    (down, across), (height, width) = factor.sides, factor.relativities.shape
    sheet.put(0, 0, factor.name, "title")
    about = f"Rows: {down.feature.name}. Columns: {across.feature.name}. The base cell is bold."
    sheet.put(1, 0, f"{about} These multiply the features' own relativities.", "remark")
    sheet.put_row(_TOP - 1, 0, [name, None, *range(1, width + 1)], "line")
    below = _TOP + height + 2
    for top, headings in ((_TOP, [LINE, RELATIVITY]), (below, [table.exposure_name, None])):
        sheet.put_row(top, 0, headings, "heading")
        sheet.put_row(top, 2, across.labels, "figure heading")
        sheet.page.set_row(top, 32)
    for line, label in enumerate(down.labels):
        styles = (_style(factor, (line, column)) for column in range(width))
        values = [line + 1, label, *factor.relativities[line].tolist()]
        sheet.put_figures(_TOP + 1 + line, values, ["line", "label", *styles])
        sheet.put(below + 1 + line, 1, label, "label")
        sheet.put_row(below + 1 + line, 2, factor.exposures[line].tolist(), "amount")
    sheet.page.data_validation(_TOP + 1, 2, _TOP + height, 1 + width, dict(_ABOVE_ZERO))
    sheet.page.set_column(0, 0, 10)
    sheet.page.set_column(1, 1, 32)
    sheet.page.set_column(2, 1 + width, 16)
    sheet.page.freeze_panes(_TOP + 1, 2)
    sheet.print_one_page_wide()
    sides = [
        Side(down, sheet.reference(_TOP + 1, 0, height), 1),
        Side(across, sheet.reference(_TOP - 1, 2, 1, width), 1),
    ]
    return _term_table(factor, sides, sheet.reference(_TOP + 1, 2, height, width))


def _results(table: RatingTable, sheets: RowSheets, base_rate: str) -> list[Result]:
    card, base, rate = sheets.card, CellKey("base rate"), CellKey("rate")
    shown = table.base_rate * prod(sheets.example_values)

    def product(at: Address) -> str:
        return f"{at(base)}*PRODUCT({sheets.term_range(at)})"

    def with_exposure(at: Address) -> str:
        assert card.exposure
        exposure = at(CellKey("number", card.columns.index(card.exposure)))
        is_usable = f"AND(ISNUMBER({exposure}),{exposure}>=0,{exposure}<1E+307)"
        return f'IF({is_usable},{at(rate)}*{exposure},"")'

    results = [
        Result(rate, "rate" if table.model.is_rate else "prediction", product, shown, "result"),
        Result(base, "Base rate", lambda _: base_rate, table.base_rate),
    ]
    if card.exposure:
        shown *= sheets.example.values[card.exposure]
        results.insert(0, Result(CellKey("amount"), "prediction", with_exposure, shown, "result"))
    return results
