"""The Bands mode: banding the whole model, and what the last banding did."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.services.place import Place, url
from dashboard.services.reshaping import start_banding
from dashboard.storage import Workspace
from dashboard.storage.records import TrainRun
from dashboard.ui.components.controls import field, ticks, toolbar
from dashboard.ui.components.editor import BANDS
from dashboard.ui.components.jobs import ending, launch
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.typed import typed_number
from dashboard.ui.components.watcher import watcher
from dashboard.ui.pages.features.band_text import split_text
from dashboard.wording import metric_text
from ebm_engine import EBMError, ParameterError
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.model import Model
from ebm_engine.studies import EITHER_WAY, BandRequest
from ebm_engine.text import count

_LIMITS = {"max_bands": "Most bands", "min_share": "Least share of rows"}
_LABELS = {**_LIMITS, "max_features": "Most features"}
_ABOUT = (
    "Cuts every feature into a few bands with round edges, and fits the scores again as a new "
    "model. Pairs are dropped, and so is a feature that adds no more than chance would. Missing "
    "values always get a band of their own."
)


def limit_states() -> dict[str, State]:
    return {name: State(f"banding-{name}", "value") for name in _LIMITS}


def typed_limits(form: Mapping[str, str | None]) -> dict[str, Any]:
    """Read the boxes that are filled in, and refuse in the form's own words."""
    texts = {name: text for name, text in form.items() if (text or "").strip()}
    limits = {name: typed_number(_LABELS[name], text) for name, text in texts.items()}
    if not 0 <= limits.get("min_share", 0) <= 0.5:
        raise ParameterError(f"{_LABELS['min_share']} must be from 0% to 50%, such as 5%.")
    return limits


def panel(model: Model, place: Place) -> list[Any]:
    def box(name: str, value: str = "", **more: Any) -> dcc.Input:
        return dcc.Input(value, id=f"banding-{name}", autoComplete="off", **more)

    one_way = ticks("banding-monotone", {EITHER_WAY: "Each only rises or only falls"})
    controls = toolbar(
        field(_LABELS["max_bands"], box("max_bands", str(BandRequest.max_bands))),
        field(_LABELS["min_share"], box("min_share", f"{BandRequest.min_share:.0%}")),
        field(_LABELS["max_features"], box("max_features", placeholder="No limit")),
        field("Special codes", box("special", placeholder="Such as -1; 999")),
        field("Direction", one_way, hidden=model.is_multiclass),
    )
    return [
        html.H2("Band the whole model"),
        html.P(_ABOUT, className="muted"),
        kept(controls, place.ids["data"]),
        html.Div(id="banding-fault"),
        html.Div(html.Button("Band every feature", id="banding-start", className="primary")),
    ]


def start(
    workspace: Workspace, ids: Mapping[str, str], request: BandRequest, term: str | None
) -> None:
    run_id = start_banding(workspace, workspace.models.get(ids["model"]), request)
    launch(run_id, url("features", **ids, mode=BANDS, term=term, run=run_id))


def last_run(workspace: Workspace, place: Place) -> list[Any]:
    """Show the progress of the banding in the URL, and then what it cost."""
    if "run" not in place.query:
        return []
    run = workspace.runs.get_as(place.query["run"], TrainRun)
    parts: list[Any] = [html.H2(run.change)]
    if (status := workspace.runs.status(run.id)).is_active:
        address = place.link("features", mode=BANDS, term=place.query.get("term"), run=run.id)
        parts.append(watcher(run, status, address))
    elif not status.model:
        parts.append(ending(run, status))
    elif status.model == place.ids["model"]:
        parts += _outcome(workspace, place, run)
    return [html.Section(parts, className="card", id="banding-run")]


def _outcome(workspace: Workspace, place: Place, run: TrainRun) -> list[Any]:
    assert place.model
    model, history = (
        workspace.models.model(place.model.id),
        workspace.models.history(place.model.id),
    )
    said = f"The new model has {count(len(model.used_features), 'feature')}."
    known = {item.id for item in workspace.models.items()}
    old = workspace.models.model(run.before).test_metrics if run.before in known else None
    if old and model.test_metrics:
        before, after = old.model, model.test_metrics.model
        name = next((n for n in ("auc", "gini") if after.get(n) is not None), model.loss.metric.key)
        figures = [metric_text(name, one.get(name)) for one in (before, after)]
        said += (
            f" On the test rows, its {METRIC_NAMES[name]} is {figures[1]}, and was {figures[0]}."
        )
    links = [html.A("Compare it with the model before", href=place.link("compare", view="models"))]
    if model.is_binary and not any(term.is_pair for term in model.terms):
        links.append(html.A("Make a scorecard", href=place.link("use", view="scorecard")))
    elif model.loss.link.inverse_name == "exp":
        links.append(html.A("Make a rating table", href=place.link("use", view="rating")))
    remarks = [notice(remark, "plain") for remark in (history.warnings if history else ())]
    return [html.P(said, className="answer"), *remarks, html.P(links, className="links")]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("banding", "hidden"), Input("edit-mode", "value"))
    def show(mode: str) -> bool:
        return mode != BANDS

    @app.callback(
        output=Output("banding-fault", "children"),
        inputs={
            "_": Input("banding-start", "n_clicks"),
            "limits": {name: State(f"banding-{name}", "value") for name in _LABELS},
            "special": State("banding-special", "value"),
            "monotone": State("banding-monotone", "value"),
            "ids": State("context", "data"),
        },
        prevent_initial_call=True,
    )
    def band_all(_: int, limits: Any, special: str | None, monotone: list[str], ids: Any) -> Any:
        try:
            request = BandRequest(
                **typed_limits(limits),
                special={"": split_text("Special codes", special)},
                monotone={"": EITHER_WAY} if monotone else {},
            )
            start(workspace, ids, request, None)
        except EBMError as error:
            name, space, rest = str(error).partition(" ")
            return notice(_LABELS.get(name, name) + space + rest)
        return None
