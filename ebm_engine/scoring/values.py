"""The typed values of JSON rows, checked and made into a model's columns."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from ebm_engine.data import code_values, formula_columns, matching_column, model_columns
from ebm_engine.errors import DataError
from ebm_engine.model import Column, Model, Style, clock_column
from ebm_engine.text import CLOCK_KINDS, DAY, ClockTexts, level_key, level_name, near_match

_DTYPES = {
    "number": "float64",
    "date": "datetime64[us]",
    "time": "float64",
    "duration": "float64",
    "category": "str",
}
_WANTED = {
    "number": "a finite number or null",
    "date": 'an ISO date such as "2024-01-31", or null',
    "time": 'a time such as "14:30", seconds since midnight, or null',
    "duration": 'a duration such as "1h 30m" or "1:30:00", seconds, or null',
    "category": "text, a finite number, true, false or null",
}


class RecordError(DataError):
    """A RecordError says that a row cannot be scored. `row` counts from 0."""

    def __init__(self, row: int, field: str | None, complaint: str) -> None:
        super().__init__(f"rows[{row}]{'' if field is None else f': {field!r}'} {complaint}.")
        self.row, self.field = row, field


def frame_of_records(model: Model, records: Sequence[Any]) -> pd.DataFrame:
    """Make the model's columns, and ignore other fields. The first fault, by row, is raised."""
    needed, exposure = model.needed_columns, model.schema.exposure
    values: dict[str, list[Any]] = {column.name: [] for column in needed}
    no_exposure = (None, *(code_values(model.schema, exposure) if exposure else ()))
    seconds = _seconds_of_texts(model, records)
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise RecordError(row, None, f"must be an object of fields, not {_shown(record)}")
        for column in needed:
            name = column.name
            found = name if name in record else matching_column(name, record)
            if found is None:
                hint = near_match(name, record.keys() - values.keys())
                raise RecordError(row, name, f"is absent{hint}. Give null for a missing value")
            value = _checked(row, column, seconds.get((name, str(record[found])), record[found]))
            if column == exposure and (value in no_exposure or value < 0):
                complaint = f"is the exposure, and must be 0 or more, not {_shown(record[found])}"
                raise RecordError(row, name, complaint)
            values[name].append(value)
    columns: dict[str, pd.Series] = {}
    for column in needed:
        cells = pd.Series(values[column.name], dtype=_DTYPES[column.kind])
        if column.kind in CLOCK_KINDS:
            cells = clock_column(cells.to_numpy(), column.kind)
        columns |= model_columns(model, column, cells)
    return pd.DataFrame(
        columns | formula_columns(model, columns), index=pd.RangeIndex(len(records))
    )


def _seconds_of_texts(model: Model, records: Sequence[Any]) -> dict[tuple[str, str], float]:
    """Read the texts of times and durations all at once, which is far quicker than one by one."""
    found: dict[tuple[str, str], float] = {}
    for column in (one for one in model.needed_columns if one.kind in CLOCK_KINDS):
        rows = (record for record in records if isinstance(record, Mapping))
        given = (row.get(matching_column(column.name, row)) for row in rows)
        texts = [text for text in given if isinstance(text, str) and text.isprintable()]
        minutes_first = model.schema.notation(column).style == Style.MINUTES_SECONDS
        seconds = ClockTexts(pd.Series(texts, dtype="str")).seconds(minutes_first).tolist()
        pairs = zip(texts, seconds, strict=True)
        found |= {(column.name, text): value for text, value in pairs if not math.isnan(value)}
    return found


def _checked(row: int, column: Column, given: Any) -> Any:
    is_text = isinstance(given, str) and bool(column.missing)
    if given is None or (is_text and level_key(given) in map(level_key, column.missing)):
        return None
    try:
        return {"date": _date, "time": _time, "category": _level}.get(column.kind, _number)(given)
    except (TypeError, ValueError, OverflowError):
        complaint = f"must be {_WANTED[column.kind]}, not {_shown(given)}"
        raise RecordError(row, column.name, complaint) from None


def _number(given: Any) -> float:
    if isinstance(given, bool) or not math.isfinite(given):
        raise ValueError
    return float(given)


def _time(given: Any) -> float:
    if not 0 <= _number(given) < DAY:
        raise ValueError
    return float(given)


def _date(given: Any) -> datetime:
    moment = datetime.fromisoformat(given)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _level(given: Any) -> str:
    if isinstance(given, str):
        return given.encode().decode()  # JSON can hold half a character, and text cannot
    if not math.isfinite(given):
        raise ValueError
    return level_name(given)


def _shown(given: Any) -> str:
    if isinstance(given, list | Mapping):
        return "a list" if isinstance(given, list) else "an object"
    text = json.dumps(given, ensure_ascii=False, default=str)
    return text if len(text) <= 40 else f"{text[:40]}…"
