"""The two sheets that score rows: one for a row at a time, and one to paste many into."""

from typing import Any

from ebm_engine.export.description import expectation
from ebm_engine.export.example import Example
from ebm_engine.export.excel.cells import Sheet
from ebm_engine.export.excel.formulas import (
    EPOCH_SERIAL,
    CellKey,
    Constants,
    Formulas,
    working_keys,
)
from ebm_engine.export.excel.tables import IntervalRanges, Search, TermRanges, score_headings
from ebm_engine.export.inputs import CATEGORY, DATE, DURATION, NUMBER, TIME, InputColumn
from ebm_engine.export.scorecard import Scorecard
from ebm_engine.scoring import input_names
from ebm_engine.text import CLOCK_KINDS, DAY

TYPES = {
    NUMBER: "a number",
    DATE: "a date, in UTC",
    TIME: "a time of day",
    DURATION: "a duration, as h:mm:ss",
    CATEGORY: "a level",
}
_STYLES = {
    "prediction": "result",
    "more": "result",
    "probability": "probability",
    "score": "score",
    "term": "score",
}
_TOP = 3
_LABELS, _RESULTS = 4, 5  # the calculator's columns to the right of the inputs


def write_calculator(
    sheet: Sheet,
    card: Scorecard,
    example: Example,
    searches: list[dict[str, Search]],
    terms: list[TermRanges],
    interval: IntervalRanges | None,
) -> Constants:
    """Write the inputs on the left, and the results, terms and working down the right."""
    model, scores = card.model, range(len(card.model.intercept))
    sheet.put(0, 0, "Calculator", "title")
    sheet.put(1, 0, "Change the shaded cells. Empty one for a missing value.", "remark")
    places = _write_inputs(sheet, card, example, searches)
    row = _TOP

    def line(label: str, keys: list[CellKey] | None = None, style: str = "plain") -> int:
        nonlocal row
        sheet.put(row, _LABELS, label, style)
        places.update({key: (row, _RESULTS + at) for at, key in enumerate(keys or ())})
        row += 1
        return row - 1

    line("Prediction", [CellKey("prediction")], "heading")
    for at, name in enumerate(card.more_names):
        line(name.replace("_", " ").capitalize(), [CellKey("more", at)], "heading")
    classes = cutoff = ""
    if model.classes is not None:
        sheet.put_row(line("Class", style="heading"), _RESULTS, model.classes.tolist(), "heading")
        classes = sheet.reference(row - 1, _RESULTS, columns=len(model.classes))
        line("Probability", [CellKey("probability", 0, k) for k in range(len(model.classes))])
    if card.model.is_binary:
        sheet.put(line("Cut-off"), _RESULTS, model.cutoff, NUMBER)
        cutoff = sheet.reference(row - 1, _RESULTS)
    row += 1
    sheet.put_row(line("Term", style="heading"), _RESULTS, score_headings(card), "heading")
    sheet.put_row(line("Intercept"), _RESULTS, model.intercept.tolist(), "score")
    intercepts = [sheet.reference(row - 1, _RESULTS + k) for k in scores]
    for term, lookup in enumerate(card.lookups):
        line(lookup.name, [CellKey("term", term, k) for k in scores])
    line("Total", [CellKey("score", 0, k) for k in scores], "heading")
    row += 1
    line("Working", style="heading")
    for key, label in working_keys(card).items():
        line(label, [key], "remark")
    for at, lookup in enumerate(card.widths):
        line(f"Width: {lookup.name}", [CellKey("width", at)], "remark")

    constants = Constants(searches, terms, intercepts, classes, cutoff, interval)
    _write_formulas(sheet, Formulas(card, constants, example, places))
    for column, width in enumerate((28, 22, 48, 3, 36)):
        sheet.page.set_column(column, column, width)
    sheet.page.set_column(_RESULTS, _RESULTS + max(1, len(example.probabilities)), 18)
    return constants


def _write_inputs(
    sheet: Sheet, card: Scorecard, example: Example, searches: list[dict[str, Search]]
) -> dict[CellKey, tuple[int, int]]:
    by_column = {item.column: found for item, found in zip(card.inputs, searches, strict=True)}
    sheet.put_row(_TOP, 0, ["Column", "Value", "Expects"], "heading")
    places = {}
    for position, column in enumerate(card.columns):
        row = _TOP + 1 + position
        sheet.put(row, 0, column.name)
        sheet.put(row, 1, *_entry(card, column, example))
        sheet.put(row, 2, expectation(card, column, TYPES), "remark")
        sheet.put(row, 3, " ")  # keeps a long remark from running into the results
        places[CellKey("input", position)] = row, 1
        if levels := by_column.get(column, {}).get("text"):
            drop_down = {
                "validate": "list",
                "source": f"={levels.keys}",
                "error_type": "information",
                "error_message": "A level that training did not see adds zero.",
            }
            sheet.page.data_validation(row, 1, row, 1, drop_down)
    return places


def write_many_rows(sheet: Sheet, card: Scorecard, example: Example, constants: Constants) -> None:
    """Write the headings of `ebm predict` and then of the working, above one row to fill down."""
    names = input_names(card.column_names, card.output_names)
    classes = range(len(example.probabilities))
    more = (CellKey("more", at) for at in range(len(card.more_names)))
    outputs = [CellKey("prediction"), *more, *(CellKey("probability", 0, k) for k in classes)]
    heads = score_headings(card)
    headings = {
        **{CellKey("input", position): name for position, name in enumerate(names)},
        **dict(zip(outputs, card.output_names, strict=True)),
        **{CellKey("score", 0, k): head for k, head in enumerate(heads)},
        **{
            CellKey("term", term, k): f"{head}: {lookup.name}"
            for k, head in enumerate(heads)
            for term, lookup in enumerate(card.lookups)
        },
        **working_keys(card),
        **{CellKey("width", at): f"Width: {one.name}" for at, one in enumerate(card.widths)},
    }
    sheet.put_row(0, 0, headings.values(), "heading")
    for position, column in enumerate(card.columns):
        sheet.put(1, position, *_entry(card, column, example))
    places = {key: (1, at) for at, key in enumerate(headings)}
    _write_formulas(sheet, Formulas(card, constants, example, places))
    sheet.page.set_column(0, len(headings) - 1, 20)
    sheet.page.freeze_panes(1, 0)


def _entry(card: Scorecard, column: InputColumn, example: Example) -> tuple[Any, str]:
    """Return an input cell's value and style."""
    value = example.values[column]
    if column.kind == DATE and value is not None:
        value = value / DAY + EPOCH_SERIAL
    elif column.kind in CLOCK_KINDS and value is not None:
        value = value / DAY
    levels = (item.levels for item in card.readings if item.column == column and item.levels)
    # In LibreOffice, a cell with the format for text cannot hold a boolean.
    return value, NUMBER if any(one.has_booleans for one in levels) else column.kind


def _write_formulas(sheet: Sheet, formulas: Formulas) -> None:
    for key, text, shown in formulas:
        sheet.formula(*formulas.places[key], f"={text}", shown, _STYLES.get(key.kind, "plain"))
