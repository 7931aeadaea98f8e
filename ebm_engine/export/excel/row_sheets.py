"""The sheets that work out rows from a table of bands, such as a scorecard or a rating table.

They find each band by the number of its line, so they stay right when the table is sorted.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from ebm_engine.export.bands import Bands
from ebm_engine.export.description import expectation
from ebm_engine.export.example import Example, worked_row
from ebm_engine.export.excel.calculators import TYPES, _entry
from ebm_engine.export.excel.cells import Book, Sheet
from ebm_engine.export.excel.formulas import CellKey, Constants, Formulas, working_keys
from ebm_engine.export.excel.tables import Search, TermRanges, write_bins
from ebm_engine.export.scorecard import Scorecard
from ebm_engine.scoring import input_names

Address = Callable[[CellKey], str]
_TOP, _LABELS, _RESULTS = 3, 4, 5
USAGE = [
    "Calculator works out one row. On Many rows, paste values under the headings of the inputs, "
    "and then fill the formulas of row 2 down.",
    "An empty cell means missing. A value on an edge belongs to the band above it.",
    "The formulas find a value's bin on Bins, and the bin's line on Lines.",
]


class Side(NamedTuple):
    """A Side has the range of the lines' `numbers`, and the number of its `first` band."""

    bands: Bands
    numbers: str
    first: int


class TermTable(NamedTuple):
    """A TermTable has the range of a term's `values`, and those values by line."""

    heading: str
    sides: Sequence[Side]
    values: str
    by_line: Any


class Result(NamedTuple):
    """A Result is a cell of the table's own, with what it `shows` for the worked row."""

    key: CellKey
    heading: str
    formula: Callable[[Address], str]
    shows: Any
    style: str = "plain"


@dataclass(frozen=True)
class RowSheets:
    """RowSheets look up each term's value in a cell of the kind "term". Results build on those."""

    card: Scorecard
    tables: Sequence[TermTable]

    @cached_property
    def example(self) -> Example:
        return worked_row(self.card)

    @cached_property
    def example_values(self) -> list[Any]:
        """List each term's value for the worked row."""
        found = []
        for table, lookup in zip(self.tables, self.card.lookups, strict=True):
            lines = (
                side.bands.line_of_bin[self.card.inputs[at].model_bins[self.example.bins[at]]]
                for side, at in zip(table.sides, lookup.inputs, strict=True)
            )
            found.append(table.by_line[tuple(lines)].item())
        return found

    def term_range(self, at: Address) -> str:
        return f"{at(CellKey('term'))}:{at(CellKey('term', len(self.tables) - 1))}"

    def write(
        self,
        book: Book,
        calculator: Sheet,
        many_rows: Sheet,
        results: Sequence[Result],
        steps: Sequence[Result] = (),
    ) -> None:
        """`steps` join the working. Those of one kind stay next to each other."""
        terms = self._write_lines(book.sheet("Lines"))
        constants = Constants(write_bins(book, self.card), terms, [""], "", "")
        groups = {
            "Result": {one.key: one.heading for one in results},
            "From the tables": {CellKey("term", n): t.heading for n, t in enumerate(self.tables)},
            "Working": {one.key: one.heading for one in steps} | working_keys(self.card),
        }
        for sheet, places in (
            (calculator, self._lay_out_calculator(calculator, groups, constants.searches)),
            (many_rows, self._lay_out_many_rows(many_rows, groups)),
        ):
            self._write_formulas(sheet, places, constants, [*results, *steps])

    def _write_lines(self, sheet: Sheet) -> list[TermRanges]:
        sheet.put(0, 0, "Lines", "title")
        sheet.put(1, 0, "Each bin's line in the table, and where that line now is.", "remark")
        widths = {"Table": 36, "Feature": 26, "Bin": 8, "Line": 8, "Place": 8}
        sheet.start_table(_TOP, {name: (width, "label") for name, width in widths.items()})
        row, found = _TOP + 1, []
        for table, lookup in zip(self.tables, self.card.lookups, strict=True):
            found.append(TermRanges([table.values], []))
            for side, at in zip(table.sides, lookup.inputs, strict=True):
                lines = side.bands.line_of_bin[self.card.inputs[at].model_bins].tolist()
                found[-1].axes.append(sheet.reference(row, 4, len(lines)))
                for number, line in enumerate(lines):
                    names = [lookup.name, side.bands.feature.name]
                    sheet.put_row(row, 0, [*names, number, side.first + line])
                    sheet.formula(row, 4, f"=MATCH(D{row + 1},{side.numbers},0)", side.first + line)
                    row += 1
        return found

    def _lay_out_calculator(
        self, sheet: Sheet, groups: dict[str, dict[CellKey, str]], found: list[dict[str, Search]]
    ) -> dict[CellKey, tuple[int, int]]:
        card, places, row = self.card, {}, _TOP
        sheet.put(0, 0, "Calculator", "title")
        sheet.put(1, 0, "Change the shaded cells. Empty one for a missing value.", "remark")
        sheet.put_row(_TOP, 0, ["Column", "Value", "Expects"], "heading")
        levels = {
            item.column: one.get("text") for item, one in zip(card.inputs, found, strict=True)
        }
        for position, column in enumerate(card.columns):
            places[CellKey("input", position)] = place = _TOP + 1 + position, 1
            sheet.put(place[0], 0, column.name)
            sheet.put(*place, *_entry(card, column, self.example))
            sheet.put_row(place[0], 2, [expectation(card, column, TYPES), " "], "remark")
            if known := levels.get(column):
                choices = {"validate": "list", "source": f"={known.keys}", "show_error": False}
                sheet.page.data_validation(*place, *place, choices)
        for title, headings in groups.items():
            sheet.put_row(row, _LABELS, [title, None], "heading")
            for offset, (key, heading) in enumerate(headings.items(), 1):
                sheet.put(
                    row + offset, _LABELS, heading, "remark" if title == "Working" else "plain"
                )
                places[key] = row + offset, _RESULTS
            row += len(headings) + 2
        for at, width in enumerate((28, 22, 40, 3, 36, 36)):
            sheet.page.set_column(at, at, width)
        sheet.print_one_page_wide()
        return places

    def _lay_out_many_rows(
        self, sheet: Sheet, groups: dict[str, dict[CellKey, str]]
    ) -> dict[CellKey, tuple[int, int]]:
        own = {key: heading for group in groups.values() for key, heading in group.items()}
        names = input_names(self.card.column_names, own.values())
        headings = {CellKey("input", at): name for at, name in enumerate(names)} | own
        sheet.put_row(0, 0, headings.values(), "heading")
        for position, column in enumerate(self.card.columns):
            sheet.put(1, position, *_entry(self.card, column, self.example))
        sheet.page.set_column(0, len(headings) - 1, 20)
        sheet.page.freeze_panes(1, 0)
        return {key: (1, at) for at, key in enumerate(headings)}

    def _write_formulas(
        self,
        sheet: Sheet,
        places: dict[CellKey, tuple[int, int]],
        constants: Constants,
        results: Iterable[Result],
    ) -> None:
        for key, text, shown in Formulas(self.card, constants, self.example, places):
            if key.kind == "score":  # the table's own results take over from here
                break
            shown = self.example_values[key.of] if key.kind == "term" else shown
            sheet.formula(*places[key], f"={text}", shown)
        for one in results:
            text = one.formula(lambda key: str(xl_rowcol_to_cell(*places[key])))
            sheet.formula(*places[one.key], f"={text}", one.shows, one.style)
