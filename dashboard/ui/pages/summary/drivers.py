"""The importance chart."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.importance import TOP, drawn_scale, importance_figure
from dashboard.services.place import Place, url
from dashboard.services.shown import shown_model
from dashboard.storage import Workspace
from dashboard.ui.components import reasons
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import (
    chosen_class,
    class_field,
    field,
    keep_in_url,
    search_box,
    switch,
    toolbar,
)
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import go
from ebm_engine.model import (
    BY_FEATURE,
    BY_GROUP,
    BY_TERM,
    OUTCOME,
    SCORE,
    with_suggested_groups,
)

_DIVISIONS = {BY_GROUP: "By group", BY_FEATURE: "By feature", BY_TERM: "By term"}
_ABOUT_TERMS = "A term is one of the model's tables: a feature alone, or a pair."


def card(workspace: Workspace, place: Place) -> html.Section:
    assert place.model
    model = workspace.models.model(place.model.id)
    scales = reasons.scales(model) | {SCORE: "Score"}
    options = toolbar(
        field("Find", search_box("summary-search", "Part of a name")),
        field("Show", switch("summary-count", {"top": f"Top {TOP}", "all": "All"})),
        field("Bars", switch("summary-by", _DIVISIONS)),
        field("Measured in", switch("summary-scale", scales)),
    )
    about: list[Any] = [
        "Click a bar to open its shape. ",
        html.A("Group features, or give them names.", href=place.link("summary", view="names")),
    ]
    folded = [html.Summary("Chart options"), kept(options, place.visit), html.Small(_ABOUT_TERMS)]
    parts = [
        toolbar(class_field("summary-class", model, place, "All classes")),
        chart("importance"),
        html.P(about, className="muted"),
        html.Details(folded, id="summary-options", className="options"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash, workspace: Workspace) -> None:
    names = ("search", "count", "by", "scale", "class")

    @app.callback(
        *chart_outputs("importance"),
        Output("summary-scale-field", "hidden"),
        *(Input(f"summary-{name}", "value") for name in names),
        Input("findings", "children"),
        State("context", "data"),
    )
    def draw(
        search: str | None,
        count: str,
        by: str,
        scale: str,
        klass: int | str,
        _: Any,
        ids: dict[str, str],
    ) -> Any:
        model = with_suggested_groups(shown_model(workspace, ids["model"]))
        figure = importance_figure(
            model,
            chosen_class(klass),
            show_all=count == "all",
            search=search or "",
            by=by,
            scale=scale,
        )
        return *drawn(figure), drawn_scale(model, by, OUTCOME) == drawn_scale(model, by, SCORE)

    @app.callback(
        Input("importance", "clickData"),
        State("summary-class", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def open_term(click: dict[str, Any] | None, klass: int | str, ids: dict[str, str]) -> None:
        if click and (opens := click["points"][0].get("customdata")):
            page = "pairs" if opens[1] == "pair" else "features"
            go(url(page, **ids, term=opens[0], **{"class": chosen_class(klass)}))

    keep_in_url(app, "class", "summary-class", as_step=False)
