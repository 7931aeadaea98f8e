"""A search for better settings."""

from typing import Any

from dash import Dash, Input, State, dcc, html

from dashboard.charts.studies import trials_figure
from dashboard.services.place import url
from dashboard.services.remedies import retrain_with
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind, TuneRun
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.jobs import launch
from dashboard.ui.components.table import small_table
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.compare.watching import start_study, study_lines
from dashboard.wording import settings_text, time_column
from ebm_engine import ParameterError
from ebm_engine.model import Model
from ebm_engine.studies import has_chosen_terms
from ebm_engine.text import count, number_text
from ebm_engine.training import TrainingSettings

_LISTED, _MOST_SECONDS = 5, 86_400


def controls(model: Model, shown: TuneRun | None) -> list[Any]:
    seconds = f"{shown.seconds:g}" if shown else "30"
    budget = field("Seconds to search", dcc.Input(seconds, id="tune-seconds", autoComplete="off"))
    pairs, excluded = (model.settings.get(name) for name in ("interactions", "exclude"))
    stays = has_chosen_terms(TrainingSettings(interactions=pairs, exclude=excluded))
    about = (
        f"Optuna tries other bins, {'' if stays else 'pairs, '}leaves and learning rates, with "
        f"three folds of the training rows{', forward in time' if time_column(model) else ''}. "
        f"{'The terms stay as they are. ' * stays}The test rows play no part."
    )
    return [
        toolbar(budget, html.Button("Tune", id="tune-start", className="primary")),
        html.P(about, className="muted"),
    ]


def _verdict(lines: list[dict[str, Any]], loss_name: str) -> str:
    best = min(lines, key=lambda line: line["loss"])
    if best is lines[0]:
        return f"In {count(len(lines), 'trial')}, nothing beat this model's own settings."
    gain = (
        f"The best of {len(lines)} trials lowers the {loss_name} by "
        f"{1 - best['loss'] / lines[0]['loss']:.2%}"
    )
    if best["is_measurably_better"]:
        return f"{gain}. Being the best of many flatters it a little."
    return f"{gain}, which is within the noise."


def result(model: Model, status: Status) -> list[Any]:
    lines = status.study_lines
    ranked = sorted(enumerate(lines, 1), key=lambda numbered: numbered[1]["loss"])[:_LISTED]
    cells = [
        [number, number_text(line["loss"], 5), settings_text(line["params"]) or "This model's own"]
        for number, line in ranked
    ]
    parts = [
        chart("trials", trials_figure(lines, model.loss.name)),
        small_table("trials-table", ["Trial", "Loss", "Settings"], cells),
        html.P(status.study_scope or None, className="muted"),
    ]
    if status.is_active:
        return parts
    use = html.Button(
        "Train with the best settings", id="tune-use", className="primary", hidden=ranked[0][0] == 1
    )
    return [
        *parts,
        html.Div([html.H2(_verdict(lines, model.loss.name), id="verdict"), use], className="split"),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    @app.callback(
        Input("tune-start", "n_clicks"),
        State("tune-seconds", "value"),
        context,
        prevent_initial_call=True,
    )
    def start(_: int, typed: str, ids: dict[str, str]) -> None:
        if not 0 < (seconds := typed_number("The time budget", typed)) <= _MOST_SECONDS:
            raise ParameterError(
                f"The time budget must be above 0 and at most {_MOST_SECONDS:,} seconds."
            )
        start_study(workspace, ids, RunKind.TUNE, seconds=seconds)

    @app.callback(
        Input("tune-use", "n_clicks"),
        State("study-run", "data"),
        context,
        prevent_initial_call=True,
    )
    def use(_: int, study: str, ids: dict[str, str]) -> None:
        model, best = (
            workspace.models.get(ids["model"]),
            min(study_lines(workspace, study), key=lambda line: line["loss"]),
        )
        run_id = retrain_with(workspace, model, "Tuned settings", best["params"])
        launch(run_id, url("compare", **ids, view="models", run=run_id))
