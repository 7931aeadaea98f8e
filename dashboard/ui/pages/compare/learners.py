"""The EBM beside a linear model and black boxes."""

from functools import partial
from typing import Any

from dash import Dash, Input, State, html

from dashboard.charts.studies import learners_figure
from dashboard.storage import Workspace
from dashboard.storage.records import CompareRun, RunKind
from dashboard.storage.results import StudyResult
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import field, switch, toolbar
from dashboard.ui.components.table import small_table, with_interval
from dashboard.ui.pages.compare.watching import start_study
from dashboard.wording import difference_text, metric_text, time_column
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.model import Model

_ABOUT = (
    "Every learner gets the same rows and features. The linear model has gaps filled and flagged, "
    "scaling, one-hot levels and a chosen penalty; LightGBM and XGBoost take categories as they "
    "are, and stop early."
)


def controls(model: Model, shown: CompareRun | None) -> list[Any]:
    folds = "Five folds, forward in time" if time_column(model) else "Five folds of all rows"
    rows = switch("compare-folds", {0: "The test rows", 5: folds}, shown and shown.folds)
    start = html.Button("Compare", id="compare-start", className="primary")
    about = _ABOUT + " Classes are cut at 0.5." * model.is_binary
    return [toolbar(field("Measure on", rows), start), html.P(about, className="muted")]


def result(model: Model, status: Status) -> list[Any]:
    assert isinstance(status.result, StudyResult)
    lines = status.result.lines
    metrics = [name for name in METRIC_NAMES if name in lines[0]]

    def cell(line: dict[str, Any], metric: str) -> Any:
        own = html.Strong(metric_text(metric, line[metric]))
        if line is lines[0]:
            return own
        gap = with_interval(line, f"{metric}_difference", partial(difference_text, metric))
        return [own, html.Div(gap, className="difference")]

    cells = [
        [line["learner"], *(cell(line, metric) for metric in metrics), f"{line['seconds']:.2f} s"]
        for line in lines
    ]
    return [
        chart("learners", learners_figure(lines, model.loss.metric.key)),
        small_table(
            "learners-table",
            ["Learner", *(METRIC_NAMES[name] for name in metrics), "Fit time"],
            cells,
        ),
        html.P(
            f"{status.result.scope} Below each figure is its difference from the EBM's, with a "
            "95% interval.",
            className="muted",
        ),
        html.H2(status.result.verdict, id="verdict"),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input("compare-start", "n_clicks"),
        State("compare-folds", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def start(_: int, folds: int, ids: dict[str, str]) -> None:
        start_study(workspace, ids, RunKind.COMPARE, folds=folds)
