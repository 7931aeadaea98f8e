"""A workbook: two sheets of live formulas, an account of the model, and its tables."""

from io import BytesIO

from xlsxwriter import Workbook

from ebm_engine.export.description import describe
from ebm_engine.export.example import worked_row
from ebm_engine.export.excel.calculators import TYPES, write_calculator, write_many_rows
from ebm_engine.export.excel.cells import Book
from ebm_engine.export.excel.tables import write_bins, write_interval, write_term
from ebm_engine.export.scorecard import Scorecard

_USAGE = [
    "Calculator scores one row, and shows what each term adds.",
    "On Many rows, paste values under the headings of the inputs, and then fill the formulas of "
    "row 2 down.",
    "An empty cell means missing. Write infinity as inf or -inf.",
    "Each numbered sheet holds one term's table. The formulas read those sheets and Bins.",
]


def excel_workbook(card: Scorecard) -> bytes:
    content = BytesIO()
    workbook = Workbook(content, {"in_memory": True})
    largest = max((abs(lookup.scores).max() for lookup in card.lookups), default=0.0)
    book, example = Book(workbook, largest), worked_row(card)
    calculator, many_rows, about = map(book.sheet, ("Calculator", "Many rows", "About"))
    terms = [write_term(book, card, n, lookup) for n, lookup in enumerate(card.lookups, 1)]
    searches, interval = write_bins(book, card), write_interval(book, card)
    constants = write_calculator(calculator, card, example, searches, terms, interval)
    write_many_rows(many_rows, card, example, constants)
    about.put_sections(describe(card, TYPES, _USAGE))
    workbook.close()
    return content.getvalue()
