"""Giving each column its type."""

import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.cells import Cells, is_text
from ebm_engine.data.reading.dates import DateReader, looks_like_dates, order_votes
from ebm_engine.data.reading.levels import in_order, level_keys, read_levels
from ebm_engine.data.reading.missing_codes import parse_codes
from ebm_engine.data.reading.numbers import (
    NumberReader,
    Parsed,
    decimal_votes,
    distinct_texts,
    spread_sample,
)
from ebm_engine.model import ColumnRule, Habits, ReadOptions
from ebm_engine.text import count, listing

_MOST_VOTING_COLUMNS = 200


class Request(NamedTuple):
    """A Request asks for one column to be typed. `unit` is the one that it had in training."""

    name: str
    cells: pa.ChunkedArray
    rule: ColumnRule
    unit: str | None = None


class ColumnReader:
    """A ColumnReader types the columns of one file.

    They share a decimal mark and a date order where their own cells leave a doubt.
    """

    def __init__(self, cells: Cells, options: ReadOptions, habits: Habits | None = None) -> None:
        self._notes, self._merge_case = cells.notes, options.merge_levels
        self.units: dict[str, str] = {}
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
        is_sure = bool(marks.total() or habit or form.separator != ";")
        self._numbers = NumberReader(options.decimal, mark, is_sure)
        form.decimal = options.decimal or mark

        orders, dated = Counter[bool](), [column for column in texts if looks_like_dates(column)]
        for column in dated:
            orders.update(order_votes(column))
        known = orders[True] > orders[False] if orders.total() else habits.day_first
        dotted = any("." in str(column.drop_null()[0])[:3] for column in dated)
        usual = dotted or form.separator == ";" if known is None else known
        self._dates = DateReader(options.day_first, usual, known is not None)
        form.day_first = (
            (usual if dated else None) if options.day_first is None else options.day_first
        )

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
        return [parsed.values for parsed in typed]

    def _read_one(self, request: Request) -> Parsed:
        name, column, rule, unit = request
        if not is_text(column):
            stored = _as_stored(column)
            if not (rule.type in ("number", "category", "ordered", "date") or rule.missing):
                return Parsed(stored)
            if rule.type is None and getattr(stored.dtype, "ordered", False):
                rule = ColumnRule("ordered", tuple(stored.cat.categories), rule.missing)
            column = column.cast(pa.large_string())
        present = _without(column, rule.missing) if rule.missing else column
        parsed = self._parse(present, rule.type, unit)
        values = pd.Series(parsed.values, name=name, copy=False)
        if rule.missing:
            declared = present.null_count - column.null_count
            if not pd.api.types.is_string_dtype(values):
                reader = self._numbers if pd.api.types.is_numeric_dtype(values) else self._dates
                is_code = values.isin(parse_codes(rule.missing, reader, parsed.unit))
                declared, values = declared + int(is_code.sum()), values.mask(is_code)
            remark = f"{listing(rule.missing)} is treated as missing, in {count(declared, 'row')}."
            parsed.remarks.insert(0, remark)
        parsed.values = in_order(values, rule.order, name) if rule.type == "ordered" else values
        return parsed

    def _parse(self, column: pa.ChunkedArray, kind: str | None, unit: str | None) -> Parsed:
        parsed, undecided = None, kind in (None, "ignored")
        if kind == "date" or (undecided and looks_like_dates(column)):
            parsed = self._dates.read(column, forced=kind == "date")
        if kind == "number" or (undecided and parsed is None):
            parsed = self._numbers.read(column, forced=kind == "number", unit=unit)
        if parsed is None:
            parsed = read_levels(column, merge_case=self._merge_case and kind != "identifier")
            sample = spread_sample(column).drop_null()
            if undecided and len(sample) and compute.all(compute.utf8_is_digit(sample)).as_py():
                parsed.remarks.append(
                    "kept as text, as codes with leading zeros or very many digits."
                )
        return parsed


def _as_stored(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    elif pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_boolean(column.type):
        column = compute.if_else(column, "True", "False")
    elif pa.types.is_duration(column.type):
        return pd.Series(column.to_pandas().dt.total_seconds())
    elif pa.types.is_time(column.type):
        column = column.cast(pa.string())
    return pd.Series(column.to_pandas())


def _without(column: pa.ChunkedArray, missing: tuple[str, ...]) -> pa.ChunkedArray:
    keys = level_keys(
        pa.array([unicodedata.normalize("NFC", text) for text in missing], column.type)
    )
    is_missing = compute.is_in(level_keys(column), keys)
    return compute.if_else(is_missing, None, column)
