"""Keeping a data set's values when it is read again by a reader that knows more notations."""

from dataclasses import replace

import pandas as pd
from pandas.api import types

from ebm_engine.data import ColumnProfile, Reading, Table, reading_of
from ebm_engine.model import ColumnRule, Notation, ReadOptions, Style
from ebm_engine.text import listing

_AFRESH = "A new upload would be read otherwise. For that reading, set the {} to Auto."


def as_first_read(
    earlier: Reading, columns: list[ColumnProfile], frame: pd.DataFrame, fresh: Table
) -> tuple[ReadOptions, list[str]]:
    """Give the options that keep each column as it was, and the doubts that say so.

    `columns` and `frame` belong to the earlier reading. What the user has chosen since stands.
    """
    latest = reading_of(fresh)
    options, notations = latest.options, latest.notations or {}
    kept = {}
    for column in columns:
        rule = options.columns.get(name := column.name, ColumnRule())
        if name not in fresh.frame or rule.type not in (None, "number"):
            continue
        if rule.type != earlier.options.columns.get(name, ColumnRule()).type:
            continue
        old, new = frame[name], fresh.frame[name]
        has_style = notations.get(name, Notation()).style not in (None, Style.ONE_UNIT)
        if types.is_string_dtype(old) and not types.is_string_dtype(new):
            kept[name] = replace(rule, type=column.type)
        elif types.is_numeric_dtype(old) and (has_style or types.is_timedelta64_dtype(new)):
            kept[name] = replace(rule, type=Style.ONE_UNIT.value)
    doubts = [f"{listing(kept, 12)}: kept as first read. {_AFRESH.format('type')}"] * bool(kept)
    orders = {earlier.form.day_first, latest.form.day_first}
    if options.day_first is earlier.options.day_first is None and orders == {True, False}:
        options = replace(options, day_first=earlier.form.day_first)
        doubts.append(f"Dates were kept as first read. {_AFRESH.format('date order')}")
    return replace(options, columns={**options.columns, **kept}), doubts
