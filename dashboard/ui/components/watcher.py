"""A run's progress while it lasts, with Stop and Cancel.

A page can listen to two stores: "run-lines" counts a study's results so far, and "run-ended" gets
the run's id when it ends.
"""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from dashboard.charts.training import loss_figure
from dashboard.services.place import with_query
from dashboard.storage import Workspace
from dashboard.storage.records import RunRecord, SimplifyRun, TuneRun
from dashboard.storage.status import Signal, Status
from dashboard.ui.components.chart import chart
from dashboard.ui.components.jobs import run_label
from dashboard.ui.components.messages import go
from dashboard.ui.components.run_progress import loss_readout, stage_readout, training_stages
from ebm_engine.training import BINNING, CHOOSING, COMPILING


def watcher(run: RunRecord, status: Status, address: str) -> html.Div:
    """Show a line of progress. At the end, open `address` with any model that the run made.

    If that is empty, the page itself answers "run-ended".
    """
    line = [
        html.P(stage_readout(status), id="run-readout", className="busy", role="status"),
        _buttons(hidden=not isinstance(run, TuneRun | SimplifyRun)),
        *_polling(run, address, milliseconds=400),
    ]
    return html.Div(
        [html.Div(line, className="split"), html.Div(id="run-so-far", className="stack")],
        className="stack",
    )


def training_watcher(run: RunRecord, status: Status) -> html.Div:
    """Show the stages and the loss curve. The page itself answers "run-ended"."""
    buttons = _buttons(disabled=True, title="End now, and keep the best model so far")
    parts = [
        html.Div([html.H2(run_label(run)), buttons], className="split"),
        html.Ol(training_stages(status), id="run-stages", className="stages"),
        html.P(loss_readout(status), id="run-readout"),
        chart("live-loss", loss_figure(status.curve, status.loss_name)),
        *_polling(run, None, milliseconds=250),
    ]
    return html.Div(parts, key=run.id)


def _buttons(**stop_properties: Any) -> html.Div:
    stop = html.Button("Stop and keep", id="run-stop", **stop_properties)
    cancel = html.Button("Cancel", id="run-cancel", className="danger")
    return html.Div([stop, cancel], className="buttons")


def _polling(run: RunRecord, address: str | None, milliseconds: int) -> list[Any]:
    return [
        dcc.Store(id="watched", data={"run": run.id, "address": address}),
        dcc.Store(id="run-lines", data=0),
        dcc.Store(id="run-ended"),
        dcc.Interval(id="run-poll", interval=milliseconds),
    ]


def _show_training(status: Status, *, is_stopping: bool) -> None:
    has_nothing_to_keep = status.stage in (None, COMPILING, CHOOSING, BINNING)
    set_props("run-stages", {"children": training_stages(status)})
    set_props("live-loss", {"figure": loss_figure(status.curve, status.loss_name)})
    set_props("run-stop", {"disabled": has_nothing_to_keep or is_stopping})


def register(app: Dash, workspace: Workspace) -> None:
    # Dash drops an answer when a newer request is on its way, so ask again only after it comes.
    @app.callback(
        Output("run-readout", "children"),
        Output("run-lines", "data"),
        Output("run-ended", "data"),
        Input("run-poll", "n_intervals"),
        State("watched", "data"),
        State("run-lines", "data"),
        State("run-ended", "data"),
        running=[(Output("run-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def poll(_: int, watched: dict[str, Any], lines_shown: int, ended: str | None) -> Any:
        run_id, address = watched["run"], watched["address"]
        if ended == run_id:  # asking for the next page twice would abandon the first request
            return no_update
        if not (status := workspace.runs.status(run_id)).is_active:
            if address:
                go(with_query(address, model=status.model), replace=True, only_here=True)
            return no_update, no_update, run_id
        if address is None:
            _show_training(status, is_stopping=workspace.runs.has_signal(run_id, Signal.STOP))
            return loss_readout(status), no_update, no_update
        lines = len(status.study_lines)
        return stage_readout(status), no_update if lines == lines_shown else lines, no_update

    @app.callback(
        Input("run-stop", "n_clicks"),
        Input("run-cancel", "n_clicks"),
        State("watched", "data"),
        prevent_initial_call=True,
    )
    def interrupt(stops: int | None, cancels: int | None, watched: dict[str, Any]) -> None:
        if stops or cancels:
            signal = Signal.CANCEL if ctx.triggered_id == "run-cancel" else Signal.STOP
            workspace.runs.signal(watched["run"], signal)
