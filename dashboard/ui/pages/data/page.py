"""The Data page is put together here from its parts."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, html, no_update

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.grid import answer, arranged, keep_arrangement, row_grid
from dashboard.ui.components.keeping import kept
from dashboard.ui.pages.data import adding, changing, columns, doubts, leaving_out, reading, unread
from ebm_engine.text import count


def layout(workspace: Workspace, place: Place) -> list[Any]:
    if place.data is None:
        return [adding.panel(is_first=True)]
    progress = changing.progress(workspace, place.data.id)
    if place.data.reading is None:
        return [adding.panel(), kept(unread.panel(workspace, place.data), place.visit), progress]
    table = workspace.datasets.table(place.data.id)
    size = (
        f"{count(table.rows, 'row')} and {count(len(table.columns), 'column')}. "
        f"{place.data.description}"
    )
    title = html.Div(
        [html.H2(place.data.name, id="data-name"), html.P(size, id="data-size", className="muted")]
    )
    onward = html.A("Next: train a model", href=place.link("train"), className="button primary")
    overview = [
        html.Div([title, onward], className="split"),
        *doubts.panel(table, place),
        reading.set_aside(place.data.set_aside),
        kept(reading.panel(table, is_open=place.query.get("open") == "reading"), place.visit),
    ]
    rows = [
        html.H2("Rows"),
        row_grid("data-grid", table.frame, 380),
        leaving_out.panel(table, place.visit),
    ]
    return [
        adding.panel(),
        html.Section(overview, className="card"),
        columns.panel(table, place.query.get("column"), place.visit),
        html.Section(rows, className="card"),
        progress,
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("data-grid", "getRowsResponse"),
        Input("data-grid", "getRowsRequest"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def fetch(request: dict[str, Any] | None, ids: dict[str, str]) -> Any:
        if request is None:
            return no_update
        frame = workspace.datasets.table(ids["data"]).frame
        return answer(frame, arranged(frame, np.arange(len(frame)), request), request)

    keep_arrangement(app, "data-grid")
    for part in (adding, changing, reading, doubts, columns, leaving_out):
        part.register(app, workspace)
