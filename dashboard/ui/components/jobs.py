"""Starting a run, and saying how it ended."""

from dash import ALL, Dash, Input, State, ctx, html, set_props

from dashboard.services.place import with_query
from dashboard.storage import Workspace
from dashboard.storage.records import (
    RunRecord,
)
from dashboard.storage.status import RunState, Status
from dashboard.ui.components.messages import go, notice

_ENDINGS = {
    RunState.CANCELLED: "This run was cancelled, and nothing was kept.",
    RunState.DIED: "This run died before it finished. {why} Nothing stored was lost.",
    RunState.FAILED: "This run failed. {why}",
}


def launch(run_id: str, address: str, *, replace: bool = False, keep_page: bool = False) -> None:
    """From a callback, start the run and open this URL."""
    set_props("launch", {"data": run_id})
    go(address, replace=replace, keep_page=keep_page)


def ending(run: RunRecord, status: Status) -> html.Div:
    """Say why a run did not finish, and offer to run it again if that could help."""
    said = _ENDINGS[status.state].format(why=status.message)
    again = html.Button("Run it again", id={"again": run.id}, className="run-again")
    kind = "plain" if status.state == RunState.CANCELLED else "error"
    return notice(
        [html.Span(said), again if status.is_worth_repeating else None],
        f"{kind} split",
        id="run-ending",
    )


def waiting_text(place: int | None) -> str:
    return f"Waiting, number {place} in the queue" if place else "Starting"


def run_label(run: RunRecord) -> str:
    return f"{run.activity} {run.subject}"


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input({"again": ALL}, "n_clicks"), State("route", "data"), prevent_initial_call=True
    )
    def run_again(clicks: list[int | None], route: dict[str, str]) -> None:
        if any(clicks):
            run_id = workspace.runs.add_again(ctx.triggered_id["again"])
            launch(run_id, with_query(route["url"], run=run_id), replace=True)
