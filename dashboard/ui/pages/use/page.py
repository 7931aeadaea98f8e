"""The Use page is put together here from its parts."""

from contextlib import suppress
from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.pages.use import (
    handing_over,
    http,
    importing,
    rating,
    retraining,
    scorecard,
    scoring,
    validation,
)
from ebm_engine import EBMError
from ebm_engine.export import has_rating_table

_VIEWS = {
    "score": "Score a file",
    "scorecard": "Scorecard",
    "rating": "Rating table",
    "export": "Hand over",
    "validate": "Validation",
    "retrain": "Retrain",
    "http": "Score over HTTP",
    "import": "Import a model",
}
_PARTS: dict[str, Any] = {
    "score": scoring,
    "scorecard": scorecard,
    "rating": rating,
    "export": handing_over,
    "validate": validation,
    "retrain": retraining,
    "http": http,
    "import": importing,
}


def _views(workspace: Workspace, place: Place) -> dict[str, str]:
    """Offer the tabs that fit the model. One that the address names stays, and says why not."""
    if not place.model:
        return {"import": _VIEWS["import"]}
    fits = {"scorecard": False, "rating": False}
    with suppress(EBMError):  # another model can still be imported
        model = workspace.models.model(place.model.id)
        fits = {"scorecard": model.is_binary, "rating": has_rating_table(model)}
    asked = place.query.get("view")
    return {view: name for view, name in _VIEWS.items() if fits.get(view, True) or view == asked}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    view, links = tabs(place, _views(workspace, place))
    return [links, *_PARTS[view].layout(workspace, place)]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (scoring, scorecard, rating, handing_over, validation, retraining):
        part.register(app, workspace)
