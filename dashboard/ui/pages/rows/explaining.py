"""The card that says why the chosen row got its prediction."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard.charts.rows import TOP, contributions_figure
from dashboard.charts.theme import message_figure
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components import reasons
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import (
    chosen_class,
    class_field,
    field,
    keep_in_url,
    menu,
    switch,
    toolbar,
)
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import go
from ebm_engine.explain import RowAccount, baseline_sentence, reasons_sentence
from ebm_engine.model import Model
from ebm_engine.scoring import ReasonStyle, reason_style

_CHOICES = ("row-class", "row-by", "row-scale", "row-toward")
_ABOUT_FACTORS = "This model's effects multiply: the prediction is the baseline times every factor."
_ABOUT_AMOUNTS = "The amounts share out the gap between the two."
_ABOUT_SHAPES = "A shape's factors differ: they are against its reference, and omit pairs."


def asked(place: Place, parameter: str, choices: Mapping[str, str]) -> str:
    """Give the choice that the URL names, or else the first."""
    wanted = place.query.get(parameter, "")
    return wanted if wanted in choices else next(iter(choices))


def panel(model: Model, place: Place, absent: html.Div | None) -> list[Any]:
    sides, scales, divisions = reasons.sides(model), reasons.scales(model), reasons.divisions(model)
    side = menu("row-toward", sides, asked(place, "toward", sides))
    scale = switch("row-scale", scales, asked(place, "scale", scales))
    by = switch("row-by", divisions, asked(place, "by", divisions))
    steps = [html.Button("Previous", id="rows-previous"), html.Button("Next", id="rows-next")]
    options = toolbar(
        field("By", not_kept(by)),
        field("As", switch("row-style", {"bars": "Bars", "waterfall": "Waterfall"})),
        field("How many", switch("row-count", {"top": f"Top {TOP}", "all": "All"})),
    )
    return [
        toolbar(
            html.H2(id="row-title", className="grow"),
            class_field("row-class", model, place, "The predicted one"),
            field("Reasons", not_kept(side)),
            field("In", not_kept(scale), hidden=model.loss.link.is_additive),
            html.Div(steps, className="buttons"),
        ),
        html.Div(absent, id="row-absent", hidden=not absent),
        html.P(id="row-reasons", className="answer"),
        chart("contributions"),
        html.P(id="row-about", className="muted"),
        html.Div(id="row-formulas", className="stack", hidden=not model.used_formulas),
        html.Details(
            [html.Summary("Chart options"), options, html.Small(reasons.ABOUT_TERMS)],
            id="row-options",
            className="options",
        ),
    ]


def chosen_style(model: Model, by: str, scale: str, side: str = reasons.BOTH_WAYS) -> ReasonStyle:
    style = reason_style(model, by, scale, reasons.toward(model, side))
    return style or reasons.usual_style(model)


def class_in_question(model: Model, klass: int | str, side: str) -> int | None:
    """Among three or more classes, the one that the reasons are toward is the page's subject."""
    if model.is_multiclass and reasons.toward(model, side) is not None:
        return int(side)
    return chosen_class(klass)


def _about(account: RowAccount) -> str:
    model, said = account.model, [baseline_sentence(account)]
    if account.is_in_outcome_units:
        said += ["A point is one percentage point."] * (model.predicts_chances)
    elif model.is_multiclass:
        said.append("Each class has a score, and its chance depends on the others' scores too.")
    elif model.classes is not None:
        said.append("Log-odds are the scale on which the model adds: +0.7 doubles the odds.")
    elif model.is_survival:
        said.append("The model adds up log hazard ratios: +0.7 doubles the hazard at any time.")
    else:
        said.append("Log units are the scale on which the model adds: +0.1 is about 10% more.")
    if account.factors is not None:
        said += [_ABOUT_FACTORS, *[_ABOUT_AMOUNTS] * account.is_in_outcome_units, _ABOUT_SHAPES]
    return " ".join([*said, "Click a bar to see this row on its shape."])


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    @app.callback(
        *chart_outputs("contributions"),
        *(Output(f"row-{name}", "children") for name in ("title", "reasons", "about")),
        Output("row-absent", "hidden"),
        Output("row-class", "disabled"),
        Input("row-chosen", "data"),
        *(Input(name, "value") for name in (*_CHOICES, "row-style", "row-count")),
        context,
    )
    def draw(
        chosen: dict[str, int] | None,
        klass: int | str,
        by: str,
        scale: str,
        side: str,
        form: str,
        count: str,
        ids: dict[str, str],
    ) -> Any:
        if chosen is None:
            return *drawn(message_figure("No row matches.")), "", "", "", no_update, no_update
        scored, row = ScoredRows.at(workspace, ids), chosen["row"]
        style = chosen_style(scored.model, by, scale, side)
        account = scored.account(row, chosen_class(klass), style)
        figure = contributions_figure(
            scored.model,
            account,
            scored.actual(row),
            waterfall=form == "waterfall",
            show_all=count == "all",
        )
        texts = scored.title(row), reasons_sentence(account), _about(account)
        return *drawn(figure), *texts, True, account.is_one_sided

    @app.callback(
        Input("contributions", "clickData"),
        State("row-chosen", "data"),
        State("row-class", "value"),
        State("row-toward", "value"),
        context,
        prevent_initial_call=True,
    )
    def open_term(
        click: dict[str, Any] | None,
        chosen: dict[str, int],
        klass: int | str,
        side: str,
        ids: dict[str, str],
    ) -> None:
        if click and (opens := click["points"][0].get("customdata")):
            scored, row = ScoredRows.at(workspace, ids), chosen["row"]
            wanted = class_in_question(scored.model, klass, side)
            shown = scored.account(row, wanted, ReasonStyle()).klass
            page = "pairs" if opens[1] == "pair" else "features"
            go(url(page, **ids, term=opens[0], row=row + 1, **{"class": shown or None}))

    for control in _CHOICES:
        keep_in_url(app, control.removeprefix("row-"), control, as_step=False)
