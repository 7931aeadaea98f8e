"""The run panel: live progress, then the result, the stored curve and the replay."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dashboard.charts.training import loss_figure, replay_figure
from dashboard.services.place import Place, url
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.records import (
    ModelRecord,
    RunRecord,
)
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, toolbar
from dashboard.ui.components.jobs import ending
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.metrics import metric_cards
from dashboard.ui.components.watcher import training_watcher
from dashboard.wording import rows_sentence
from ebm_engine import EBMError
from ebm_engine.model import NO_SIGNAL, Model, finding_text
from ebm_engine.text import count
from ebm_engine.training import pairs_searched


def panel(workspace: Workspace, place: Place, run: RunRecord | None) -> html.Section:
    try:
        content = _content(workspace, place, run)
    except EBMError as error:  # a damaged result must not block training anew
        content = [html.H2("The last result cannot be shown"), notice(str(error))]
    return html.Section(content, id="run-panel", className="card")


def _content(workspace: Workspace, place: Place, run: RunRecord | None) -> list[Any]:
    if run:
        status = workspace.runs.status(run.id)
        return (
            [training_watcher(run, status)]
            if status.is_active
            else _ended(workspace, place, run, status)
        )
    if place.model:
        return _result(workspace, place, place.model)
    return [
        html.H2("No run yet"),
        html.P(
            "Choose a column to predict and press Train. "
            "The loss curve and the growing shapes appear here.",
            className="muted",
        ),
    ]


def panel_output() -> Output:
    return Output("run-panel", "children", allow_duplicate=True)


def _ended(workspace: Workspace, place: Place, run: RunRecord, status: Status) -> list[Any]:
    try:
        if status.model:
            return _result(workspace, place, workspace.models.get(status.model))
        remark = ending(run, status)
    except WorkspaceError as error:
        remark = notice(str(error), "plain")
    curve = (
        [chart("ended-loss", loss_figure(status.curve, status.loss_name))] if status.curve else []
    )
    return [html.H2(run.name), remark, *curve]


def pairs_sentence(model: Model) -> str | None:
    """Say how many pairs training chose to keep, unless the user chose for it."""
    if not (tried := pairs_searched(model)):
        return None
    kept = sum(term.is_pair for term in model.terms)
    said = f"Of {count(tried, 'possible pair')} of features, {kept or 'none'} "
    if not kept:
        return f"{said}was kept: no two features clearly act together."
    return f"{said}{'was' if kept == 1 else 'were'} kept."


def _result(workspace: Workspace, place: Place, item: ModelRecord) -> list[Any]:
    model, history = workspace.models.model(item.id), workspace.models.history(item.id)
    if history is None or item.refit_of:
        return [
            html.H2(item.name),
            html.P(
                f"{item.change}. Train makes a new model, without edits.",
                className="muted",
            ),
        ]
    assert model.test_metrics is not None
    last = len(history.frames)
    slider = dcc.Slider(
        0,
        last,
        1,
        value=last,
        marks={0: "start", last: "final"},
        id="replay-frame",
        updatemode="drag",
        allow_direct_input=False,
    )
    address = url("summary", data=item.data, model=item.id)
    heading = (
        f"{'Stopped and kept after' if history.stopped else 'Trained in'} {history.seconds:.1f} s"
    )
    replay = [
        toolbar(
            field("Replay how the shapes grew", slider, wide=True),
            class_field("replay-class", model, place),
        ),
        chart("replay"),
    ]
    parts = [
        html.Div(
            [
                html.H2(heading, id="run-result"),
                html.A(
                    "See what drives it", href=address, id="see-summary", className="button primary"
                ),
            ],
            className="split",
        ),
        metric_cards(model),
        html.P(f"{item.name}. {rows_sentence(model.test_metrics)}", className="muted"),
        html.P(None if history.stopped else pairs_sentence(model), id="pairs-kept"),
        *(notice(warning, "doubt") for warning in history.warnings),
        *(
            notice(finding_text(model, one), "doubt")
            for one in model.findings or ()
            if one.kind == NO_SIGNAL
        ),
        chart("loss"),
        html.Div(replay, hidden=not (history.shapes and history.frames)),
        dcc.Store(id="replay-model", data=item.id),
    ]
    return [html.Div(parts, key=item.id)]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        panel_output(),
        Input("run-ended", "data"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def show_ending(run_id: str | None, ids: dict[str, str]) -> Any:
        """Replace only the panel, so that the form keeps what the user has typed since."""
        if run_id is None:
            return no_update
        run, status = workspace.runs.get(run_id), workspace.runs.status(run_id)
        now = (
            {"data": ids["data"], "model": status.model} if status.model else {**ids, "run": run_id}
        )
        go(url("train", **now), replace=True, keep_page=True)
        return _ended(workspace, Place("train"), run, status)

    @app.callback(
        *chart_outputs("loss"),
        *chart_outputs("replay"),
        Input("replay-frame", "value"),
        Input("replay-class", "value"),
        State("replay-model", "data"),
    )
    def replay(frame: int, klass: int, model_id: str) -> Any:
        model, history = workspace.models.model(model_id), workspace.models.history(model_id)
        assert history
        sweep = history.frames[frame] if frame < len(history.frames) else None
        curve = drawn(loss_figure(history.curve, model.loss.name, sweep))
        if not (history.shapes and history.frames):
            return *curve, no_update, no_update
        snapshots = {int(feature): frames for feature, frames in history.shapes.items()}
        when = "at the end" if sweep is None else f"after sweep {sweep:,}"
        return *curve, *drawn(
            replay_figure(model, snapshots, None if sweep is None else frame, klass, when)
        )
