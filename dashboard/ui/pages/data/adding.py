"""The drop zone and the samples."""

from dash import ALL, Dash, Input, Output, ctx, html

from dashboard.services.place import url
from dashboard.services.samples import SAMPLES, open_sample
from dashboard.storage import Workspace
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.messages import go


def panel(*, is_first: bool = False) -> html.Section:
    samples = [
        html.Button(
            [html.Strong(sample.name), (is_first and html.Small(sample.about)) or None],
            id={"sample": key},
            className=f"sample sample-{key}",
            title=sample.about,
        )
        for key, sample in SAMPLES.items()
    ]
    parts = [
        *drop_zone("Drop a file here, or choose one", "_upload"),
        html.Div([html.Span("Or open a sample", className="muted"), *samples], className="samples"),
        html.P("Preparing the sample…", id="sample-status", className="busy", hidden=True),
    ]
    return html.Section(parts, className="card adding" + " first" * is_first)


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input({"sample": ALL}, "n_clicks"),
        running=[(Output("sample-status", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def open_clicked(clicks: list[int | None]) -> None:
        if any(clicks):
            go(url("data", data=open_sample(workspace.datasets, ctx.triggered_id["sample"])))
