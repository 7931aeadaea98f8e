"""The typed values of JSON rows, checked and made into a model's columns."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import pyarrow as pa

from ebm_engine.data import DateReader, Habits, NumberReader, matching_column
from ebm_engine.errors import DataError
from ebm_engine.model import Model
from ebm_engine.scoring.sources import Source, Training, role
from ebm_engine.text import level_key, level_name, near_match

_DTYPES = {"number": "float64", "date": "datetime64[us]", "category": "str"}
_WANTED = {
    "number": "a finite number or null",
    "date": 'an ISO date such as "2024-01-31", or null',
    "category": "text, a finite number, true, false or null",
}


class RecordError(DataError):
    """A row that cannot be scored. `row` counts from 0."""

    def __init__(self, row: int, field: str | None, complaint: str) -> None:
        super().__init__(f"rows[{row}]{'' if field is None else f': {field!r}'} {complaint}.")
        self.row, self.field = row, field


def frame_of_records(model: Model, records: Sequence[Any]) -> pd.DataFrame:
    """With the recipe applied. The first fault, by row, is raised. Other fields are ignored."""
    training, exposure = Training(model), role(model, "exposure")
    sources = training.needed()
    values: dict[str, list[Any]] = {source.name: [] for source in sources}
    codes = {source.name: _missing_codes(source, training.habits) for source in sources}
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise RecordError(row, None, f"must be an object of fields, not {_shown(record)}")
        for source in sources:
            name = source.name
            found = name if name in record else matching_column(name, record)
            if found is None:
                hint = near_match(name, record.keys() - values.keys())
                raise RecordError(row, name, f"is absent{hint}. Give null for a missing value")
            value = _checked(row, source, record[found], codes[name])
            if name == exposure and (value is None or value < 0):
                complaint = f"is the exposure, and must be 0 or more, not {_shown(record[found])}"
                raise RecordError(row, name, complaint)
            values[name].append(value)
    columns: dict[str, pd.Series] = {}
    for source in sources:
        columns |= source.columns(pd.Series(values[source.name], dtype=_DTYPES[str(source.type)]))
    return pd.DataFrame(columns, index=pd.RangeIndex(len(records)))


def _missing_codes(source: Source, habits: Habits) -> set[Any]:
    """The declared missing values as text, and as the numbers or dates that they spell."""
    codes: set[Any] = set(map(level_key, source.missing))
    if not codes or source.type == "category":
        return codes
    texts = pa.chunked_array([source.missing])
    if source.type == "date":
        parsed = DateReader(None, bool(habits.day_first), True).read(texts, forced=True)
    else:
        reader = NumberReader(None, habits.decimal or ".")
        parsed = reader.read(texts, forced=True, unit=source.unit)
    assert parsed is not None
    return codes.union(parsed.values.tolist())


def _checked(row: int, source: Source, given: Any, missing_codes: set[Any]) -> Any:
    if given is None or (isinstance(given, str) and level_key(given) in missing_codes):
        return None
    try:
        value = {"number": _number, "date": _date, "category": _level}[str(source.type)](given)
    except (TypeError, ValueError, OverflowError):
        complaint = f"must be {_WANTED[str(source.type)]}, not {_shown(given)}"
        raise RecordError(row, source.name, complaint) from None
    return None if value in missing_codes else value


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
