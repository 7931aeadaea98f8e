"""The map of a latitude and its longitude."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.charts.pairs import map_figure, map_outcomes_figure, map_sentence
from dashboard.charts.theme import message_figure
from dashboard.services.place import Place
from dashboard.services.places import map_of
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, keep_in_url, toolbar
from ebm_engine.evaluation import coordinates
from ebm_engine.explain import place_pair
from ebm_engine.model import Model

_NO_ROWS = "What the whole model predicts in each place needs its training rows."


def card(model: Model, place: Place, number: int) -> html.Section:
    """`number` is the map's position among the model's coordinates."""
    own = coordinates(model)[number]
    latitude, longitude = (model.title(model.features[at].name) for at in own[:2])
    about = (
        f"The first map adds up the effects of {latitude}, of {longitude} and of their pair."
        if place_pair(model, own)
        else f"The first map adds up the effects of {latitude} and of {longitude}. The model has "
        "no pair of them, so it cannot single out one spot."
    )
    about += " The two below also hold all else that differs between places, so they can disagree."
    parts = [
        dcc.Store(id="map-number", data=number),
        toolbar(class_field("map-class", model, place)),
        html.P(id="map-answer", className="answer"),
        chart("map"),
        html.P(about, className="muted"),
        chart("map-outcomes"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("map-answer", "children"),
        *chart_outputs("map"),
        *chart_outputs("map-outcomes"),
        Input("map-class", "value"),
        State("map-number", "data"),
        State("context", "data"),
    )
    def draw(klass: int, number: int, ids: dict[str, str]) -> Any:
        model = workspace.models.model(ids["model"])
        found = map_of(workspace, ids["model"], coordinates(model)[number], klass)
        assert found
        is_known = found.cells["predicted"].notna().all()
        return (
            map_sentence(model, found, klass),
            *drawn(map_figure(model, found, klass)),
            *drawn(
                map_outcomes_figure(model, found, klass) if is_known else message_figure(_NO_ROWS)
            ),
        )

    keep_in_url(app, "class", "map-class", as_step=False)
