"""How a new file differs from the training rows, in detail."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import Dash, Input, State, html

from dashboard.charts.drift import drift_figure, groups_figure
from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from dashboard.storage.results import CheckResult, ScoreResult
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.table import small_table
from dashboard.ui.pages.use import moving
from ebm_engine import DataCheck
from ebm_engine.model import Model, axis_title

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
    """Give the check without its mean scores, which can move against the mean prediction."""
    assert isinstance(status.result, CheckResult | ScoreResult)
    check = status.result.check
    return replace(check, mean_scores=check.mean_scores[:0])


def _cell(model: Model, column: str, value: Any) -> str:
    if column == "feature":
        return axis_title(model, value)
    return "" if pd.isna(value) else f"{value:,}" if isinstance(value, int) else str(value)


def card(workspace: Workspace, place: Place, run: ScoreRun, status: Status) -> html.Div:
    model, check = workspace.models.model(run.model), stored_check(status)
    parts: list[Any] = [html.H2("The check, against the training rows")]
    for name, (title, columns) in _LISTS.items():
        if records := getattr(check, name).to_dict("records"):
            lines = [[_cell(model, key, record[key]) for key in columns] for record in records]
            listed = small_table(f"check-{name}", list(columns.values()), lines)
            parts.append(
                html.Details(
                    [html.Summary(f"{title} ({len(lines):,})"), listed],
                    open=len(lines) <= _OPEN_UP_TO,
                )
            )
    if features := {name: model.title(name) for name in check.drift["feature"]}:
        picker = field("Feature", menu("drift-feature", features, next(iter(features))), wide=True)
        beside = html.Div([toolbar(picker), chart("drift-groups")], className="stack")
        drift = chart("drift", drift_figure(model, check.drift))
        parts.append(html.Div([drift, beside], className="halves"))
    is_scored = isinstance(status.result, ScoreResult)
    cards = [moving.card(workspace, place, run)] if is_scored else []
    return html.Div([*cards, html.Section(parts, className="card")], className="stack")


def register(app: Dash, workspace: Workspace) -> None:
    moving.register(app, workspace)

    @app.callback(
        *chart_outputs("drift-groups"),
        Input("drift-feature", "value"),
        State("score-run", "data"),
        State("context", "data"),
    )
    def draw_groups(feature: str, run_id: str, ids: dict[str, str]) -> Any:
        groups = stored_check(workspace.runs.status(run_id)).groups
        model = workspace.models.model(ids["model"])
        return drawn(groups_figure(model, feature, groups[groups["feature"] == feature]))
