"""The run panel: live progress, then the result, the stored curve and the replay."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.charts.training import loss_figure, replay_figure
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.storage.shelf import Item, WorkspaceError
from dashboard.storage.status import CANCEL, STOP, WAITING, Status
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, toolbar
from dashboard.ui.components.jobs import ending, waiting_text
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.metrics import metric_cards
from dashboard.wording import STAGE_NAMES, rows_sentence
from ebm_engine import EBMError
from ebm_engine.text import number_text
from ebm_engine.training import BINNING, COMPILING, STAGES

_POLL_MILLISECONDS = 250


def panel(workspace: Workspace, place: Place, run: Item | None) -> html.Section:
    try:
        content = _content(workspace, place, run)
    except EBMError as error:  # a damaged result must not block training anew
        content = [html.H2("The last result cannot be shown"), notice(str(error))]
    return html.Section(content, id="run-panel", className="card")


def _content(workspace: Workspace, place: Place, run: Item | None) -> list[Any]:
    if run:
        status = workspace.runs.status(run.id)
        return _live(run, status) if status.is_active else _ended(workspace, place, run, status)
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


def just_started(run: Item) -> list[Any]:
    return _live(run, Status())


def _stages(status: Status) -> list[html.Li]:
    stages = [stage for stage in STAGES if stage != COMPILING or status.stage == COMPILING]
    now = stages.index(status.stage) if status.stage in stages else -1
    states = ["done"] * now + ["busy"] * (now >= 0) + [""] * len(stages)
    return [
        html.Li(STAGE_NAMES[stage], className=state)
        for stage, state in zip(stages, states, strict=False)
    ]


def _readout(status: Status) -> str:
    said = [f"{status.seconds:.1f} s" if status.state != WAITING else waiting_text(status.place)]
    if status.stage == COMPILING:
        said.append("this happens once, and takes under a minute")
    for name in ("training", "validation") if status.curve else ():
        if (loss := status.curve[-1][f"{name}_loss"]) is not None:
            said.append(f"{name} {status.loss_name} {number_text(loss, 5)}")
    return " · ".join(said)


def _live(run: Item, status: Status) -> list[Any]:
    stop = html.Button(
        "Stop and keep",
        id="run-stop",
        disabled=True,
        title="End now, and keep the best model so far",
    )
    buttons = html.Div(
        [stop, html.Button("Cancel", id="run-cancel", className="danger")], className="buttons"
    )
    parts = [
        html.Div([html.H2(f"Training {run.facts['subject']}"), buttons], className="split"),
        html.Ol(_stages(status), id="run-stages", className="stages"),
        html.P(_readout(status), id="run-readout"),
        chart("live-loss", loss_figure(status.curve, status.loss_name)),
        dcc.Store(id="run-id", data=run.id),
        dcc.Interval(id="run-poll", interval=_POLL_MILLISECONDS),
    ]
    return [html.Div(parts, key=run.id)]


def _ended(workspace: Workspace, place: Place, run: Item, status: Status) -> list[Any]:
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


def _result(workspace: Workspace, place: Place, item: Item) -> list[Any]:
    model, history = workspace.models.model(item.id), workspace.models.history(item.id)
    if history is None or "refit" in item.facts:
        return [
            html.H2(item.name),
            html.P(
                f"{item.facts['change']}. Train makes a new model, without edits.",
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
    address = url("summary", data=item.facts["data"], model=item.id)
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
        *(notice(warning, "doubt") for warning in history.warnings),
        chart("loss"),
        html.Div(replay, hidden=not (history.shapes and history.frames)),
        dcc.Store(id="replay-model", data=item.id),
    ]
    return [html.Div(parts, key=item.id)]


def register(app: Dash, workspace: Workspace) -> None:
    run_id = State("run-id", "data")
    live = [
        Output("run-stages", "children"),
        Output("run-readout", "children"),
        Output("live-loss", "figure"),
        Output("run-stop", "disabled"),
    ]

    # Dash drops an answer when a newer request is on its way, so ask again only after it comes.
    @app.callback(
        panel_output(),
        *live,
        Input("run-poll", "n_intervals"),
        run_id,
        State("context", "data"),
        running=[(Output("run-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def poll(_: int, watched: str, ids: dict[str, str]) -> Any:
        run, status = workspace.runs.get(watched), workspace.runs.status(watched)
        if status.is_active:
            nothing_to_keep = status.stage in (
                None,
                COMPILING,
                BINNING,
            ) or workspace.runs.is_asked_to(watched, STOP)
            return (
                no_update,
                _stages(status),
                _readout(status),
                loss_figure(status.curve, status.loss_name),
                nothing_to_keep,
            )
        now = (
            {"data": ids["data"], "model": status.model}
            if status.model
            else {**ids, "run": watched}
        )
        go(url("train", **now), replace=True, keep_page=True)
        return _ended(workspace, Place("train"), run, status), *[no_update] * len(live)

    @app.callback(
        Input("run-stop", "n_clicks"),
        Input("run-cancel", "n_clicks"),
        run_id,
        prevent_initial_call=True,
    )
    def interrupt(stops: int | None, cancels: int | None, watched: str) -> None:
        if stops or cancels:
            workspace.runs.ask_to(watched, CANCEL if ctx.triggered_id == "run-cancel" else STOP)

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
