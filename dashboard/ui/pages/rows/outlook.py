"""What a row's one prediction leaves out: its interval, or its survival curve."""

from typing import Any

from dash import Dash, Input, Output, State, html
from dash.exceptions import PreventUpdate

from dashboard.charts.coverage import interval_sentence, width_sentence
from dashboard.charts.survival import row_survival_figure
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.horizon import horizon_form, register_horizon
from dashboard.ui.components.levels import level_controls
from ebm_engine.model import Model, at_level, baseline_hazard, event_name, percent, time_text
from ebm_engine.scoring import score


def panel(model: Model) -> list[Any]:
    if model.is_survival:
        answer = html.P(id="row-survival", className="answer")
        return [html.H2("Survival"), horizon_form(model, "rows"), answer, chart("row-curve")]
    if model.spread is None:
        return []
    texts = [html.P(id="row-interval", className="answer"), html.P(id="row-width")]
    return [*level_controls(model, "Between what and what?", "row-level"), *texts]


def register(app: Dash, workspace: Workspace) -> None:
    row, context = Input("row-chosen", "data"), State("context", "data")
    register_horizon(app, workspace, "rows", State("row-chosen", "data"))

    @app.callback(
        Output("row-interval", "children"),
        Output("row-width", "children"),
        row,
        Input("row-level", "value"),
        context,
    )
    def interval(chosen: dict[str, int] | None, level: str, ids: dict[str, str]) -> tuple[str, str]:
        if chosen is None:
            return "", ""
        own = ScoredRows.at(workspace, ids).outputs(chosen["row"])
        outputs = score(at_level(own.model, float(level)), own.frame)
        return interval_sentence(outputs), width_sentence(outputs)

    @app.callback(
        *chart_outputs("row-curve"),
        Output("row-survival", "children"),
        row,
        Input("rows-at", "id"),
        context,
    )
    def curve(chosen: dict[str, int] | None, _: str, ids: dict[str, str]) -> Any:
        if chosen is None:
            raise PreventUpdate
        outputs = ScoredRows.at(workspace, ids).outputs(chosen["row"])
        model = outputs.model
        when, chance = (
            time_text(model, baseline_hazard(model).horizon),
            percent(1 - outputs.values[0]),
        )
        said = f"With its own values, its chance of no {event_name(model)} by {when} is {chance}."
        return *drawn(row_survival_figure(outputs)), said
