"""A regression's metrics and residuals."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, State, ctx, html

from dashboard.charts.residuals import predicted_figure, residual_figure
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import go
from dashboard.ui.components.metrics import interval_cards
from ebm_engine.model import percent
from ebm_engine.studies import TEST

_PREDICTION = -1
_MOSTLY = 0.7


def _residuals(scored: ScoredRows) -> pd.DataFrame:
    return scored.performance().residuals().set_axis(np.flatnonzero(scored.having(TEST)))


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    model, table = scored.model, _residuals(scored)
    choices = {_PREDICTION: "The prediction"} | dict(
        enumerate(map(model.title, scored.data.columns))
    )
    charts = [
        chart("predicted", predicted_figure(model, table)),
        chart("residuals"),
    ]
    parts: list[Any] = [
        toolbar(
            html.P("Click a point to open its row.", className="muted grow"),
            field(
                "Misses against",
                kept(menu("residuals-against", choices, _PREDICTION), place.visit),
                wide=True,
            ),
        ),
        html.Div(charts, className="halves"),
    ]
    if (zeros := float((table["actual"] == 0).mean())) > _MOSTLY:
        remark = html.P(
            f"The outcome is 0 in {percent(zeros)} of these rows. Where events are rare and "
            "a matter of luck, R² stays low even if every rate is right. Judge this model by the "
            "groups above.",
            className="answer",
        )
        dots = html.Details([html.Summary("Each row as a dot"), *parts], className="options")
        parts = [remark, *interval_cards(model, scored.performance()), dots]
    else:
        parts = [*interval_cards(model, scored.performance()), *parts]
    return [html.Section([html.H2("How close is it for a single row?"), *parts], className="card")]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    @app.callback(*chart_outputs("residuals"), Input("residuals-against", "value"), context)
    def draw(position: int, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        table = _residuals(scored)
        if position == _PREDICTION:
            return drawn(residual_figure(scored.model, table))
        column = scored.data.iloc[table.index, position]
        return drawn(residual_figure(scored.model, table, column))

    @app.callback(
        Input("predicted", "clickData"),
        Input("residuals", "clickData"),
        context,
        prevent_initial_call=True,
    )
    def open_row(_: Any, __: Any, ids: dict[str, str]) -> None:
        if (click := ctx.triggered[0]["value"]) and (row := click["points"][0].get("customdata")):
            go(url("rows", **ids, row=row))
