"""Reading the original file again with other options. A job does that."""

from collections.abc import Callable
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from dashboard.jobs.waiting import BRIEFLY, run_and_wait
from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.storage.records import ReadRun
from dashboard.storage.status import RunState, Status
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.watcher import watcher
from dashboard.web.visit import current_launcher
from ebm_engine import EBMError
from ebm_engine.model import ReadOptions


def while_reading(button: str) -> list[tuple[Output, Any, Any]]:
    return [(Output(button, "disabled"), True, False)]


def progress(workspace: Workspace, dataset_id: str) -> html.Div:
    """This shows a reading that takes a while, or why it failed, and leaves the controls alone."""
    shown: Any = None
    if last := workspace.runs.last_reading(dataset_id):
        run, status = last
        if status.is_active:
            shown = _watching(run, status, url("data", data=dataset_id))
        elif status.state != RunState.DONE and workspace.datasets.get(dataset_id).reading:
            shown = _unchanged(status)
    return html.Div(shown, id="reading-progress")


def _watching(run: ReadRun, status: Status, address: str) -> html.Div:
    parts = [watcher(run, status, ""), dcc.Store(id="reading-address", data=address)]
    return html.Div(parts, className="card", key=run.id)


def _unchanged(status: Status) -> html.Div:
    return notice(f"{status.why_unfinished} Nothing was changed.")


def read_again(
    workspace: Workspace,
    ids: dict[str, str],
    change: Callable[[ReadOptions], ReadOptions],
    **query: object,
) -> html.Div | Any:
    """Redraw the page; or, if the options fail, return why and leave the data set as it was."""
    runs, dataset = workspace.runs, workspace.datasets.get(ids["data"])
    if (last := runs.last_reading(dataset.id)) and last[1].is_active:
        return notice("The file is still being read. Apply this when that has ended.", "plain")
    try:
        options = change(workspace.datasets.options(dataset.id))
    except EBMError as error:
        return notice(f"{error} Nothing was changed.")
    run, address = (
        runs.get_as(runs.add_reading(dataset, options), ReadRun),
        url("data", **ids, **query),
    )
    status = run_and_wait(current_launcher(), workspace, run.id, BRIEFLY)
    shown = _watching(run, status, address) if status.is_active else None
    set_props("reading-progress", {"children": shown})
    return None if status.is_active else _ended(workspace, dataset.id, status, address)


def _ended(workspace: Workspace, dataset_id: str, status: Status, address: str) -> html.Div | None:
    if status.state != RunState.DONE and workspace.datasets.get(dataset_id).reading:
        return _unchanged(status)
    go(address, replace=True)
    return None


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("reading-progress", "children"),
        Input("run-ended", "data"),
        State("reading-address", "data", allow_optional=True),
        prevent_initial_call=True,
    )
    def show_ending(run_id: str | None, address: str) -> Any:
        if run_id is None:
            return no_update
        run = workspace.runs.get_as(run_id, ReadRun)
        return _ended(workspace, run.data, workspace.runs.status(run_id), address)
