"""Where the model is off: actual against expected, by prediction and by any one or two columns."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.expectation_words import expectation_sentence, lift_sentence, total_sentence
from dashboard.charts.expectations import by_column_figure, by_two_columns_figure, lift_figure
from dashboard.services.judging import Judged, chart_groups, judged
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import field, keep_in_url, menu, switch, toolbar
from dashboard.ui.components.messages import go
from dashboard.ui.components.metrics import ranking_cards
from dashboard.ui.pages.performance.columns import column_choices
from dashboard.wording import weights_remark
from ebm_engine.evaluation import expectation_table, lift_table, line_kind
from ebm_engine.text import count

_NO_COLUMN = ""
_BANDS = {5: "5", 10: "10", 20: "20"}
_ROWS_FOR_TEN_BANDS = 200


def lift_card(test: Judged, place: Place) -> html.Section:
    usual = 10 if len(test.rows) >= _ROWS_FOR_TEN_BANDS else 5
    bands = next((one for one in _BANDS if str(one) == place.query.get("bands")), usual)
    parts = [
        html.H2("Does it tell high from low?"),
        html.P(id="bands-answer", className="answer"),
        html.Div([chart("bands"), html.Div(id="ranking", className="stack")], className="ranked"),
        html.Details(
            [html.Summary("Options"), toolbar(field("Bands", switch("band-count", _BANDS, bands)))],
            className="options",
        ),
    ]
    return html.Section(parts, className="card")


def columns_card(test: Judged, place: Place) -> html.Section:
    choices = column_choices(test.model, test.columns)
    first, second = (place.query.get(name) for name in ("by", "and"))
    menus = (
        menu(
            "off-by", choices, first if first in choices else test.worst_column or test.columns[0]
        ),
        menu(
            "off-and",
            {_NO_COLUMN: "No second column"} | choices,
            second if second in choices else _NO_COLUMN,
        ),
    )
    about = (
        "It opens at the feature by which the model is most off. Even a perfect model looks off in "
        "about one group in 20. Click a group to open its rows."
    )
    parts = [
        html.H2("Where is it off?"),
        html.P(id="off-answer", className="answer", role="status"),
        toolbar(field("By", menus[0], wide=True), field("And by", menus[1], wide=True)),
        chart("off"),
        html.P(about, className="muted"),
    ]
    return html.Section(parts, className="card")


def _by_columns(test: Judged, names: list[str]) -> list[Any]:
    model, columns = test.model, [test.data[name] for name in names]
    groups = chart_groups(columns)
    table = expectation_table(test.rows, groups)
    if len(names) == 1:
        is_ordered = line_kind(columns[0]) is not None
        figure = by_column_figure(model, test.klass, table, names[0], is_ordered)
    else:
        figure = by_two_columns_figure(model, table, names, [one.labels for one in groups])
    return [expectation_sentence(model, test.klass, table, names), *drawn(figure)]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")
    chosen_class = Input("curves-class", "value", allow_optional=True)  # a regression has none

    @app.callback(
        Output("bands-answer", "children"),
        Output("ranking", "children"),
        *chart_outputs("bands"),
        Input("band-count", "value"),
        chosen_class,
        context,
    )
    def draw_lift(bands: int, chosen: int | None, ids: dict[str, str]) -> Any:
        test = judged(workspace, ids["model"], chosen)
        model, klass, table = test.model, test.klass, lift_table(test.rows, bands)
        said = [
            lift_sentence(model, klass, table),
            total_sentence(model, klass, expectation_table(test.rows, [])),
        ]
        about = f"On the {count(len(test.rows), 'test row')}.{weights_remark(model)}"
        ranking = [*ranking_cards(model, test.ranking), html.P(about, className="muted")]
        return " ".join(said), ranking, *drawn(lift_figure(model, klass, table))

    @app.callback(
        Output("off-answer", "children"),
        *chart_outputs("off"),
        Input("off-by", "value"),
        Input("off-and", "value"),
        chosen_class,
        context,
    )
    def draw_columns(first: str, second: str, chosen: int | None, ids: dict[str, str]) -> Any:
        names = [first] if second in (_NO_COLUMN, first) else [first, second]
        return _by_columns(judged(workspace, ids["model"], chosen), names)

    @app.callback(Input("off", "clickData"), context, prevent_initial_call=True)
    def open_rows(click: Any, ids: dict[str, str]) -> None:
        if click and (among := click["points"][0].get("customdata")):
            go(url("rows", **ids, among=among))

    keep_in_url(app, "by", "off-by")
    keep_in_url(app, "and", "off-and")
    keep_in_url(app, "bands", "band-count", as_step=False)
