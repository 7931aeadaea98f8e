"""The numbers and dates that declared missing codes stand for."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.clocks import read_clocks
from ebm_engine.data.reading.dates import DateReader
from ebm_engine.data.reading.numbers import NumberReader
from ebm_engine.data.reading.parsed import MISSING_MARKS
from ebm_engine.model import (
    Column,
    ColumnKind,
    ColumnRule,
    Notation,
    ReadOptions,
    Schema,
    as_positions,
)
from ebm_engine.text import CLOCK_KINDS, as_number

# A comma or a space between digits may be part of one number, as in -99,5 and 9 999.
_BETWEEN_CODES = re.compile(r"\s*;\s*|\s*,\s+|,(?=\D)|(?<=\D),|\s+(?!\d{3}\b)")


def listed_codes(*texts: str) -> tuple[str, ...]:
    """Split each text that lists numbers or marks, such as "-200, -999, NA"."""
    codes: list[str] = []
    for text in texts:
        parts = [part for part in _BETWEEN_CODES.split(text.replace("\u2212", "-")) if part]
        are_codes = (as_number(part) is not None or part.lower() in MISSING_MARKS for part in parts)
        codes += parts if len(parts) > 1 and all(are_codes) else [text]
    return tuple(dict.fromkeys(codes))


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
