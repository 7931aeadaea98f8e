"""The numbers and dates that declared missing codes stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.cells import Cells
from ebm_engine.data.reading.clocks import read_clocks
from ebm_engine.data.reading.dates import DateReader
from ebm_engine.data.reading.levels import level_keys
from ebm_engine.data.reading.numbers import NumberReader, decimal_votes
from ebm_engine.data.reading.parsed import MISSING_MARKS, distinct_texts
from ebm_engine.model import (
    Column,
    ColumnKind,
    ColumnRule,
    Notation,
    ReadOptions,
    Schema,
    as_positions,
)
from ebm_engine.text import CLOCK_KINDS, as_number, listing

# A comma or a space between digits may be part of one number, as in -99,5 and 9 999.
_BETWEEN_CODES = re.compile(r"\s*;\s*|\s*,\s+|,(?=\D)|(?<=\D),|\s+(?!\d{3}\b)")
_BETWEEN_DIGITS = re.compile(r"[,\s](?!0\d\d\b)")  # 1,000 is never 1 and 000


def listed_codes(
    declared: Mapping[str, Sequence[str]], cells: Cells, decimal: str | None
) -> dict[str, tuple[str, ...]]:
    """Give each column's codes, where a text such as "-200, -999, NA" may list several.

    A text stays whole if it matches a cell in any column that it was declared for.
    """
    columns, numbers = (
        dict(zip(cells.names, cells.columns, strict=True)),
        NumberReader(decimal, "."),
    )

    @cache
    def codes_in(text: str) -> list[str]:
        plain_list = _parts(text, _BETWEEN_CODES)
        parts = plain_list or _parts(text, _BETWEEN_DIGITS)
        names = [name for name, texts in declared.items() if text in texts]
        if not parts or any(_is_one_code(text, columns[name], numbers) for name in names):
            return [text]
        if not plain_list and len(_numbers_in(pa.chunked_array([[text]]), numbers)):
            remark = (
                f"{text!r} matches no cell, so it was taken as the list {listing(parts)}. "
                "If it is one number, write it without separators of thousands."
            )
            for name in names:
                cells.notes.add(remark, name, doubt=True)
        return parts

    return {
        name: tuple(dict.fromkeys(code for text in texts for code in codes_in(text)))
        for name, texts in declared.items()
    }


def _parts(text: str, between: re.Pattern[str]) -> list[str]:
    """Split a list of numbers or marks. Any other text has no parts."""
    parts = [part for part in between.split(text.replace("\u2212", "-")) if part]
    are_codes = (as_number(part) is not None or part.lower() in MISSING_MARKS for part in parts)
    return parts if len(parts) > 1 and all(are_codes) else []


def _is_one_code(text: str, column: pa.ChunkedArray, numbers: NumberReader) -> bool:
    """Say whether the text matches a cell, or is a fraction in a column with decimal commas."""
    spellings = pa.chunked_array([column.cast(pa.large_string()).unique()])
    code = pa.chunked_array([[text]], pa.large_string())
    if compute.any(compute.is_in(level_keys(spellings), level_keys(code))).as_py():
        return True
    if not len(meant := _numbers_in(code, numbers)):
        return False
    own, others = (decimal_votes(distinct_texts(one)[0]) for one in (code, spellings))
    if own[","] and (numbers.given == "," or others[","] > others["."]):
        return True
    readings = [*meant, *_numbers_in(code, replace(numbers, usual=","))]
    return bool(np.isin(readings, _numbers_in(spellings, numbers)).any())


def _numbers_in(cells: pa.ChunkedArray, numbers: NumberReader) -> Floats:
    parsed = numbers.read(cells, forced=True)
    assert parsed is not None
    values = np.asarray(parsed.values, np.float64)
    return values[~np.isnan(values)]


def parse_codes(
    codes: Sequence[str],
    kind: str,
    readers: tuple[NumberReader, DateReader],
    unit: str | None,
    notation: Notation,
) -> Floats:
    """Read the codes as cells, so that -200 stands for -200,0 and 1900-01-01 for 01.01.1900."""
    cells, (numbers, dates) = pa.chunked_array([codes]), readers
    if kind == ColumnKind.DATE:
        parsed = dates.read(cells, forced=True)
    elif kind in CLOCK_KINDS:
        parsed = read_clocks(cells, "", kind, notation.style)
    else:
        parsed = numbers.read(cells, forced=True, unit=unit, style=notation.style)
    assert parsed is not None
    values = as_positions(pd.Series(parsed.values), "", kind)
    return values[~np.isnan(values)]


def code_values(schema: Schema, column: Column) -> tuple[float, ...]:
    """Return a column's codes as training read them: numbers, or else seconds."""
    if column.kind == ColumnKind.CATEGORY or not column.missing or schema.training_file is None:
        return ()
    options, habits = schema.training_file.options, schema.training_file.habits
    readers = (
        NumberReader(options.decimal, habits.decimal or "."),
        DateReader(options.day_first, bool(habits.day_first), is_sure=True),
    )
    codes = parse_codes(column.missing, column.kind, readers, column.unit, schema.notation(column))
    return tuple(codes.tolist())


def code_text(value: float, decimal: str | None) -> str:
    """Write a number as the missing code that stands for it, in a file with this decimal mark."""
    return repr(value).removesuffix(".0").replace(".", decimal or ".")


def with_code(options: ReadOptions, code: str, columns: Sequence[str]) -> ReadOptions:
    """Declare one more missing code in each of these columns."""
    rules = dict(options.columns)
    for column in columns:
        rule = rules.get(column, ColumnRule())
        rules[column] = replace(rule, missing=(*rule.missing, code))
    return replace(options, columns=rules)
