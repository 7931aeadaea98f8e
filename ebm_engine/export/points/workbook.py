"""A scorecard as a workbook, whose formulas give a row's points and adverse reasons."""

from functools import partial
from io import BytesIO
from itertools import accumulate
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from ebm_engine.export.bands import UNSEEN_LABEL
from ebm_engine.export.excel.cells import Book, Sheet
from ebm_engine.export.excel.formulas import CellKey
from ebm_engine.export.excel.row_sheets import USAGE, Address, Result, RowSheets, Side, TermTable
from ebm_engine.export.points.card import USUAL_REASONS, PointsCard
from ebm_engine.export.points.ranges import Applicants
from ebm_engine.export.scorecard import make_scorecard
from ebm_engine.text import count

_TOP = 3
_CARD = {
    "Line": (6, "line"),
    "Feature": (30, "label"),
    "Band": (38, "label"),
    "Points": (9, "points"),
    "Rows": (11, "whole"),
    "Bad rate": (11, "percent"),
    "Weight of evidence": (12, "ratio"),
    "Information value": (13, "ratio"),
    "Note": (34, "remark"),
}
_FEATURES = {
    "Feature": (30, "label"),
    "Adverse reason": (60, "label"),
    "Best points": (12, "whole"),
    "Neutral points": (12, "whole"),
    "Information value": (13, "ratio"),
}
_RANGES = {
    "Points": (16, "label"),
    "Cut-off": (10, "whole"),
    "Rows": (11, "whole"),
    "Bad rate": (12, "percent"),
    "Bad rate by the scale": (12, "percent"),
    "Approval rate": (12, "percent"),
    "Bad rate if approved": (12, "percent"),
    "Bad rate if declined": (12, "percent"),
    "Share of bads declined": (13, "percent"),
}
_ABOUT = [
    "A row's total is the sum of its bands' points on Scorecard. Change points there, or a "
    "reason's wording on Features, and the formulas follow.",
    f"Missing values that training never met, and any level {UNSEEN_LABEL}, get the points on "
    "their own lines, which are those of an average row unless they were edited.",
    "A feature loses the points by which its band falls short of its best band with 2% of the "
    "rows. Features with the same wording are one reason, and of equal losses the first is first.",
    "Weight of evidence is ln(the band's share of the good rows / its share of the bad rows).",
]


def points_workbook(card: PointsCard, applicants: Applicants | None, cutoffs: Any = None) -> bytes:
    content = BytesIO()
    workbook = Workbook(content, {"in_memory": True})
    book = Book(workbook, 1.0)
    scorecard, features = book.sheet("Scorecard"), book.sheet("Features")
    if applicants:
        _write_ranges(book.sheet("Score ranges"), applicants, cutoffs)
    calculator, many_rows, about = map(book.sheet, ("Calculator", "Many rows", "About"))
    sheets = RowSheets(make_scorecard(card.as_model()), _write_card(scorecard, card))
    _write_features(features, card, sheets)
    sheets.write(book, calculator, many_rows, *_results(card, sheets, features))
    scale = [
        card.scale_sentence,
        *card.doubts,
        f"This is version {card.model.version} of the model.",
    ]
    about.put_sections({"The scale": scale, "The scorecard": _ABOUT, "Use": USAGE})
    about.print_one_page_wide()
    workbook.close()
    return content.getvalue()


def _write_card(sheet: Sheet, card: PointsCard) -> list[TermTable]:
    sheet.put(0, 0, f"Scorecard for {card.bad_outcome}", "title")
    sheet.put(1, 0, card.scale_sentence, "remark")
    sheet.put(2, 0, " ".join(card.doubts) or None, "remark")
    sheet.start_table(_TOP, _CARD)
    sheet.page.set_row(_TOP, 30)
    table = card.table(all_bands=True)
    table.insert(2, "points", table.pop("points"))
    table["note"] = table["rows"].map({0: "No training rows"})
    for number, line in enumerate(table.to_numpy(object).tolist(), 1):
        sheet.put_figures(_TOP + number, [number, *line], (one for _, one in _CARD.values()))
    numbers, points = (sheet.reference(_TOP + 1, column, len(table)) for column in (0, 3))
    firsts = accumulate((len(one.bands) for one in card.characteristics), initial=1)
    return [
        TermTable(f"Points: {one.name}", [Side(one.bands, numbers, first)], points, one.points)
        for one, first in zip(card.characteristics, firsts, strict=False)
    ]


def _write_features(sheet: Sheet, card: PointsCard, sheets: RowSheets) -> None:
    sheet.put(0, 0, "Features", "title")
    sheet.put(1, 0, "Points are lost against the best band that had 2% of the rows.", "remark")
    sheet.start_table(_TOP, _FEATURES)
    sheet.page.set_row(_TOP, 30)
    wording = {at: text for text, own in card.reasons.items() for at in own}
    for at, (one, table) in enumerate(zip(card.characteristics, sheets.tables, strict=True)):
        value = float(one.table()["information_value"].sum())
        line = [one.name, wording[at], None, one.neutral, value]
        sheet.put_figures(row := _TOP + 1 + at, line, (style for _, style in _FEATURES.values()))
        numbers, first = table.sides[0].numbers, table.sides[0].first
        rows, least = table.values.replace("$D$", "$E$"), one.rows_of_best
        own = f'{numbers},">={first}",{numbers},"<{first + len(one.bands)}",{rows},">={least}"'
        sheet.formula(row, 2, f"=_xlfn.MAXIFS({table.values},{own})", one.best, "whole")


def _write_ranges(sheet: Sheet, applicants: Applicants, cutoffs: Any) -> None:
    sheet.put(0, 0, "Score ranges and cut-offs", "title")
    about = (
        f"On {count(len(applicants.points), 'row')}. A cut-off approves the rows with that many "
        "points or more. These figures are fixed, and do not follow changes to the points."
    )
    sheet.put(1, 0, about, "remark")
    sheet.start_table(_TOP, _RANGES)
    sheet.page.set_row(_TOP, 30)
    table = applicants.ranges(cutoffs).astype({"cutoff": float})
    for row, line in enumerate(table.to_numpy(object).tolist(), _TOP + 1):
        sheet.put_figures(row, line, (style for _, style in _RANGES.values()))


def _results(
    card: PointsCard, sheets: RowSheets, features: Sheet
) -> tuple[list[Result], list[Result]]:
    """Give the total and the reasons, and the steps that rank the reasons."""
    groups, points = list(card.reasons.values()), np.array([sheets.example_values])
    lost = card.points_lost(points)[0]
    # A fraction of a point, which grows down the list, tells equal losses apart.
    ranks = lost - np.arange(len(groups)) / len(groups)

    def rank(reason: int, at: Address) -> str:
        losses = (
            f"MAX({features.reference(_TOP + 1 + one, 2)}-{at(CellKey('term', one))},0)"
            for one in groups[reason]
        )
        return f"{'+'.join(losses)}-{reason}/{len(groups)}"

    def wording(reason: int, _: Address) -> str:
        return features.reference(_TOP + 1 + groups[reason][0], 1)

    def chosen(place: int, is_text: bool, at: Address) -> str:
        keys, texts = (
            f"{at(CellKey(kind))}:{at(CellKey(kind, len(groups) - 1))}"
            for kind in ("rank", "words")
        )
        key = f"LARGE({keys},{place})"
        found = f"INDEX({texts},MATCH({key},{keys},0))" if is_text else f"ROUNDUP({key},0)"
        return f'IF({key}>0,{found},"")'

    total = int(points.sum())
    results = [
        Result(
            CellKey("total"), "points", lambda at: f"SUM({sheets.term_range(at)})", total, "result"
        )
    ]
    for place, reason in enumerate(np.argsort(-ranks)[:USUAL_REASONS].tolist(), 1):
        for heading, shows in (
            ("adverse_reason", list(card.reasons)[reason]),
            ("points_lost", int(lost[reason])),
        ):
            formula = partial(chosen, place, isinstance(shows, str))
            key = CellKey(heading, place)
            results.append(
                Result(key, f"{heading}_{place}", formula, shows if lost[reason] else "")
            )
    steps = [
        Result(CellKey(kind, at), f"{title} {at + 1}", partial(formula, at), shows)
        for kind, title, formula, values in (
            ("rank", "Loss of reason", rank, ranks.tolist()),
            ("words", "Wording of reason", wording, card.reasons),
        )
        for at, shows in enumerate(values)
    ]
    return results, steps
