"""Whether the test rows fall in their intervals, and below their percentiles, as often as said."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.coverage import below_sentence, coverage_sentence, share_figure
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.levels import level_controls
from ebm_engine.model import at_level


def cards(scored: ScoredRows) -> list[html.Section]:
    model, parts = scored.model, []
    if not model.loss.fits_mean:
        table, aim = scored.performance().share_below(), model.loss.share_below or 0.5
        figure = share_figure(model, table, "below", aim, "Rows at or below their prediction")
        said = html.P(below_sentence(model, table), id="below-answer", className="answer")
        parts.append([said, chart("below", figure)])
    if model.spread:
        controls = level_controls(model, "Do the intervals hold?", "coverage-level")
        parts.append(
            [*controls, html.P(id="coverage-answer", className="answer"), chart("coverage")]
        )
    return [html.Section(part, className="card") for part in parts]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        *chart_outputs("coverage"),
        Output("coverage-answer", "children"),
        Input("coverage-level", "value"),
        State("context", "data"),
    )
    def coverage(chosen: str, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        model, table = (
            at_level(scored.model, level := float(chosen)),
            scored.performance().coverage(level),
        )
        figure = share_figure(model, table, "covered", level, "Rows within their interval")
        return *drawn(figure), coverage_sentence(model, table)
