"""Summary: test metrics beside the baseline, the findings, and the importance chart."""

from typing import Any

from dash import Dash, Input, State, html

from dashboard.charts.importance import TOP, importance_figure
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components import findings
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
from dashboard.ui.components.history import history_card
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.metrics import metric_cards
from dashboard.wording import objective_sentence, split_sentence, staleness


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    remarks = staleness(model)
    if history := workspace.models.history(place.model.id):
        remarks += history.warnings
        remarks += ["Training was stopped early, so a full run may do better."] * history.stopped
    scope = ", on the test rows" * bool(model.test_metrics)
    about = objective_sentence(model) + (f" {split_sentence(model)}" if model.test_metrics else "")
    heading = [
        html.H2(f"Predicting {place.model.subject}{scope}"),
        html.A(
            "Download model", href=f"_download/{place.model.id}", download="", className="button"
        ),
    ]
    metrics = [
        html.Div(heading, className="split"),
        metric_cards(model),
        html.P(about, className="muted"),
        *(notice(remark, "doubt") for remark in remarks),
    ]
    earlier = html.A("Compare with the version before", href=place.link("compare", view="models"))
    return [
        html.Section(metrics, className="card"),
        history_card(model, earlier if place.model.before else None),
        findings.panel(workspace, place),
        html.Section(
            [
                kept(
                    toolbar(
                        field("Find", search_box("summary-search", "Part of a name")),
                        field("Show", switch("summary-count", {"top": f"Top {TOP}", "all": "All"})),
                        field(
                            "Bars",
                            switch("summary-by", {"term": "By term", "feature": "By feature"}),
                        ),
                        class_field("summary-class", model, place, "All classes"),
                    ),
                    place.visit,
                ),
                chart("importance"),
                html.P("Click a bar to open its term.", className="muted"),
            ],
            className="card",
        ),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    controls = [Input(f"summary-{name}", "value") for name in ("search", "count", "by", "class")]

    @app.callback(
        *chart_outputs("importance"),
        *controls,
        Input("findings", "children"),
        State("context", "data"),
    )
    def draw(
        search: str | None, count: str, by: str, klass: int | str, _: Any, ids: dict[str, str]
    ) -> Any:
        model = workspace.models.with_open_findings(ids["model"])
        return drawn(
            importance_figure(
                model,
                chosen_class(klass),
                show_all=count == "all",
                search=search or "",
                by_feature=by == "feature",
            )
        )

    @app.callback(
        Input("importance", "clickData"),
        State("summary-class", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def open_term(click: dict[str, Any] | None, klass: int | str, ids: dict[str, str]) -> None:
        if click and (opens := click["points"][0].get("customdata")):
            go(
                url(
                    "pairs" if opens[1] == "pair" else "features",
                    **ids,
                    term=opens[0],
                    **{"class": chosen_class(klass)},
                )
            )

    findings.register(app, workspace)
    keep_in_url(app, "class", "summary-class", as_step=False)
