"""The Summary page is put together here from its parts."""

from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components import findings
from dashboard.ui.components.controls import tabs
from dashboard.ui.pages.summary import drivers, formulas, gallery, groups, names, overview

_VIEWS = {"overview": "Overview", "gallery": "Gallery", "names": "Names and groups"}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    view, links = tabs(place, _VIEWS)
    if view == "gallery":
        return [links, gallery.card(workspace, place)]
    if view == "names":
        return [links, names.card(workspace, place), groups.card(workspace, place)]
    return [
        links,
        *overview.cards(workspace, place),
        findings.panel(workspace, place),
        *formulas.cards(workspace, place),
        drivers.card(workspace, place),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (overview, findings, formulas, drivers, gallery, names, groups):
        part.register(app, workspace)
