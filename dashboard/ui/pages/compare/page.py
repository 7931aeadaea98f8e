"""The Compare page is put together here from its parts."""

from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind
from dashboard.ui.components.controls import tabs
from dashboard.ui.components.messages import notice, rows_are_gone
from dashboard.ui.components.refitted import no_test_rows
from dashboard.ui.pages.compare import learners, models, simplifying, tuning, watching

_VIEWS = {
    RunKind.COMPARE: "Black boxes",
    "models": "Two models",
    RunKind.TUNE: "Tune",
    RunKind.SIMPLIFY: "Simplify",
}
_STUDIES: dict[str, Any] = {
    RunKind.COMPARE: learners,
    RunKind.TUNE: tuning,
    RunKind.SIMPLIFY: simplifying,
}
_WITHOUT_EDITS = "Every EBM here is trained anew from this model's settings, without its edits."


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    view, links = tabs(place, _VIEWS)
    if view not in _STUDIES:
        return [links, *models.layout(workspace, place)]
    if place.data is None:
        return [links, rows_are_gone(place)]
    if place.model.refit_of:
        return [links, no_test_rows(workspace, place)]
    is_edited = bool(workspace.models.model(place.model.id).revisions)
    panel = watching.study_panel(workspace, place, RunKind(view), _STUDIES[view])
    return [links, *[notice(_WITHOUT_EDITS, "doubt")] * is_edited, panel]


def register(app: Dash, workspace: Workspace) -> None:
    watching.register(app, workspace, _STUDIES)
    for part in (models, *_STUDIES.values()):
        part.register(app, workspace)
