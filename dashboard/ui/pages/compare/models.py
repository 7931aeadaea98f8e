"""Two of the user's models side by side, which is also a remedy's before and after."""

from typing import Any

from dash import Dash, Input, State, dcc, html

from dashboard.charts.overlay import overlay_figure
from dashboard.services.model_labels import distinctions, labelled, titles_of
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.storage.records import TrainRun
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, menu, toolbar
from dashboard.ui.components.jobs import ending
from dashboard.ui.components.messages import empty_state, go
from dashboard.ui.components.terms import term_choices
from dashboard.ui.components.watcher import watcher
from dashboard.ui.pages.compare.differences import metrics_table, settings_table
from dashboard.ui.pages.compare.moves import measured_moves, moves_card


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    if "run" in place.query:
        run, status = (
            workspace.runs.get_as(place.query["run"], TrainRun),
            workspace.runs.status(place.query["run"]),
        )
        if status.model != place.model.id and (status.is_active or not status.model):
            address = place.link("compare", view="models", run=run.id, term=place.query.get("term"))
            progress = watcher(run, status, address) if status.is_active else ending(run, status)
            return [html.Section([html.H2(run.change or run.name), progress], className="card")]
    others = [item for item in workspace.models.items() if item.id != place.model.id]
    others.sort(key=lambda item: item.data != place.ids["data"])
    if not others:
        return [
            empty_state(
                "There is only one model",
                "Train another, or apply a remedy.",
                ("Train a model", place.link("train")),
            )
        ]
    wanted = place.query.get("other", place.model.before)
    other = next((item for item in others if item.id == wanted), others[0])
    items, is_before = (other, place.model), other.id == place.model.before
    apart = distinctions([place.model, *others], titles_of(workspace, place.model))
    choices = {item.id: labelled(item.name, apart[item.id]) for item in others}
    own = labelled(place.model.name, apart[place.model.id])
    names = ["Before", "After"] if is_before else [item.name for item in items]
    names[1] += " (this model)" * (names[0] == names[1])
    old, new = (workspace.models.model(item.id) for item in items)
    in_either = term_choices(new, "feature") | term_choices(old, "feature")
    features = {name: (new if name in new.term_names else old).title(name) for name in in_either}
    term, moved = place.query.get("term"), []
    is_retrained = (
        is_before and place.model.run and (other.data != place.model.data or new.kept_terms)
    )
    if is_retrained and (moves := measured_moves(workspace, place.model.id, old)) is not None:
        history = workspace.models.history(place.model.id)
        remarks = history.warnings if history else []
        moved = [moves_card(place, new, moves, remarks, other.data == place.model.data)]
        term = term or next(filter(features.__contains__, moves["term"]), None)
    summary: list[Any] = [
        toolbar(
            html.H2(place.model.change if is_before else own, className="grow"),
            field(
                "Compared with",
                menu("other-model", choices, other.id),
                wide=True,
            ),
        ),
        html.Div(
            [metrics_table(workspace, items, names), settings_table((old, new), names)],
            className="halves",
        ),
    ]
    shapes: list[Any] = [
        toolbar(
            field(
                "Feature",
                menu(
                    "overlay-feature",
                    features,
                    term if term in features else next(iter(features), None),
                ),
                wide=True,
            ),
            class_field("overlay-class", new, place),
            html.A("Open this model's summary", href=place.link("summary"), className="button"),
        ),
        chart("overlay"),
        dcc.Store(
            id="overlay-models",
            data=[[name, item.id] for name, item in zip(names, items, strict=True)],
        ),
    ]
    cards = [html.Section(part, className="card") for part in (summary, *[shapes] * bool(features))]
    return [*moved, *reversed(cards)] if moved else cards


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input("other-model", "value"),
        State("overlay-feature", "value", allow_optional=True),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def choose(other: str, term: str | None, ids: dict[str, str]) -> None:
        go(url("compare", **ids, view="models", other=other, term=term))

    @app.callback(
        *chart_outputs("overlay"),
        Input("overlay-feature", "value"),
        Input("overlay-class", "value"),
        State("overlay-models", "data"),
    )
    def draw(name: str, klass: int, named: list[list[str]]) -> Any:
        models = {label: workspace.models.model(model_id) for label, model_id in named}
        return drawn(overlay_figure(models, name, klass))

    keep_in_url(app, "term", "overlay-feature")
