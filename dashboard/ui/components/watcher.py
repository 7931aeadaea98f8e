"""A run's progress while it lasts, with Cancel. "watch-lines" counts its results so far."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.services.place import with_query
from dashboard.storage import Workspace
from dashboard.storage.runs import SIMPLIFY, TUNE
from dashboard.storage.shelf import Item
from dashboard.storage.status import CANCEL, STOP, WAITING, Status
from dashboard.ui.components.jobs import waiting_text
from dashboard.ui.components.messages import go
from dashboard.wording import STAGE_NAMES


def _readout(status: Status) -> str:
    done = len((status.result or {}).get("lines", ()))
    stage = STAGE_NAMES.get(status.stage or "", status.stage) or (
        f"{done} done" if done else "Starting"
    )
    if status.state == WAITING:
        return waiting_text(status.place)
    return f"{stage} · {status.seconds:.0f} s"


def watcher(run: Item, status: Status, address: str) -> html.Div:
    """When the run ends, the page opens `address`, with the model that it made, if any."""
    buttons = [
        html.Button(
            "Stop and keep", id="watch-stop", hidden=run.facts["kind"] not in (TUNE, SIMPLIFY)
        ),
        html.Button("Cancel", id="watch-cancel", className="danger"),
    ]
    parts = [
        html.P(_readout(status), id="watch-readout", className="busy", role="status"),
        html.Div(buttons, className="buttons"),
        dcc.Store(id="watched", data={"run": run.id, "address": address}),
        dcc.Store(id="watch-lines", data=0),
        dcc.Interval(id="watch-poll", interval=400),
    ]
    return html.Div(
        [html.Div(parts, className="split"), html.Div(id="watch-result", className="stack")],
        className="stack",
    )


def register(app: Dash, workspace: Workspace) -> None:
    watched = State("watched", "data")

    @app.callback(
        Output("watch-readout", "children"),
        Output("watch-lines", "data"),
        Input("watch-poll", "n_intervals"),
        watched,
        State("watch-lines", "data"),
        running=[(Output("watch-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def poll(_: int, wanted: dict[str, str], shown: int | None) -> Any:
        if shown is None:  # asking for the next page twice would abandon the first request
            return no_update, no_update
        status = workspace.runs.status(wanted["run"])
        if not status.is_active:
            go(with_query(wanted["address"], model=status.model), replace=True, only_here=True)
            return no_update, None
        lines = len((status.result or {}).get("lines", ()))
        return _readout(status), lines if lines != shown else no_update

    @app.callback(
        Input("watch-stop", "n_clicks"),
        Input("watch-cancel", "n_clicks"),
        watched,
        prevent_initial_call=True,
    )
    def interrupt(stops: int | None, cancels: int | None, wanted: dict[str, str]) -> None:
        if stops or cancels:
            workspace.runs.ask_to(
                wanted["run"], CANCEL if ctx.triggered_id == "watch-cancel" else STOP
            )
