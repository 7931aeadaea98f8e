"""A run on the Compare page: its progress while it lasts, and then its result.

A study's module has `controls(model, shown)`, which start from the choices of the shown run, and
`result(model, status)` for its lines so far.
"""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.studies import check_study
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind, StudyRun
from dashboard.storage.status import RunState
from dashboard.ui.components.jobs import ending, launch
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.watcher import watcher


def study_panel(workspace: Workspace, place: Place, kind: RunKind, study: Any) -> html.Section:
    """Show the run in the URL, or else the model's latest of this kind."""
    assert place.model
    runs = [
        run
        for run in workspace.runs.items()
        if isinstance(run, StudyRun) and (run.model, run.kind) == (place.model.id, kind)
    ]
    run = next((one for one in runs if one.id == place.query.get("run")), runs[0] if runs else None)
    status = run and workspace.runs.status(run.id)
    model = workspace.models.model(place.model.id)
    parts: list[Any] = [
        html.Div(
            kept(study.controls(model, run), place.visit),
            className="stack",
            hidden=bool(status and status.is_active),
        )
    ]
    if run and status:
        parts.append(dcc.Store(id="study-run", data=run.id))
        if status.is_active:
            parts.append(watcher(run, status, place.link("compare", view=kind, run=run.id)))
        elif status.state == RunState.DONE:
            parts += study.result(model, status)
        else:
            parts.append(ending(run, status))
    return html.Section(parts, className="card")


def start_study(workspace: Workspace, ids: dict[str, str], kind: RunKind, **options: Any) -> None:
    check_study(ScoredRows.of(workspace, ids["model"]), kind, options.get("folds", 0))
    run_id = workspace.runs.add_study(workspace.models.get(ids["model"]), kind, **options)
    launch(run_id, url("compare", **ids, view=kind, run=run_id), replace=True)


def study_lines(workspace: Workspace, run_id: str) -> list[dict[str, Any]]:
    return workspace.runs.status(run_id).study_lines


def register(app: Dash, workspace: Workspace, studies: Mapping[str, Any]) -> None:
    @app.callback(
        Output("run-so-far", "children"),
        Input("run-lines", "data"),
        State("watched", "data"),
        prevent_initial_call=True,
    )
    def show_so_far(_: int, wanted: dict[str, str]) -> Any:
        run, status = (
            workspace.runs.get_as(wanted["run"], StudyRun),
            workspace.runs.status(wanted["run"]),
        )
        if not status.is_active:
            return no_update
        return studies[run.kind].result(workspace.models.model(run.model), status)
