"""Double lift: this model against another, or against a column such as the current prices."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.expectation_words import double_lift_sentence
from dashboard.charts.expectations import double_lift_figure
from dashboard.services.judging import Judged, judged, model_as_rival, rival_models
from dashboard.services.model_labels import distinctions, labelled
from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import field, keep_in_url, menu, switch, toolbar
from dashboard.ui.components.messages import notice
from ebm_engine import EBMError
from ebm_engine.evaluation import double_lift_table
from ebm_engine.text import count

_MODEL, _COLUMN = "model", "column"
_SCALED, _RATE = "scaled", "rate"
_LEVELS = {_SCALED: "Scaled to this model's total", "own": "As it is"}
_AMOUNTS = {"row": "For the row's own exposure", _RATE: "Per unit of exposure"}
_ABOUT = (
    "The rows are put in order of how far the two disagree. The line that follows the dots is the "
    "better prediction."
)


def card(workspace: Workspace, test: Judged, place: Place) -> html.Section | None:
    assert place.model
    model, query = test.model, place.query
    features = {feature.name for feature in model.features}
    models = rival_models(workspace, place.model)
    traits = distinctions([place.model, *models], model.title)
    choices = {
        f"{_MODEL}:{one.id}": f"Model: {labelled(one.name, traits[one.id])}" for one in models
    }
    choices |= {
        f"{_COLUMN}:{name}": f"Column: {model.title(name)}"
        for name in sorted(test.number_columns, key=features.__contains__)
    }
    if not choices:
        return None
    chosen = query["other"] if query.get("other") in choices else None
    placeholder = "Choose another model, or a column of current prices or predictions"
    level, amount = (
        switch(f"rival-{name}", own, query[name] if query.get(name) in own else None)
        for name, own in (("level", _LEVELS), ("amount", _AMOUNTS))
    )
    controls = toolbar(
        field("The column's level", level),
        field("The column's amounts are", amount, hidden=not model.is_rate),
    )
    parts = [
        html.H2("Is it better than what you have?"),
        html.Div(id="rival-answer", className="stack", role="status"),
        toolbar(
            field("Against", menu("rival", choices, chosen, placeholder=placeholder), wide=True)
        ),
        html.Div(id="rival-chart", className="stack"),
        html.Details(
            [html.Summary("Options"), controls],
            className="options",
            id="rival-options",
            hidden=True,
        ),
    ]
    return html.Section(parts, className="card")


def _compared(
    workspace: Workspace, model_id: str, test: Judged, rival: str, bands: int, how: set[str]
) -> tuple[Any, Any]:
    kind, _, name = rival.partition(":")
    rebase = kind == _COLUMN and _SCALED in how
    if kind == _MODEL:
        title, (other, remark) = "the other model", model_as_rival(workspace, model_id, name, test)
    else:
        title, other = test.model.title(name), test.column_as_rival(name, _RATE in how)
        remark = "The column is scaled to this model's total, so only its pattern counts." * rebase
    table = double_lift_table(test.rows, other, bands, rebase)
    if (used := int(table["rows"].sum())) < len(test.rows):
        remark += f" It rests on {count(used, 'test row')} of {len(test.rows):,}."
    answer = html.P(
        [double_lift_sentence(test.model, table, title), " ", remark], className="answer"
    )
    legend = "The other model" if kind == _MODEL else title
    figure = double_lift_figure(test.model, test.klass, table, legend)
    return answer, [chart("double-lift", figure), html.P(_ABOUT, className="muted")]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("rival-answer", "children"),
        Output("rival-chart", "children"),
        Output("rival-options", "hidden"),
        *(Input(name, "value") for name in ("rival", "band-count", "rival-level", "rival-amount")),
        Input("curves-class", "value", allow_optional=True),
        State("context", "data"),
    )
    def draw(rival: str | None, bands: int, *given: Any) -> Any:
        if rival is None:
            return None, None, True
        *how, chosen, ids = given
        test, is_model = judged(workspace, ids["model"], chosen), rival.startswith(_MODEL)
        try:
            return *_compared(workspace, ids["model"], test, rival, bands, set(how)), is_model
        except EBMError as error:
            return notice(str(error), "doubt"), None, is_model

    keep_in_url(app, "other", "rival")
    for name in ("level", "amount"):
        keep_in_url(app, name, f"rival-{name}", as_step=False)
