"""Conditions on rows, written as `age < 18`, `region = North` or `income is missing`."""

import operator
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags
from ebm_engine.data.reading.names import find_column
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import Notation, Style, as_clock, as_levels, as_positions, temporal_kind
from ebm_engine.text import DURATION, VALUE_EXAMPLES, level_key

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
TESTS = (*COMPARISONS, "contains", "is missing", "is not missing")
_TEST = re.compile(r"\s*(==?|!=|<=?|>=?)\s*|\s+(contains)\s+|\s+(is missing|is not missing)\s*$")


def parse_condition(condition: str, names: list[str]) -> tuple[str, str, str]:
    """Split a condition into its column, test and value.

    Names and values may themselves hold signs such as `<`.
    """
    splits = [
        (
            condition[: found.start()].strip(),
            found[found.lastindex or 0],
            condition[found.end() :].strip(),
        )
        for start in range(len(condition))
        if (found := _TEST.match(condition, start))
    ]
    if not splits:
        raise ParameterError(
            f"{condition!r} is not a condition. "
            f"Write a column, one of {', '.join(TESTS)}, and a value."
        )
    exact = (split for split in splits if split[0] in names)
    name, test, value = max(exact, key=lambda split: len(split[0]), default=splits[0])
    return find_column(name, names), "=" if test == "==" else test, value


def rows_meeting(
    frame: pd.DataFrame, condition: str, notations: Mapping[str, Notation] | None
) -> Flags:
    """Mark the rows that meet the condition, whose 4:30 means what it does in the column.

    A missing value meets no test but `is missing`.
    """
    name, test, value = parse_condition(condition, list(frame.columns))
    column = frame[name]
    present = column.notna().to_numpy()
    if test.startswith("is "):
        return ~present if test == "is missing" else present
    kind = temporal_kind(column)
    if test != "contains" and (kind or types.is_numeric_dtype(column)):
        written, style = pd.Series([value or "?"]), (notations or {}).get(name, Notation()).style
        try:
            if style == Style.MINUTES_SECONDS:
                (bound,) = as_clock(written, name, DURATION, minutes_first=True)
            else:
                (bound,) = as_positions(written, name, kind)
        except DataError:
            raise ParameterError(
                f"{name!r} must be compared with {VALUE_EXAMPLES[kind or 'number']}, not {value!r}."
            ) from None
        return np.asarray(COMPARISONS[test](as_positions(column, name, kind), bound) & present)
    codes, levels = as_levels(column)
    keys, key = [level_key(level) for level in levels], level_key(value)
    if test == "contains":
        meets = [key in level for level in keys]
    elif test in ("=", "!="):
        meets = [COMPARISONS[test](level, key) for level in keys]
    else:
        is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
        order = [level_key(str(level)) for level in column.cat.categories] if is_ordered else []
        if key not in order:
            raise ParameterError(
                f"{name!r} is text with no order around {value!r}. Use =, != or contains."
            )
        meets = [COMPARISONS[test](order.index(level), order.index(key)) for level in keys]
    return np.array([*meets, False])[codes]
