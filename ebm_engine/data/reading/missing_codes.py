"""The numbers and dates that declared missing codes stand for."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from ebm_engine.data.reading.dates import DateReader
from ebm_engine.data.reading.numbers import NumberReader
from ebm_engine.model import Column, ColumnKind, Schema, as_numbers, as_seconds


def parse_codes(
    codes: Sequence[str], reader: NumberReader | DateReader, unit: str | None
) -> pd.Series:
    """Read the codes as cells, so that -200 stands for -200,0 and 1900-01-01 for 01.01.1900."""
    cells = pa.chunked_array([codes])
    if isinstance(reader, DateReader):
        parsed = reader.read(cells, forced=True)
    else:
        parsed = reader.read(cells, forced=True, unit=unit)
    assert parsed is not None
    return pd.Series(parsed.values).dropna()


def code_values(schema: Schema, column: Column) -> tuple[float, ...]:
    """Return a column's codes as training read them: numbers, or dates as seconds."""
    if column.kind == ColumnKind.CATEGORY or not column.missing or schema.training_file is None:
        return ()
    options, habits = schema.training_file.options, schema.training_file.habits
    if column.kind == ColumnKind.DATE:
        dates = DateReader(options.day_first, bool(habits.day_first), is_sure=True)
        return tuple(as_seconds(parse_codes(column.missing, dates, None), column.name).tolist())
    numbers = NumberReader(options.decimal, habits.decimal or ".")
    return tuple(
        as_numbers(parse_codes(column.missing, numbers, column.unit), column.name).tolist()
    )


def code_text(value: float, decimal: str | None) -> str:
    """Write a number as the missing code that stands for it, in a file with this decimal mark."""
    return repr(value).removesuffix(".0").replace(".", decimal or ".")
