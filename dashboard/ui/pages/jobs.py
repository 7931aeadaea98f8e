"""Jobs: what is running, and what is waiting."""

import time
from collections import Counter
from contextlib import suppress
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.services.place import Place, run_address
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.queue import Lane
from dashboard.storage.status import RunState, Signal
from dashboard.ui.components.jobs import run_label, waiting_text
from dashboard.ui.components.table import small_table


def _listing(workspace: Workspace) -> tuple[Any, list[list[str]]]:
    """Give the table and its words, so that it is drawn again only when those change."""
    lines, shown, places = [], [], Counter[Lane]()
    for ticket in workspace.runs.queue.tickets():
        places[ticket.lane] += ticket.status.state == RunState.WAITING
        state = (
            waiting_text(places[ticket.lane])
            if ticket.status.state == RunState.WAITING
            else "Running"
        )
        minutes = (
            f"{waited:.0f} min ago"
            if (waited := (time.time() - ticket.since) // 60)
            else "Just now"
        )
        name: Any = html.Span("A colleague's job", className="muted")
        cancel = None
        with suppress(WorkspaceError):
            run = workspace.runs.get(ticket.run_id)
            name = html.A(run_label(run), href=run_address(run))
            cancel = html.Button("Cancel", id={"cancel-job": run.id}, className="danger")
        lines.append([name, state, minutes, cancel])
        shown.append([str(bool(cancel)), state, minutes])
    if not lines:
        return html.P("Nothing is running or waiting.", className="muted"), shown
    return small_table(
        "jobs-table", ["Job", "State", "Asked for", html.Span("Action", className="unseen")], lines
    ), shown


def layout(workspace: Workspace, place: Place) -> list[Any]:
    table, shown = _listing(workspace)
    past = html.P(
        [
            "Runs that have ended are in the ",
            html.A("workspace", href=place.link("workspace")),
            ".",
        ],
        className="muted",
    )
    polling = [dcc.Store(id="jobs-shown", data=shown), dcc.Interval(id="jobs-poll", interval=1000)]
    return [html.Section([html.Div(table, id="jobs"), past, *polling], className="card")]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("jobs", "children"),
        Output("jobs-shown", "data"),
        Input("jobs-poll", "n_intervals"),
        State("jobs-shown", "data"),
        running=[(Output("jobs-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def poll(_: int, shown: list[list[str]]) -> Any:
        now = _listing(workspace)
        return (no_update, no_update) if now[1] == shown else now

    @app.callback(Input({"cancel-job": ALL}, "n_clicks"), prevent_initial_call=True)
    def cancel(clicks: list[int | None]) -> None:
        if any(clicks):
            workspace.runs.signal(ctx.triggered_id["cancel-job"], Signal.CANCEL)
