"""Finding, filtering and sorting a frame's rows, for grids that fetch a block at a time.

Filters and sorts are in AG Grid's form, and name the column at position 3 as "c3".
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from datetime import time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags, Ints
from ebm_engine.model import temporal_kind
from ebm_engine.text import CLOCK_KINDS, cell_text, number_text

_COMPARISONS = {
    "equals": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}
_TEXT_TESTS: dict[str, Callable[[pd.Series, str], pd.Series]] = {
    "equals": lambda texts, wanted: texts == wanted,
    "notEqual": lambda texts, wanted: texts != wanted,
    "contains": lambda texts, wanted: texts.str.contains(wanted, regex=False),
    "notContains": lambda texts, wanted: ~texts.str.contains(wanted, regex=False),
    "startsWith": lambda texts, wanted: texts.str.startswith(wanted),
    "endsWith": lambda texts, wanted: texts.str.endswith(wanted),
}


def field_name(position: int) -> str:
    """A dot in a column's own name would break the grid."""
    return f"c{position}"


def _column(frame: pd.DataFrame, field: str) -> pd.Series:
    return frame.iloc[:, int(field[1:])]


def _text_test(column: pd.Series, test: str, wanted: str) -> Flags:
    if temporal_kind(column) in CLOCK_KINDS:
        codes, values = pd.factorize(column)
        texts = pd.Series([cell_text(value) for value in values], dtype="str")
        return np.append(_text_test(texts, test, wanted), False)[codes]
    if isinstance(column.dtype, pd.CategoricalDtype):
        by_level = _text_test(pd.Series(column.cat.categories), test, wanted)
        return np.append(by_level, False)[column.cat.codes]
    return np.asarray(
        _TEXT_TESTS[test](column.astype("str").str.lower(), wanted.lower()), dtype=bool
    )


def _meets(column: pd.Series, condition: Mapping[str, Any]) -> Flags:
    if "conditions" in condition:
        combine = np.logical_and if condition["operator"] == "AND" else np.logical_or
        return np.asarray(
            combine.reduce([_meets(column, part) for part in condition["conditions"]])
        )
    test = condition["type"]
    if test in ("blank", "notBlank"):
        return np.asarray(column.isna() if test == "blank" else column.notna())
    if condition["filterType"] == "text":
        return _text_test(column, test, condition["filter"])
    low: Any = condition.get("filter")
    high: Any = condition.get("filterTo")
    if condition["filterType"] == "date":
        column = column.dt.normalize()
        low, high = pd.Timestamp(condition["dateFrom"]), pd.Timestamp(condition.get("dateTo") or 0)
    return np.asarray(
        column.between(low, high) if test == "inRange" else _COMPARISONS[test](column, low)
    )


def find(frame: pd.DataFrame, wanted: str, *, whole: bool = False) -> Flags:
    """Mark the rows with this number or date as a cell, or this text in a cell or as a `whole`."""
    found = np.zeros(len(frame), bool)
    number = pd.to_numeric(wanted.replace(",", ""), errors="coerce")
    day = pd.to_datetime(wanted, format="%Y-%m-%d", errors="coerce")
    for _, column in frame.items():
        if types.is_datetime64_any_dtype(column):
            found |= not pd.isna(day) and np.asarray(column.dt.normalize() == day)
        elif types.is_numeric_dtype(column):
            found |= np.asarray(column == number)
        else:
            found |= _text_test(column, "equals" if whole else "contains", wanted)
    return found


def arrange(
    frame: pd.DataFrame,
    rows: Ints,
    filters: Mapping[str, Any] | None,
    sorts: Sequence[Mapping[str, str]] | None,
) -> Ints:
    """Those of `rows` that pass the filters, sorted, with missing values last."""
    for field, condition in (filters or {}).items():
        rows = rows[_meets(_column(frame, field), condition)[rows]]
    for sort in reversed(sorts or ()):
        values = _column(frame, sort["colId"]).take(rows).reset_index(drop=True)
        rows = rows[values.sort_values(ascending=sort["sort"] == "asc", kind="stable").index]
    return rows


def block(frame: pd.DataFrame, rows: Ints) -> list[dict[str, str]]:
    """The rows as text, with each one's position under "row"."""
    columns = {"row": [str(row) for row in rows.tolist()]}
    for position, (_, column) in enumerate(frame.take(rows).items()):
        columns[field_name(position)] = [shown(value) for value in column.tolist()]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def shown(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else number_text(value, 12)
    if isinstance(value, pd.Timestamp | time | timedelta):
        return cell_text(value)
    return "" if pd.isna(value) else str(value)
