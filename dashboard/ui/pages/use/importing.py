"""Importing a model file."""

from typing import Any

from dash import html

from dashboard.services.place import Place, run_address, url
from dashboard.storage import Workspace
from dashboard.storage.records import ImportRun
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.jobs import ending
from dashboard.ui.components.watcher import watcher

_ABOUT = (
    "A file from Download, ebm train or save in Python. You can read, edit and export it, and "
    "score files with it, without its training data."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    zone = drop_zone("Drop a model file here, or choose one", "_upload/model", "JSON")
    card = html.Section([*zone, html.P(_ABOUT, className="muted")], className="card first")
    if "run" not in place.query:
        return [card]
    run = workspace.runs.get_as(place.query["run"], ImportRun)
    if (status := workspace.runs.status(run.id)).is_active:
        parts = [html.H2(run.name), watcher(run, status, run_address(run))]
    elif status.model:
        link = html.A(
            "Open it", href=url("summary", model=status.model), className="button primary"
        )
        parts = [html.Div([html.H2(f"{run.subject} was imported"), link], className="split")]
    else:
        parts = [html.H2(f"{run.subject} was not imported"), ending(run, status)]
    return [html.Section(parts, className="card", id="import-run"), card]
