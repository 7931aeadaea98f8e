"""A grid that fetches its rows a block at a time."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import Dash, Input, Output
from dash_ag_grid import AgGrid
from pandas.api import types

from dashboard.ui.components.grid_rows import arrange, block, field_name, shown
from ebm_engine.arrays import Ints

GRID_OPTIONS: dict[str, Any] = {
    "rowHeight": 30,
    "headerHeight": 36,
    "animateRows": False,
    "tooltipShowDelay": 400,
    # Tab leaves the grid and arrows move in it, or else Tab would visit every cell of every row.
    "tabToNextCell": {"function": "false"},
    "tabToNextHeader": {"function": "false"},
}
# Otherwise a first cell that looks like a date blanks the text below it.
PLAIN_CELLS = {"cellDataType": False}
_CELLS_PER_BLOCK = 20_000


def _column(position: int, name: str, column: pd.Series) -> dict[str, Any]:
    is_date, is_number = types.is_datetime64_any_dtype(column), types.is_numeric_dtype(column)
    longest = max((len(shown(value).encode()) for value in column.head(50).tolist()), default=0)
    return {
        "field": field_name(position),
        "headerName": name,
        "headerTooltip": name,
        "filter": f"ag{'Date' if is_date else 'Number' if is_number else 'Text'}ColumnFilter",
        "width": min(max(58 + 8 * len(name.encode("utf-8")[:26]), 34 + 8 * longest), 280),
        "cellClass": "number" if is_number else None,
    }


def row_grid(name: str, frame: pd.DataFrame, height: int, pinned: int = 0, **more: Any) -> AgGrid:
    columns = [
        _column(position, str(label), column)
        for position, (label, column) in enumerate(frame.items())
    ]
    for column in columns[:pinned]:
        column["pinned"] = "left"
    fetching = {
        "cacheBlockSize": max(20, min(100, _CELLS_PER_BLOCK // len(columns))),
        "maxBlocksInCache": 20,
        "maxConcurrentDatasourceRequests": 1,  # Dash drops a request that another overtakes
        "blockLoadDebounceMillis": 30,
    }
    return AgGrid(
        id=name,
        columnDefs=columns,
        defaultColDef=PLAIN_CELLS,
        rowModelType="infinite",
        getRowId="params.data.row",
        dashGridOptions=GRID_OPTIONS | fetching,
        style={"height": f"{height}px"},
        **more,
    )


def mark_chosen(app: Dash, store: str, call: str) -> None:
    """Run `call` in the browser on the store's value. An output makes it run at the start too."""
    app.clientside_callback(
        f"(chosen) => {{ window.workbench.{call}; return false; }}",
        Output(store, "clear_data"),
        Input(store, "data"),
    )


def keep_arrangement(app: Dash, grid: str, store: str | None = None) -> None:
    """Keep the grid's filters and sorting for the visit, and tell the store of each new filter."""
    call = f"window.workbench.keepArrangement({grid!r}, request, {json.dumps(store)})"
    app.clientside_callback(
        f"(request) => {{ {call}; }}", Input(grid, "getRowsRequest"), prevent_initial_call=True
    )


def arranged(frame: pd.DataFrame, rows: Ints, request: Mapping[str, Any] | None) -> Ints:
    request = request or {}
    return arrange(frame, rows, request.get("filterModel"), request.get("sortModel"))


def answer(frame: pd.DataFrame, order: Ints, request: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "rowData": block(frame, order[request["startRow"] : request["endRow"]]),
        "rowCount": len(order),
    }
