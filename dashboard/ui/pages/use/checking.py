"""How a new file differs from the training rows, in detail."""

from typing import Any

import pandas as pd
from dash import Dash, Input, State, html

from dashboard.charts.differences import gap_figure
from dashboard.charts.drift import drift_figure, groups_figure
from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from dashboard.storage.results import CheckResult, ScoreResult
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, menu, toolbar
from dashboard.ui.components.table import small_table
from ebm_engine import DataCheck

_LISTS = {
    "missing_columns": ("Missing columns", {"column": "Column", "nearest": "Nearest in the file"}),
    "unseen_levels": (
        "Levels that training did not see, which contribute zero",
        {"feature": "Feature", "level": "Level", "rows": "Rows", "nearest": "Nearest known"},
    ),
    "out_of_range": (
        "Values outside the training range, which take the end bin",
        {
            "feature": "Feature",
            "range": "In this file",
            "training_range": "In training",
            "below": "Rows below",
            "above": "Rows above",
        },
    ),
    "new_missing": ("Gaps where training had none", {"feature": "Feature", "rows": "Rows"}),
}
_OPEN_UP_TO = 8


def stored_check(status: Status) -> DataCheck:
    assert isinstance(status.result, CheckResult | ScoreResult)
    return status.result.check


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:,}" if isinstance(value, int) else str(value)


def card(workspace: Workspace, place: Place, run: ScoreRun, status: Status) -> html.Section:
    model, check = workspace.models.model(run.model), stored_check(status)
    parts: list[Any] = [html.H2("The check, against the training rows")]
    for name, (title, columns) in _LISTS.items():
        if records := getattr(check, name).to_dict("records"):
            lines = [[_cell(record[column]) for column in columns] for record in records]
            listed = small_table(f"check-{name}", list(columns.values()), lines)
            parts.append(
                html.Details(
                    [html.Summary(f"{title} ({len(lines):,})"), listed],
                    open=len(lines) <= _OPEN_UP_TO,
                )
            )
    if features := check.drift["feature"].tolist():
        picker = field("Feature", menu("drift-feature", features, features[0]), wide=True)
        beside = html.Div([toolbar(picker), chart("drift-groups")], className="stack")
        parts.append(
            html.Div([chart("drift", drift_figure(check.drift)), beside], className="halves")
        )
    if not check.shifts.empty:
        parts += [toolbar(class_field("shift-class", model, place)), chart("shift")]
    return html.Section(parts, className="card")


def register(app: Dash, workspace: Workspace) -> None:
    run = State("score-run", "data")

    def check_of(run_id: str) -> DataCheck:
        return stored_check(workspace.runs.status(run_id))

    @app.callback(*chart_outputs("drift-groups"), Input("drift-feature", "value"), run)
    def draw_groups(feature: str, run_id: str) -> Any:
        groups = check_of(run_id).groups
        return drawn(groups_figure(feature, groups[groups["feature"] == feature]))

    @app.callback(
        *chart_outputs("shift"), Input("shift-class", "value"), run, State("context", "data")
    )
    def draw_shift(klass: int, run_id: str, ids: dict[str, str]) -> Any:
        check, model = check_of(run_id), workspace.models.model(ids["model"])
        shifts = check.shifts
        if model.is_multiclass:
            shifts = shifts[shifts["class"] == check.mean_scores["class"].iloc[klass]]
        names = {"new": "first", "training": "second", "shift": "gap"}
        table = shifts.rename(columns=names)[["term", *names.values()]].reset_index(drop=True)
        return drawn(gap_figure(model, klass, table, ("this file", "training")))
