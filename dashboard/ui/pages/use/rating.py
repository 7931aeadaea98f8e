"""The Rating table tab: the base rate, the download, and the two ways to new rates."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.history import history_card
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import empty_state, go, notice
from dashboard.ui.pages.use import rating_review, relativities
from dashboard.ui.pages.use.figure_tables import download, download_parts
from dashboard.ui.pages.use.rating_query import (
    KEEP_RATE,
    KEEP_TOTAL,
    NUMBERS,
    SET_RATE,
    Query,
    address,
    adjustment,
    base_levels,
    table_at,
    without_review,
)
from dashboard.wording import per_exposure
from ebm_engine import EBMError
from ebm_engine.export import RATING, RatingTable
from ebm_engine.model import amount_text, outcome_name

_BASE_RATE = {KEEP_TOTAL: "Keep the total", KEEP_RATE: "Leave as it is", SET_RATE: "Set it"}
_EXAMPLES = {"lowest": "such as 0.5", "highest": "such as 3", "step": "such as 0.01", "rate": ""}
_FORM = (*NUMBERS, "only", "keep")
_UPLOAD = (
    "Download the workbook, change its shaded cells, and drop it here. You see what changes, and "
    "for how many rows, before anything is saved."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    query = {**place.query, "model": place.model.id}
    try:
        table = table_at(workspace, place.model.id, query)
    except EBMError as error:
        action = "Train", place.link("train")
        return [empty_state("This model has no rating table", str(error), action)]
    zone = drop_zone(
        "Drop the edited workbook here, or choose it", f"_upload/rating/{place.model.id}", "Excel"
    )
    parts = [
        rating_review.layout(workspace, query),
        [*_summary(table), *relativities.layout(table, query)],
        _form(table, {} if "run" in query else query),
        [html.H2("Edit in Excel"), html.P(_UPLOAD, className="muted"), *zone],
    ]
    cards = [html.Section(part, className="card") for part in parts if part]
    return [*cards, history_card(table.model), dcc.Store(id="rating-query", data=query)]


def _summary(table: RatingTable) -> list[Any]:
    model = table.model
    answer = (
        f"The base rate is {amount_text(model, table.base_rate, 6)}{per_exposure(model)}, for a "
        f"row with every base level. {table.formula}"
    )
    button = html.Button("Download the workbook", id="rating-download", className="primary")
    return [
        html.Div([html.H2(f"Rating table for {outcome_name(model)}"), button], className="split"),
        html.P(answer, id="rating-answer", className="answer"),
        *download_parts("rating"),
    ]


def _form(table: RatingTable, query: Query) -> list[Any]:
    model, keep = table.model, query.get("keep", KEEP_TOTAL)
    boxes = {
        name: field(
            label,
            dcc.Input(
                query.get(name, ""),
                id=f"rating-{name}",
                placeholder=_EXAMPLES[name],
                autoComplete="off",
            ),
            hidden=name == "rate" and keep != SET_RATE,
        )
        for name, label in NUMBERS.items()
    }
    terms = {"": "Every table"} | dict(zip(model.term_names, model.term_titles, strict=True))
    fields = toolbar(
        *(boxes[name] for name in ("lowest", "highest", "step")),
        field("In", menu("rating-only", terms, query.get("only", ""))),
        field("Base rate", menu("rating-keep", _BASE_RATE, keep)),
        boxes["rate"],
        html.Button("Review", id="rating-preview", className="primary"),
    )
    return [html.H2("Cap, round and rebalance"), not_kept(fields), html.Div(id="rating-form-fault")]


def register(app: Dash, workspace: Workspace) -> None:
    relativities.register(app, workspace)
    rating_review.register(app, workspace)

    @app.callback(
        Output("rating-rate-field", "hidden"),
        Input("rating-keep", "value"),
        prevent_initial_call=True,
    )
    def offer_rate(keep: str) -> bool:
        return keep != SET_RATE

    @app.callback(
        Output("rating-form-fault", "children"),
        Input("rating-preview", "n_clicks"),
        State("rating-query", "data"),
        State("rating-term", "value"),
        *(State(f"rating-{name}", "value") for name in _FORM),
        prevent_initial_call=True,
    )
    def preview(_: int, query: Query, term: str, *values: str | None) -> Any:
        form = {name: value or "" for name, value in zip(_FORM, values, strict=True)}
        try:
            adjustment(form)
        except EBMError as error:
            return notice(str(error))
        go(address(without_review(query), **form, term=term))
        return no_update

    @app.callback(
        Output("rating-file", "data"),
        Output("rating-fault", "children"),
        Input("rating-download", "n_clicks"),
        State("rating-query", "data"),
        running=[(Output("rating-status", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def send(_: int, query: Query) -> Any:
        chosen = base_levels(workspace.models.model(query["model"]), query)
        return download(workspace, query["model"], RATING, base_levels=chosen)
