"""The gallery of shapes, and saving it for a paper."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.dcc.express import send_file

from dashboard.charts.gallery import ABOUT_GALLERY, SHAPES, gallery_figure
from dashboard.charts.shape_words import about_contrasts
from dashboard.services.place import Place, url
from dashboard.services.shown import shown_model
from dashboard.storage import Workspace
from dashboard.storage.own_files import scratch_folder
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, switch, toolbar
from dashboard.ui.components.messages import go, notice
from ebm_engine import EBMError
from ebm_engine.export import PICTURES

_COUNTS = (3, SHAPES, 9, 12)


def card(workspace: Workspace, place: Place) -> html.Section:
    assert place.model
    model, wanted = workspace.models.model(place.model.id), place.query.get("shapes")
    shapes = next((count for count in _COUNTS if str(count) == wanted), SHAPES)
    controls = toolbar(
        class_field("gallery-class", model, place),
        field("Shapes", switch("gallery-shapes", {n: str(n) for n in _COUNTS}, shapes)),
        *(html.Button(f"Save as {kind.upper()}", id=f"gallery-{kind}") for kind in PICTURES),
    )
    answer = (
        "The taller a shape, the more that feature can move a prediction. Click one to open it."
    )
    parts = [
        html.P(answer, className="answer"),
        controls,
        html.Div(id="gallery-fault"),
        chart("gallery"),
        html.P(f"{about_contrasts(model)} {ABOUT_GALLERY}", className="muted"),
        dcc.Download(id="gallery-file"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash, workspace: Workspace) -> None:
    choices, context = ("gallery-class", "gallery-shapes"), State("context", "data")

    @app.callback(*chart_outputs("gallery"), *(Input(name, "value") for name in choices), context)
    def draw(klass: int, shapes: int, ids: dict[str, str]) -> Any:
        return drawn(gallery_figure(shown_model(workspace, ids["model"]), klass, shapes))

    @app.callback(
        Output("gallery-file", "data"),
        Output("gallery-fault", "children"),
        *(State(name, "value") for name in choices),
        context,
        *(Input(f"gallery-{kind}", "n_clicks") for kind in PICTURES),
        prevent_initial_call=True,
    )
    def save(klass: int, shapes: int, ids: dict[str, str], *_: int | None) -> Any:
        from dashboard.charts.gallery.paper import write_gallery  # only this needs matplotlib

        kind = ctx.triggered_id.removeprefix("gallery-")
        with scratch_folder(workspace.models.root) as folder:
            path = folder / f"shapes.{kind}"
            try:
                write_gallery(shown_model(workspace, ids["model"]), path, kind, klass, shapes)
            except EBMError as error:
                return no_update, notice(str(error))
            return send_file(path), None

    @app.callback(
        Input("gallery", "clickData"),
        State("gallery-class", "value"),
        context,
        prevent_initial_call=True,
    )
    def open_shape(click: dict[str, Any] | None, klass: int, ids: dict[str, str]) -> None:
        if click and (name := click["points"][0].get("customdata")):
            go(url("features", **ids, term=name, **{"class": klass or None}))

    keep_in_url(app, "class", "gallery-class", as_step=False)
    keep_in_url(app, "shapes", "gallery-shapes", as_step=False)
