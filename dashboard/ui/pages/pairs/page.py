"""The Pairs page is put together here from its parts."""

from dataclasses import replace
from typing import Any

from dash import Dash, html

from dashboard.services.place import Place
from dashboard.services.places import map_of
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.components.messages import empty_state
from dashboard.ui.pages.pairs import one_map, one_pair
from ebm_engine.evaluation import coordinates
from ebm_engine.model import Model

_PAIRS = "pairs"


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    maps = {
        f"map-{number}": (number, f"Map of {one.name}" if one.name else "Map")
        for number, one in enumerate(coordinates(model))
        if map_of(workspace, place.model.id, one, 0)
    }
    if not maps:
        return [_pairs(workspace, place, model)]
    if "view" not in place.query and {"term", "mode"} & place.query.keys():
        place = replace(place, query={**place.query, "view": _PAIRS})
    views = {view: label for view, (_, label) in maps.items()}
    view, links = tabs(place, views | {_PAIRS: "All pairs"})
    if view == _PAIRS:
        return [links, _pairs(workspace, place, model)]
    return [links, one_map.card(model, place, maps[view][0])]


def _pairs(workspace: Workspace, place: Place, model: Model) -> html.Section | html.Div:
    if any(term.is_pair for term in model.terms):
        return one_pair.card(workspace, place)
    why = (
        f"{_why_no_pairs(model)} So each feature acts alone, and its shape tells all that it does."
        + " To try a pair that you expect, list it among the settings on Train." * bool(place.data)
    )
    return empty_state("This model has no pairs", why, ("See the features", place.link("features")))


def _why_no_pairs(model: Model) -> str:
    asked = model.settings.get("interactions")
    if not asked:
        return "Pairs were turned off when it was trained."
    if len(model.features) < 2:
        return "A pair needs two features."
    if model.revisions:
        return "None was worth keeping, or an edit removed them."
    return "No pair improved its predictions enough to be worth reading."


def register(app: Dash, workspace: Workspace) -> None:
    one_pair.register(app, workspace)
    one_map.register(app, workspace)
