"""The overall view for a time to an event."""

from typing import Any

from dash import Dash, html

from dashboard.charts.survival import (
    RISK_GROUPS,
    calibration_sentence,
    risk_calibration_figure,
    risk_groups_figure,
)
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart
from dashboard.ui.components.horizon import horizon_form, register_horizon
from dashboard.ui.components.metrics import interval_cards


def layout(scored: ScoredRows) -> list[Any]:
    model, performance = scored.model, scored.performance()
    table = performance.risk_calibration()
    curves = risk_groups_figure(model, performance.kaplan_meier(RISK_GROUPS))
    calibration = [
        horizon_form(model, "performance"),
        html.P(calibration_sentence(table), id="risk-answer", className="answer"),
        chart("risk-calibration", risk_calibration_figure(model, table)),
    ]
    parts: Any = (
        interval_cards(model, performance),
        calibration,
        [chart("risk-groups", curves)],
    )
    return [html.Section(part, className="card") for part in parts]


def register(app: Dash, workspace: Workspace) -> None:
    register_horizon(app, workspace, "performance")
