"""Training a model again, on its own rows or on a newer file, around the terms that it keeps."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.services.place import Place, url
from dashboard.services.reshaping import start_retraining
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, keep_in_url, menu
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.jobs import launch
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.terms import term_choices
from ebm_engine import EBMError
from ebm_engine.data import FILE_KINDS
from ebm_engine.studies import edited_terms, named_terms

_ABOUT = (
    "Makes a new model with this one's reading, features, settings, pairs, bands and edits, and "
    "shows which shapes moved. This one stays as it is."
)
_ABOUT_KEEPING = (
    "These stay exactly as they are, and the other terms adapt to them. An edit of a term that is "
    "not kept is made again on its new shape."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model, own = workspace.models.model(place.model.id), place.model.data
    files = {
        item.id: f"{item.name} (the same rows)" if item.id == own else item.name
        for item in workspace.datasets.items()
    }
    wanted = next((one for one in (place.query.get("on"), own) if one in files), None)
    locked = {*model.kept_terms, *edited_terms(model)}
    named = zip(model.term_names, model.terms, strict=True)
    chosen = [name for name, term in named if model.feature_names(term) in locked]
    terms = term_choices(model, "feature") | term_choices(model, "pair")
    keep = menu("retrain-keep", terms, chosen, multi=True, placeholder="None")
    upload = f"_upload/retrain/{place.model.id}"
    parts = [
        html.H2(f"Train {place.model.name} again"),
        html.P(_ABOUT, className="muted"),
        field("Rows to train on", menu("retrain-data", files, wanted, placeholder="Choose")),
        *drop_zone("Or drop a newer file here, or choose one", upload, FILE_KINDS),
        kept(field("Terms to keep", keep, _ABOUT_KEEPING), place.model.id),
        html.Div(id="retrain-fault"),
        html.Div(html.Button("Train again", id="retrain", className="primary")),
    ]
    return [html.Section(parts, className="card")]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("retrain-fault", "children"),
        Input("retrain", "n_clicks"),
        State("retrain-data", "value"),
        State("retrain-keep", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def start(_: int, data: str | None, keep: list[str], ids: dict[str, str]) -> Any:
        if data is None:
            return notice("Choose the rows to train on.")
        item, model = workspace.models.get(ids["model"]), workspace.models.model(ids["model"])
        try:
            run_id = start_retraining(workspace, item, data, named_terms(model, keep))
        except EBMError as error:
            return notice(str(error))
        launch(run_id, url("compare", model=item.id, view="models", run=run_id))
        return None

    keep_in_url(app, "on", "retrain-data", as_step=False)
