"""The Use page is put together here from its parts."""

from typing import Any

from dash import Dash, html

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.pages.use import handing_over, http, scoring

_VIEWS = {
    "score": "Score a file",
    "export": "Hand over",
    "http": "Score over HTTP",
    "import": "Import a model",
}
_PARTS: dict[str, Any] = {"score": scoring, "export": handing_over, "http": http}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    view, links = tabs(place, _VIEWS if place.model else {"import": _VIEWS["import"]})
    if view in _PARTS:
        return [links, *_PARTS[view].layout(workspace, place)]
    about = (
        "A file from Download, ebm train or save in Python. You can read, edit and export it, and "
        "score files with it, without its training data."
    )
    zone = drop_zone("Drop a model file here, or choose one", "_upload/model", "JSON")
    return [links, html.Section([*zone, html.P(about, className="muted")], className="card first")]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (scoring, handing_over):
        part.register(app, workspace)
