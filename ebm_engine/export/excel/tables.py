"""The sheets that formulas look things up in: one for each term, and one of bins."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ebm_engine.export.excel.cells import Book, Sheet
from ebm_engine.export.inputs import Input
from ebm_engine.export.levels import Levels
from ebm_engine.export.scorecard import Lookup, Scorecard
from ebm_engine.model import bins_by_position, class_names, value_texts
from ebm_engine.text import MISSING_LABEL, either, unabridged_text

_TOP = 3  # the row of each sheet's headings
_WIDTH = "Log of width"
_SHADES = {
    "type": "3_color_scale",
    "min_color": "#9DC3E6",
    "mid_color": "#FFFFFF",
    "max_color": "#F4B183",
    "mid_type": "num",
    "mid_value": 0,
}


@dataclass(frozen=True)
class Search:
    """A Search names the ranges that hold some keys and their bins."""

    keys: str
    bins: str


@dataclass(frozen=True)
class TermRanges:
    """TermRanges locate a term's table in the workbook.

    `scores` has a range for each class. A pair's `axes` turn bins into its rows and columns.
    """

    scores: list[str]
    axes: list[str]


@dataclass(frozen=True)
class IntervalRanges:
    """IntervalRanges locate each band's lowest score, its two reaches, and the tables of widths."""

    starts: str
    reaches: list[str]
    widths: list[TermRanges]


def write_interval(book: Book, card: Scorecard) -> IntervalRanges | None:
    if (spread := card.model.spread) is None:
        return None
    sheet, starts = book.sheet("Interval"), [-1e300, *spread.cuts.tolist()]
    _start(sheet, "Interval", "The distance from the prediction to each end, before the widths.")
    sheet.put_row(_TOP, 0, ["From the score", "To the low end", "To the high end"], "heading")
    for row, (start, reaches) in enumerate(zip(starts, spread.reaches().tolist(), strict=True)):
        sheet.put_row(_TOP + 1 + row, 0, [start, *reaches])
    sheet.page.set_column(0, 2, 20)
    first, *others = (sheet.reference(_TOP + 1, at, len(starts)) for at in range(3))
    widths = [
        _write_main(
            book.sheet(f"Width {n} {one.name}"), one, [card.inputs[one.inputs[0]]], [_WIDTH]
        )
        for n, one in enumerate(card.widths, 1)
    ]
    return IntervalRanges(first, others, widths)


def score_headings(card: Scorecard) -> list[str]:
    if not card.model.is_multiclass:
        return ["Score"]
    return [f"Score of {name}" for name in class_names(card.model)]


def write_bins(book: Book, card: Scorecard) -> list[dict[str, Search]]:
    """Write the sheet of bins, and return each input's searches by rule.

    The rules are those of "from", "text", "other type", "lower case" and "number" with keys.
    Where a formula tests a category, their names start with `rule_of_step`.
    """
    sheet, row, searches = book.sheet("Bins"), _TOP + 1, []
    _start(
        sheet,
        "Bins",
        "How the formulas find a value's bin. Dates, times and durations are in seconds.",
    )
    sheet.put_row(_TOP, 0, ["Feature", "Rule", "Value", "Bin"], "heading")
    sheet.page.set_column(0, 2, 26)
    for item in card.inputs:
        found = {}
        rules = _rules(item)
        for step, operand in item.operands.items():
            tests = _level_rules(operand.levels) if operand.levels else {}
            rules |= {rule_of_step(step) + rule: bins for rule, bins in tests.items()}
        for rule, bins in rules.items():
            if bins:
                found[rule] = Search(*(sheet.reference(row, at, len(bins)) for at in (2, 3)))
            for key, number in bins.items():
                sheet.put_row(row, 0, [item.feature.name, rule, key, number])
                row += 1
        searches.append(found)
    return searches


def _rules(item: Input) -> dict[str, Mapping[Any, int]]:
    if (levels := item.levels) is None:
        return {"from": {cut: number for number, cut in enumerate(item.cuts.tolist(), 2)}}
    return _level_rules(levels)


def rule_of_step(step: int) -> str:
    return f"step {step + 1}: "


def _level_rules(levels: Levels) -> dict[str, Mapping[Any, int]]:
    return {
        "text": levels.bins,
        "other type": levels.aliases,
        "lower case": levels.lowered,
        "number": levels.numbers,
    }


def write_term(book: Book, card: Scorecard, number: int, lookup: Lookup) -> TermRanges:
    sheet = book.sheet(f"{number} {lookup.name}")
    inputs = [card.inputs[position] for position in lookup.inputs]
    write = _write_pair if lookup.is_pair else _write_main
    return write(sheet, lookup, inputs, score_headings(card))


def _start(sheet: Sheet, title: str, remark: str) -> None:
    sheet.put(0, 0, title, "title")
    sheet.put(1, 0, remark, "remark")


def _write_main(sheet: Sheet, lookup: Lookup, inputs: list[Input], heads: list[str]) -> TermRanges:
    labels = _labels(inputs[0])
    _start(
        sheet,
        lookup.name,
        f"What each value adds to the {'log of width' if heads == [_WIDTH] else 'score'}.",
    )
    sheet.put_row(_TOP, 0, ["Value", "Bin", *heads], "heading")
    for number, (label, scores) in enumerate(zip(labels, lookup.scores.tolist(), strict=True)):
        sheet.put_row(_TOP + 1 + number, 0, [label, number])
        sheet.put_row(_TOP + 1 + number, 2, scores, "score")
    sheet.page.conditional_format(_TOP + 1, 2, _TOP + len(labels), 1 + len(heads), dict(_SHADES))
    sheet.page.set_column(0, 0, 36)
    sheet.page.set_column(2, 1 + len(heads), 18)
    sheet.page.freeze_panes(_TOP + 1, 0)
    return TermRanges(
        [sheet.reference(_TOP + 1, 2 + k, len(labels)) for k in range(len(heads))], []
    )


def _write_pair(sheet: Sheet, lookup: Lookup, inputs: list[Input], heads: list[str]) -> TermRanges:
    down, across = (item.feature.name for item in inputs)
    remark = f"What each combination adds to the score. Rows: {down}. Columns: {across}."
    _start(sheet, lookup.name, remark)
    row_labels, column_labels = map(_group_labels, inputs, lookup.axes)
    height, width, _ = lookup.scores.shape
    row, ranges = _TOP, TermRanges([], [])
    for klass, heading in enumerate(heads):
        sheet.put_row(row, 0, [heading, *column_labels], "heading")
        for at, scores in enumerate(lookup.scores[..., klass].tolist()):
            sheet.put(row + 1 + at, 0, row_labels[at], "heading")
            sheet.put_row(row + 1 + at, 1, scores, "score")
        sheet.page.conditional_format(row + 1, 1, row + height, width, dict(_SHADES))
        ranges.scores.append(sheet.reference(row + 1, 1, height, width))
        row += height + 2
    for item, axis, direction in zip(inputs, lookup.axes, ("Row", "Column"), strict=True):
        sheet.put_row(row, 0, [item.feature.name, "Bin", direction], "heading")
        for number, (label, position) in enumerate(zip(_labels(item), axis.tolist(), strict=True)):
            sheet.put_row(row + 1 + number, 0, [label, number, position + 1])
        ranges.axes.append(sheet.reference(row + 1, 2, len(axis)))
        row += len(axis) + 2
    sheet.page.set_column(0, 0, 36)
    sheet.page.set_column(1, width, 20)
    sheet.page.freeze_panes(0, 1)
    return ranges


def _labels(item: Input) -> list[str]:
    """Label each of the input's bins."""
    if not item.feature.has_levels:
        return _range_labels(item, list(range(1, len(item.cuts) + 2)))
    names = [f"({MISSING_LABEL})", *item.feature.levels, "(not seen in training)"]
    return [names[found] for found in item.model_bins]


def _group_labels(item: Input, axis: Any) -> list[str]:
    """Label each row or column of a pair."""
    groups = bins_by_position(axis)
    if not item.feature.has_levels:
        return _range_labels(item, [int(group[0]) for group in groups[1:]])
    labels = _labels(item)
    return [either([*dict.fromkeys(labels[at] for at in group)] or [""]) for group in groups]


def _range_labels(item: Input, first_bins: list[int]) -> list[str]:
    edges = value_texts(
        item.feature, item.cuts[[first - 2 for first in first_bins[1:]]], unabridged_text
    )
    if not edges:
        return [f"({MISSING_LABEL})", "any value"]
    between = [f"{low} to below {high}" for low, high in pairwise(edges)]
    return [f"({MISSING_LABEL})", f"below {edges[0]}", *between, f"{edges[-1]} and above"]
