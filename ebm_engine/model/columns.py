"""Users' tables and columns, in whatever type they come, as numbers or as named levels."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError
from ebm_engine.text import level_name, listing

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def as_frame(table: Any) -> tuple[pd.DataFrame, bool]:
    """Return the table as a DataFrame, and whether its columns came with names."""
    if isinstance(table, pd.DataFrame):
        return table, True
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        return table.to_pandas(), True
    if sparse.issparse(table):
        raise TypeError("Sparse data is not supported; pass X.toarray().")
    # A list may mix numbers and text, which NumPy would turn into text.
    array = np.array(table, dtype=object) if isinstance(table, list | tuple) else np.asarray(table)
    if array.ndim != 2:
        raise DataError(
            f"X must be a table of rows and columns, but it has {array.ndim} dimension(s). "
            "Reshape your data: [row] for one row, or X.reshape(-1, 1) for one feature."
        )
    return pd.DataFrame(array, copy=False), False


def as_levels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each row's index into the level names, or -1 where it is missing or blank.

    Levels come in order of first appearance, so renaming them changes nothing.
    """
    codes, values = pd.factorize(column)
    if types.is_string_dtype(values.dtype) and not types.is_object_dtype(values.dtype):
        names = values.tolist()
    else:
        names = [level_name(value) for value in values]
    positions: dict[str, int] = {}
    merged = [positions.setdefault(name, len(positions)) if name.strip() else -1 for name in names]
    return np.array([*merged, -1], dtype=np.int32)[codes], list(positions)


def as_numbers(column: pd.Series, name: str) -> Floats:
    """Return the column as float64, with NaN where it is missing or blank."""
    if types.is_complex_dtype(column):
        raise DataError(f"Complex data not supported, in column {name!r}.")
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if types.is_numeric_dtype(column) or types.infer_dtype(column) in {*_NUMBER_KINDS, "boolean"}:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    codes, names = as_levels(column)
    numbers = np.empty(len(names) + 1)
    numbers[-1] = np.nan
    for position, text in enumerate(names):
        try:
            numbers[position] = float(text)
        except ValueError:
            raise DataError(f"Column {name!r} must hold numbers, but has {text!r}.") from None
    return numbers[codes]


def as_seconds(column: pd.Series, name: str) -> Floats:
    """Convert dates to seconds since 1970. Those without a time zone count as UTC."""
    moments = pd.to_datetime(column, utc=True, errors="coerce", format="ISO8601")
    unread = column[moments.isna() & column.notna()]
    if len(unread):
        raise DataError(
            f"Column {name!r} must hold dates such as 2024-01-31, but has "
            f"{listing(unread.unique().tolist())}."
        )
    return np.asarray((moments - _EPOCH).dt.total_seconds(), dtype=np.float64)


def infer_kind(column: pd.Series) -> str:
    """Return the kind of feature that a column makes when the user does not say."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordinal" if column.dtype.ordered else "nominal"
    content = types.infer_dtype(column)
    if content in {"datetime64", "datetime", "date"}:
        return "date"
    if content == "boolean":
        return "nominal"
    if content in {*_NUMBER_KINDS, "timedelta64", "complex"}:
        return "continuous"
    # One blank cell is enough for pandas to hand over a column of numbers as text.
    if _are_numbers(column.iloc[:1].dropna()) and _are_numbers(column.dropna().unique()):
        return "continuous"
    return "nominal"


def _are_numbers(values: Any) -> bool:
    for value in values:
        text = str(value).strip()
        if len(text) > 1 and text[0] == "0" and text[1].isdigit():  # a code such as 007
            return False
        try:
            float(text or 0)
        except ValueError:
            return False
    return True
