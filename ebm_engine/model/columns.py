"""Users' tables and columns, in whatever type they come, as numbers or as named levels."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from scipy import sparse

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError
from ebm_engine.model.spellings import widened
from ebm_engine.text import (
    CLOCK_KINDS,
    DAY,
    DURATION,
    TIME,
    VALUE_EXAMPLES,
    ClockTexts,
    level_name,
    listing,
)

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_KIND_OF_CONTENT = {
    **dict.fromkeys(("datetime64", "datetime", "date", "period"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), DURATION),
    "time": TIME,
}
_CODE = re.compile(r"0\d.*|\d{16,}|.*[^ -~].*|.*_.*")  # such as 007 and 1_10, which float() takes
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def as_frame(table: Any) -> tuple[pd.DataFrame, bool]:
    """Return the table as a DataFrame, and whether its columns came with names."""
    if isinstance(table, pd.DataFrame):
        return table, True
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        return table.to_pandas(), True
    if sparse.issparse(table):
        raise TypeError("Sparse data is not supported; pass X.toarray().")
    if isinstance(table, list | tuple) and all(getattr(row, "dtype", 0) == "f4" for row in table):
        table = np.ma.array(table)  # as objects, they would be cast to float64
    # A list may mix numbers and text, which NumPy would turn into text.
    array = np.array(table, dtype=object) if isinstance(table, list | tuple) else as_array(table)
    if array.ndim != 2:
        raise DataError(
            f"X must be a table of rows and columns, but it has {array.ndim} dimension(s). "
            "Reshape your data: [row] for one row, or X.reshape(-1, 1) for one feature."
        )
    return pd.DataFrame(array, copy=False), False


def lone_row(frame: pd.DataFrame) -> dict[Any, Any]:
    """Give the cells of a frame of one row, but none that a narrow float would have changed."""
    if len(frame) != 1:
        return {}
    cells = zip(frame.columns.tolist(), frame.dtypes.array, frame.to_numpy(object)[0], strict=True)
    return {name: one for name, dtype, one in cells if type(one) is not float or dtype == "float64"}


def as_array(values: Any) -> np.ndarray:
    """Return the values as an array, with those that are masked as missing."""
    if not np.ma.is_masked(values):
        return np.asarray(values)
    if values.dtype.kind in "mM":
        return np.asarray(values.filled(np.array("NaT", values.dtype)))
    numbers = values if values.dtype.kind == "f" else values.astype(object)
    return np.asarray(numbers.filled(np.nan))


def as_levels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each row's index into the level names, or -1 where it is missing or blank.

    Levels come in order of first appearance, so renaming them changes nothing.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):  # as below, without boxing each level
        codes, used = pd.factorize(column.array.codes)
        values = column.dtype.categories.take(used[used >= 0])
        codes = np.where(used < 0, -1, (used >= 0).cumsum() - 1)[codes]
    else:
        codes, values = pd.factorize(column)
    if types.is_string_dtype(values.dtype) and not types.is_object_dtype(values.dtype):
        names = values.tolist()
    elif types.is_float_dtype(_cell_dtype(values.dtype)):
        names = [level_name(value) for value in as_numbers(pd.Series(values), "").tolist()]
    else:
        names = [level_name(value) for value in values]
    positions: dict[str, int] = {}
    merged = [positions.setdefault(name, len(positions)) if name.strip() else -1 for name in names]
    return np.array([*merged, -1], dtype=np.int32)[codes], list(positions)


def _cell_dtype(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return dtype.categories.dtype
    return dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype


def as_numbers(column: pd.Series, name: str) -> Floats:
    """Return the column as float64, with NaN where it is missing or blank."""
    if types.is_complex_dtype(column):
        raise DataError(f"Complex data not supported, in column {name!r}.")
    dtype = _cell_dtype(column.dtype)
    if types.is_float_dtype(dtype):
        numbers = column.to_numpy(dtype=f"f{min(dtype.itemsize, 8)}", na_value=np.nan)
        return widened(numbers) if dtype.itemsize < 8 else numbers
    if types.is_object_dtype(dtype) and np.float32 in set(map(type, column.to_numpy())):
        column = column.map(lambda cell: float(str(cell)) if type(cell) is np.float32 else cell)
    if temporal_kind(column) in CLOCK_KINDS:
        return as_clock(column, name, DURATION)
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
    if types.infer_dtype(column) == "period":
        starts = column.map(lambda period: period.start_time, na_action="ignore")
        column = starts.astype("datetime64[us]")
    moments = pd.to_datetime(column, utc=True, errors="coerce", format="ISO8601")
    unread = column[moments.isna() & column.notna()]
    if len(unread):
        raise DataError(
            f"Column {name!r} must hold dates such as 2024-01-31, but has "
            f"{listing(unread.unique().tolist())}."
        )
    return np.asarray((moments - _EPOCH).dt.total_seconds(), dtype=np.float64)


def as_clock(column: pd.Series, name: str, kind: str, minutes_first: bool = False) -> Floats:
    """Convert times of day or durations to seconds. A number is taken as seconds already."""
    if types.is_numeric_dtype(column):
        return as_numbers(column, name)
    if isinstance(column.dtype, pd.ArrowDtype) and temporal_kind(column) in CLOCK_KINDS:
        cells = pa.array(column)
        ticks = cells.cast(pa.int32() if cells.type.bit_width == 32 else pa.int64())
        column = pd.Series(ticks.cast(pa.int64()).cast(pa.duration(cells.type.unit)).to_pandas())
    if types.is_timedelta64_dtype(column):
        return np.asarray(column.dt.total_seconds(), np.float64)
    codes, names = as_levels(column)
    texts = pd.Series(names, dtype="str")
    plain = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64)
    seconds = np.where(np.isnan(plain), ClockTexts(texts).seconds(minutes_first), plain)
    if len(unread := texts[np.isnan(seconds)]):
        raise DataError(
            f"Column {name!r} must hold {VALUE_EXAMPLES[kind]}, but has {listing(unread)}."
        )
    return np.append(seconds, np.nan)[codes]


def as_positions(column: pd.Series, name: str, kind: str | None) -> Floats:
    """Place values of this kind on a line: numbers as they are, and the others as seconds."""
    if kind in CLOCK_KINDS:
        return as_clock(column, name, kind)
    return (as_seconds if kind == "date" else as_numbers)(column, name)


def clock_column(seconds: Floats, kind: str) -> pd.Series:
    """Make a column of times of day or of durations. A value that is neither becomes missing."""
    fits = (seconds >= 0) & (seconds < DAY) if kind == TIME else np.abs(seconds) < 9e12
    ticks = pa.array(np.rint(np.where(fits, seconds, 0) * 1e6).astype(np.int64), mask=~fits)
    if kind == TIME:
        return pd.Series(pd.arrays.ArrowExtensionArray(ticks.cast(pa.time64("us"))))
    return pd.Series(ticks.cast(pa.duration("us")).to_pandas())


def temporal_kind(column: pd.Series) -> str | None:
    """Return "date", "time" or "duration" if the column's values are of such a type."""
    if isinstance(column.dtype, pd.ArrowDtype):
        kind = column.dtype.pyarrow_dtype
        if pa.types.is_time(kind) or pa.types.is_duration(kind):
            return TIME if pa.types.is_time(kind) else DURATION
        return "date" if pa.types.is_date(kind) or pa.types.is_timestamp(kind) else None
    return _KIND_OF_CONTENT.get(types.infer_dtype(column))


def infer_kind(column: pd.Series) -> str:
    """Return the kind of feature that a column makes when the user does not say."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordinal" if column.dtype.ordered else "nominal"
    if kind := temporal_kind(column):
        return kind
    content = types.infer_dtype(column)
    if content == "boolean":
        return "nominal"
    if content in {*_NUMBER_KINDS, "complex"}:
        return "continuous"
    # One blank cell is enough for pandas to hand over a column of numbers as text.
    if _are_numbers(column.iloc[:1].dropna()) and _are_numbers(column.dropna().unique()):
        return "continuous"
    return "nominal"


def _are_numbers(values: Any) -> bool:
    for value in values:
        text = str(value).strip()
        if _CODE.fullmatch(text):
            return False
        try:
            float(text or 0)
        except ValueError:
            return False
    return True
