"""The Performance page is put together here from its parts."""

from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.components.messages import notice, rows_are_gone
from dashboard.ui.components.refitted import no_test_rows
from dashboard.ui.pages.performance import classes, fairness, numbers, slices
from ebm_engine.studies import TEST

_VIEWS = {"overall": "Overall", "slices": "Weak spots", "fairness": "Fairness"}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    if place.data is None:
        return [rows_are_gone(place)]
    if place.model.refit_of:
        return [no_test_rows(workspace, place)]
    scored = ScoredRows.of(workspace, place.model.id)
    if not scored.having(TEST).any():
        return [
            notice("No row could be held out for testing, so there is nothing to measure.", "doubt")
        ]
    view, links = tabs(place, _VIEWS)
    overall = numbers if scored.model.classes is None else classes
    return [
        links,
        *{"slices": slices, "fairness": fairness}.get(view, overall).layout(scored, place),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (classes, numbers, fairness):
        part.register(app, workspace)
