"""The typed values of JSON rows, checked and made into a model's columns."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from ebm_engine.data import code_values, matching_column, model_columns
from ebm_engine.errors import DataError
from ebm_engine.model import Column, Model
from ebm_engine.text import level_key, level_name, near_match

_DTYPES = {"number": "float64", "date": "datetime64[us]", "category": "str"}
_WANTED = {
    "number": "a finite number or null",
    "date": 'an ISO date such as "2024-01-31", or null',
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
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise RecordError(row, None, f"must be an object of fields, not {_shown(record)}")
        for column in needed:
            name = column.name
            found = name if name in record else matching_column(name, record)
            if found is None:
                hint = near_match(name, record.keys() - values.keys())
                raise RecordError(row, name, f"is absent{hint}. Give null for a missing value")
            value = _checked(row, column, record[found])
            if column is exposure and (value in no_exposure or value < 0):
                complaint = f"is the exposure, and must be 0 or more, not {_shown(record[found])}"
                raise RecordError(row, name, complaint)
            values[name].append(value)
    columns: dict[str, pd.Series] = {}
    for column in needed:
        cells = pd.Series(values[column.name], dtype=_DTYPES[column.kind])
        columns |= model_columns(model, column, cells)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(records)))


def _checked(row: int, column: Column, given: Any) -> Any:
    is_text = isinstance(given, str) and bool(column.missing)
    if given is None or (is_text and level_key(given) in map(level_key, column.missing)):
        return None
    try:
        return {"number": _number, "date": _date, "category": _level}[column.kind](given)
    except (TypeError, ValueError, OverflowError):
        complaint = f"must be {_WANTED[column.kind]}, not {_shown(given)}"
        raise RecordError(row, column.name, complaint) from None


def _number(given: Any) -> float:
    if isinstance(given, bool) or not math.isfinite(given):
        raise ValueError
    return float(given)


def _date(given: Any) -> datetime:
    moment = datetime.fromisoformat(given)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _level(given: Any) -> str:
    if isinstance(given, str):
        return given.strip().encode().decode()  # JSON can hold half a character, and text cannot
    if not math.isfinite(given):
        raise ValueError
    return level_name(given)


def _shown(given: Any) -> str:
    if isinstance(given, list | Mapping):
        return "a list" if isinstance(given, list) else "an object"
    text = json.dumps(given, ensure_ascii=False, default=str)
    return text if len(text) <= 40 else f"{text[:40]}…"
