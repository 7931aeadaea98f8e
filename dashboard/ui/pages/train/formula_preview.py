"""What a formula would give, shown while it is typed."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html
from pandas.api.types import is_numeric_dtype

from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from ebm_engine import EBMError
from ebm_engine.data import checked_formulas, formula_doubts, formula_schema, formula_values
from ebm_engine.model import FormulaError, Schema, percent
from ebm_engine.text import cell_text, count, number_text

_MOST_ROWS, _ROWS_SHOWN, _COLUMNS_SHOWN, _CONTEXT = 100_000, 4, 3, 60


def checked(table: StoredTable, name: str, text: str, target: str | None) -> Schema:
    """Give a schema of this one formula, or raise what is wrong with it."""
    formulas = checked_formulas({name: text}, table.frame.columns)
    return formula_schema(table.frame, formulas, table.reading.for_model(), target)


def _fault_notice(error: EBMError, text: str) -> html.Div:
    if not isinstance(error, FormulaError):
        return notice(str(error))
    start, end = error.span
    before = "…" * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start]
    after = text[end : end + _CONTEXT] + "…" * (len(text) > end + _CONTEXT)
    marked = html.Code([before, html.Mark(text[start:end]), after], className="formula")
    return notice([marked, html.Div(f"At character {start + 1:,}: {error.complaint}")], "doubt")


def preview(table: StoredTable, name: str, text: str, target: str | None) -> Any:
    try:
        schema = checked(table, name, text, target)
        frame = table.frame.iloc[:: 1 + (len(table.frame) - 1) // _MOST_ROWS]
        values = formula_values(schema, name, frame)
    except EBMError as error:
        return _fault_notice(error, text)
    columns = list(schema.formulas[name].columns[:_COLUMNS_SHOWN])
    lines = [
        [
            f"{frame.index[at] + 1:,}",
            *(cell_text(frame[one].iloc[at]) for one in columns),
            html.Strong(_result(values.iloc[at])),
        ]
        for at in _rows_to_show(values)
    ]
    return [
        html.P(_summary(values, len(table.frame)), id="formula-summary"),
        *(notice(doubt, "doubt") for doubt in formula_doubts(schema, frame)),
        small_table("formula-rows", ["Row", *columns, "Result"], lines),
    ]


def _result(value: float | str) -> str:
    return cell_text(value) if isinstance(value, str) or np.isnan(value) else number_text(value, 4)


def _rows_to_show(values: pd.Series) -> list[int]:
    """Choose the first rows, the two extremes of numbers, and a row without a result."""
    telling = np.flatnonzero(values.isna())[:1].tolist()
    if values.count() and is_numeric_dtype(values):
        telling += [int(values.argmin()), int(values.argmax())]
    return sorted({*range(min(_ROWS_SHOWN - 1, len(values))), *telling})


def _summary(values: pd.Series, rows: int) -> str:
    said = [f"In a sample of {count(len(values), 'row')}:"] * (len(values) < rows)
    if not is_numeric_dtype(values):
        sizes = values.value_counts()
        lone = f", with {(sizes == 1).sum():,} in only one row" * bool((sizes == 1).any())
        said.append(f"It has {count(len(sizes), 'combination')}{lone}.")
        said += ["Most rows have one to themselves, so it can learn little."] * bool(
            (sizes == 1).sum() > len(values) / 2
        )
    elif values.count():
        low, middle, high = (_result(one) for one in values.quantile([0, 0.5, 1]))
        said.append(f"It runs from {low} to {high}, with a median of {middle}.")
    if missing := len(values) - int(values.count()):
        said.append(f"It is missing in {count(missing, 'row')} ({percent(missing / len(values))}).")
    return " ".join(said if missing else [*said, "It is never missing."])
