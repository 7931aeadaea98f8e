"""The Performance page is put together here from its parts."""

from typing import Any

from dash import Dash

from dashboard.services.judging import judged
from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import tabs
from dashboard.ui.components.messages import notice, rows_are_gone
from dashboard.ui.components.refitted import no_test_rows
from dashboard.ui.pages.performance import (
    classes,
    expectations,
    fairness,
    moved,
    numbers,
    ranges,
    rivals,
    slices,
    survival,
)
from ebm_engine.studies import TEST

_VIEWS = {
    "overall": "Overall",
    "slices": "Weak spots",
    "moved": "Why it moved",
    "fairness": "Fairness",
}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    if place.data is None:
        return [rows_are_gone(place)]
    scored = ScoredRows.of(workspace, place.model.id, place.query.get("at"))
    model = scored.model
    views = {
        view: name for view, name in _VIEWS.items() if view != "slices" or not model.is_survival
    }
    view, links = tabs(place, views)
    if view == "moved":  # which needs no test rows
        return [links, *moved.layout(scored, place)]
    if place.model.refit_of:
        return [links, no_test_rows(workspace, place)]
    if not scored.having(TEST).any():
        none = "No row could be held out for testing, so there is nothing to measure."
        return [links, notice(none, "doubt")]
    if view != "overall":
        return [links, *{"slices": slices, "fairness": fairness}[view].layout(scored, place)]
    if model.is_survival:
        return [links, *survival.layout(scored)]
    if not model.loss.fits_mean:  # its totals are not meant to match
        return [links, *ranges.cards(scored), *numbers.layout(scored, place)]
    test = judged(workspace, place.model.id)
    in_groups = [
        expectations.lift_card(test, place),
        expectations.columns_card(test, place),
        rivals.card(workspace, test, place),
    ]
    if model.classes is None:
        return [links, *in_groups, *ranges.cards(scored), *numbers.layout(scored, place)]
    return [links, *classes.layout(scored, place), *in_groups]


def register(app: Dash, workspace: Workspace) -> None:
    for part in (classes, numbers, expectations, ranges, survival, rivals, moved, fairness):
        part.register(app, workspace)
