"""The Use page is put together here from its parts."""

from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.pages.use import handing_over, http, importing, retraining, scoring, validation

_VIEWS = {
    "score": "Score a file",
    "export": "Hand over",
    "validate": "Validation",
    "retrain": "Retrain",
    "http": "Score over HTTP",
    "import": "Import a model",
}
_PARTS: dict[str, Any] = {
    "score": scoring,
    "export": handing_over,
    "validate": validation,
    "retrain": retraining,
    "http": http,
    "import": importing,
}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    view, links = tabs(place, _VIEWS if place.model else {"import": _VIEWS["import"]})
    return [links, *_PARTS[view].layout(workspace, place)]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (scoring, handing_over, validation, retraining):
        part.register(app, workspace)
