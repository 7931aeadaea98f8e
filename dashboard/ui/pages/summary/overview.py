"""The verdict, the three things that matter most, and the test metrics."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.main_points import main_points
from dashboard.services.place import Place, url
from dashboard.services.shown import shown_model
from dashboard.services.suggestions import for_dates
from dashboard.storage import Workspace
from dashboard.ui.components.history import history_card
from dashboard.ui.components.messages import notice
from dashboard.ui.components.metrics import metric_cards
from dashboard.verdict import verdict
from dashboard.wording import (
    link_sentence,
    objective_sentence,
    split_sentence,
    staleness,
    subject_name,
)
from ebm_engine import EBMError
from ebm_engine.model import Model


def _answer(model: Model, ids: dict[str, Any]) -> list[Any]:
    grade, reasons = verdict(model)
    points = [
        html.Li([html.A(one.title, href=url("features", **ids, term=one.feature)), one.sentence])
        for one in main_points(model)
    ]
    return [
        html.P([html.Strong(grade), " ", reasons], id="model-verdict", className="answer"),
        *[html.H3("What matters most"), html.Ol(points, id="main-points")] * bool(points),
    ]


def _split_doubts(workspace: Workspace, place: Place, model: Model) -> list[html.Div]:
    """Repeat Train's advice on dated rows, beside the figures that it bears on."""
    assert place.model
    if not (place.data and model.recipe and model.test_metrics):
        return []
    try:
        frame = workspace.datasets.table(place.data.id, place.model.reading).frame
    except EBMError:  # damaged rows must not take the model's summary with them
        return []
    if not (by_time := for_dates(frame, model.recipe)):
        return []
    said = f"{by_time.reason} That is how these were drawn. "
    again = html.A("Train again, split by time", href=place.link("train"))
    return [notice([said, again], "doubt", id="split-doubt")]


def cards(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = shown_model(workspace, place.model.id)
    remarks = staleness(model)
    if history := workspace.models.history(place.model.id):
        remarks += history.warnings
        remarks += ["Training was stopped early, so a full run may do better."] * history.stopped
    about = objective_sentence(model) + (f" {split_sentence(model)}" if model.test_metrics else "")
    download = f"_download/{place.model.id}"
    heading = [
        html.H2(f"Predicting {subject_name(model)}"),
        html.A("Download model", href=download, download="", className="button"),
    ]
    parts = [
        html.Div(heading, className="split"),
        html.Div(_answer(model, place.ids), id="summary-answer", className="stack"),
        *(notice(remark, "doubt") for remark in remarks),
        html.H3("On the test rows, which training never saw", hidden=not model.test_metrics),
        metric_cards(model),
        *_split_doubts(workspace, place, model),
        html.P(about, className="muted"),
        *[html.P(link_sentence(model), id="link-choice")] * bool(link_sentence(model)),
    ]
    earlier = html.A("Compare with the version before", href=place.link("compare", view="models"))
    return [
        html.Section(parts, className="card"),
        history_card(model, earlier if place.model.before else None),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("summary-answer", "children"),
        Input("findings", "children"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def follow_findings(_: Any, ids: dict[str, str]) -> Any:
        return _answer(shown_model(workspace, ids["model"]), ids)
