"""Giving each column its type."""

import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.cells import Cells, is_text
from ebm_engine.data.reading.clocks import looks_like_clocks, read_clocks
from ebm_engine.data.reading.dates import DateReader, looks_like_dates, monthly_order, order_votes
from ebm_engine.data.reading.levels import level_keys, put_in_order, read_levels
from ebm_engine.data.reading.missing_codes import parse_codes
from ebm_engine.data.reading.numbers import NumberReader, decimal_votes
from ebm_engine.data.reading.odd_values import why_kept_as_text
from ebm_engine.data.reading.parsed import Parsed, distinct_texts, spread_sample
from ebm_engine.data.reading.writing import unguarded_cells
from ebm_engine.model import (
    ColumnRule,
    Habits,
    Notation,
    ReadOptions,
    as_numbers,
    as_positions,
    clock_column,
    temporal_kind,
)
from ebm_engine.text import CLOCK_KINDS, TIME, count, listing

_MOST_VOTING_COLUMNS = 200


class Request(NamedTuple):
    """A Request asks for one column to be typed.

    A column of a file to score has the `unit` and the `notation` that it had in training.
    `keeps_guards` leaves on the apostrophes that guard written cells, as the first release did.
    """

    name: str
    cells: pa.ChunkedArray
    rule: ColumnRule
    unit: str | None = None
    notation: Notation | None = None
    keeps_guards: bool = False


class ColumnReader:
    """A ColumnReader types the columns of one file.

    They share a decimal mark and a date order where their own cells leave a doubt.
    """

    def __init__(self, cells: Cells, options: ReadOptions, habits: Habits | None = None) -> None:
        self._notes, self._merge_case = cells.notes, options.merge_levels
        self.units: dict[str, str] = {}
        self.notations: dict[str, Notation] = {}
        texts, form, habits = (
            [c for c in cells.columns if is_text(c)],
            cells.form,
            habits or Habits(),
        )

        marks = Counter[str]()
        if form.format == "text":  # a workbook's mark is known by now
            samples = [
                chunk for c in texts[:_MOST_VOTING_COLUMNS] for chunk in spread_sample(c).chunks
            ]
            marks.update(decimal_votes(distinct_texts(pa.chunked_array(samples))[0]))
        habit = habits.decimal if habits.separator == form.separator else None
        if form.separator == "," and marks["."] * 20 > marks[","]:
            marks[","] = 0  # "1,2" in a comma-separated file is more likely a list
        mark = (
            max(".,", key=marks.__getitem__) if marks.total() else habit or self._likely_mark(cells)
        )
        if form.format == "workbook":
            mark = form.decimal or "."
        self._is_saved_alike = habits.separator == form.separator
        is_sure = bool(marks.total() or habit or form.separator != ";")
        self._numbers = NumberReader(options.decimal, mark, is_sure)
        form.decimal = options.decimal or mark

        orders, dated = Counter[bool](), [column for column in texts if looks_like_dates(column)]
        for column in dated:
            orders.update(order_votes(column))
        known = orders[True] > orders[False] if orders.total() else habits.day_first
        usual = self._likely_order(dated, form.separator) if known is None else known
        self._dates = DateReader(options.day_first, usual, known is not None)
        self._form, form.day_first = form, options.day_first

    @staticmethod
    def _likely_order(dated: list[pa.ChunkedArray], separator: str | None) -> bool:
        """Guess whether the day comes first, where every date could be read both ways."""
        monthly = {monthly_order(column) for column in dated} - {None}
        if len(monthly) == 1:
            return True in monthly
        return separator == ";" or any("." in str(one.drop_null()[0])[:3] for one in dated)

    @staticmethod
    def _likely_mark(cells: Cells) -> str:
        """Guess the decimal mark. Semicolons usually stand in for commas that the numbers need."""
        has_commas = cells.form.separator == ";" and any(
            compute.any(compute.match_substring_regex(spread_sample(column), r"\d,\d")).as_py()
            for column in cells.columns[:_MOST_VOTING_COLUMNS]
        )
        return "," if has_commas else "."

    def read(self, requests: list[Request]) -> list[pd.Series]:
        """Type the columns, and add their notes in order.

        `requests` is emptied, to free the text.
        """
        names = [request.name for request in requests]
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            results = threads.map(self._read_one, requests)
            requests.clear()
            typed = list(results)
        for name, parsed in zip(names, typed, strict=True):
            for remark in parsed.remarks:
                self._notes.add(remark, name)
            for doubt in parsed.doubts:
                self._notes.add(doubt, name, doubt=True)
            if parsed.unit:
                self.units[name] = parsed.unit
            if parsed.notation != Notation():
                self.notations[name] = parsed.notation
            if parsed.notation.day_first is not None and self._form.day_first is None:
                self._form.day_first = self._dates.usual
        return [parsed.values for parsed in typed]

    def _read_one(self, request: Request) -> Parsed:
        name, column, rule, unit, trained, _ = request
        parsed = None
        if not is_text(column):
            stored = _as_stored(column)
            if rule.type in (None, "identifier", "ignored") and not rule.missing:
                return Parsed(stored)
            if rule.type is None and getattr(stored.dtype, "ordered", False):
                rule = ColumnRule("ordered", tuple(stored.cat.categories), rule.missing)
            if (parsed := _converted(stored, rule.kind)) is None:
                column = column.cast(pa.large_string())
        readers = self._readers(trained or Notation())
        if parsed is None:
            present = _without(column, rule.missing) if rule.missing else column
            parsed = self._parse(request._replace(cells=present, rule=rule), readers)
            declared = present.null_count - column.null_count
        else:
            declared = 0
        parsed.values = pd.Series(parsed.values, name=name, copy=False)
        if rule.missing:
            declared += _blank_codes(parsed, rule.missing, readers)
            remark = f"{listing(rule.missing)} is treated as missing, in {count(declared, 'row')}."
            parsed.remarks.insert(0, remark)
        is_expected = parsed.unit == (unit or "") if trained else rule.type is not None
        if is_expected:
            parsed.remarks += parsed.changes
        else:
            parsed.doubts += map(" ".join, parsed.changes.items())
        if rule.type == "ordered":
            put_in_order(parsed, rule.order, name)
        return parsed

    def _readers(self, trained: Notation) -> tuple[NumberReader, DateReader]:
        """Adapt the file's readers to how training's file wrote one column."""
        numbers, dates = self._numbers, self._dates
        if trained.decimal and self._is_saved_alike:
            numbers = replace(numbers, usual=trained.decimal)
        if trained.day_first is not None:
            agrees = not dates.is_sure or dates.usual == trained.day_first
            dates = replace(dates, usual=trained.day_first, is_sure=agrees)
        return numbers, dates

    def _parse(self, request: Request, readers: tuple[NumberReader, DateReader]) -> Parsed:
        (name, written, rule, unit, trained, keeps_guards), (numbers, dates) = request, readers
        column = written if keeps_guards else unguarded_cells(written)
        kind, style = rule.kind, rule.style or (trained.style if trained else None)
        parsed, undecided = None, kind in (None, "ignored")
        if kind == "date" or (undecided and looks_like_dates(column)):
            parsed = dates.read(column, forced=kind == "date")
        if kind in CLOCK_KINDS or (undecided and parsed is None and looks_like_clocks(column)):
            parsed = read_clocks(column, name, None if undecided else kind, style)
        if kind == "number" or (undecided and parsed is None):
            parsed = numbers.read(column, forced=kind == "number", unit=unit, style=style)
        if parsed is None:
            parsed = read_levels(written, merge_case=self._merge_case and kind != "identifier")
            if kind is None and (doubt := why_kept_as_text(column)):
                parsed.doubts.append(doubt)
        elif rule.style:
            parsed.notation = replace(parsed.notation, style=rule.style)
        return parsed


def _as_stored(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    elif pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_boolean(column.type):
        column = compute.if_else(column, "True", "False")
    elif pa.types.is_time(column.type):
        return clock_column(as_numbers(pd.Series(pd.arrays.ArrowExtensionArray(column)), ""), TIME)
    values = pd.Series(column.to_pandas())
    if isinstance(values.dtype, pd.PeriodDtype):
        return values.dt.start_time.dt.as_unit("us")
    return pd.Series(as_numbers(values, "")) if values.dtype in ("f4", "f2") else values


def _converted(stored: pd.Series, wanted: str | None) -> Parsed | None:
    """Give typed cells the wanted type, or return None if that takes reading them as text."""
    own = temporal_kind(stored) or ("number" if pd.api.types.is_numeric_dtype(stored) else None)
    if own is not None and wanted in (None, own):
        return Parsed(stored)
    if {own, wanted} <= {"number", *CLOCK_KINDS}:
        seconds = as_numbers(stored, "")
        return Parsed(clock_column(seconds, wanted) if wanted in CLOCK_KINDS else seconds)
    return None


def _blank_codes(
    parsed: Parsed, codes: tuple[str, ...], readers: tuple[NumberReader, DateReader]
) -> int:
    """Make missing the values that equal a code however they were written, and count them."""
    if pd.api.types.is_string_dtype(values := parsed.values):
        return 0
    kind = temporal_kind(values) or "number"
    meant = parse_codes(codes, kind, readers, parsed.unit, parsed.notation)
    is_code = np.isin(as_positions(values, "", kind), meant)
    parsed.values = values.mask(is_code)
    return int(is_code.sum())


def _without(column: pa.ChunkedArray, missing: tuple[str, ...]) -> pa.ChunkedArray:
    keys = level_keys(
        pa.array([unicodedata.normalize("NFC", text) for text in missing], column.type)
    )
    is_missing = compute.is_in(level_keys(column), keys)
    return compute.if_else(is_missing, None, column)
