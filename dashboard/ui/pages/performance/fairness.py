"""The model's results for each group of any column, and what makes two groups' scores differ."""

import json
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, html

from dashboard.charts.classes import calibration_figure
from dashboard.charts.differences import gap_figure
from dashboard.charts.theme import SERIES, message_figure
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, menu, toolbar
from dashboard.ui.components.table import small_table, with_interval
from dashboard.wording import percent, weights_remark
from ebm_engine import Performance
from ebm_engine.evaluation import segments
from ebm_engine.model import class_names, outcome_name
from ebm_engine.studies import TEST
from ebm_engine.text import number_text

_RATES = {
    "actual_rate": "Actual rate",
    "selection_rate": "Selection rate",
    "false_negative_rate": "False negative rate",
    "false_positive_rate": "False positive rate",
    "precision": "Precision",
    "calibration_error": "Mean probability less actual rate",
}
_MEANS = {
    "mean_actual": "Mean actual",
    "mean_predicted": "Mean predicted",
    "mean_error": "Predicted less actual",
    "mean_absolute_error": "MAE",
}


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    features = {feature.name for feature in scored.model.features}
    choices = {
        name: name + " (not in the model)" * (name not in features) for name in scored.data.columns
    }
    wanted = place.query.get("column")
    column = menu(
        "fair-column",
        choices,
        wanted if wanted in choices else None,
        placeholder="Choose a column",
        searchable=True,
    )
    controls = toolbar(
        field("Compare the groups of", column, wide=True),
        class_field("fair-class", scored.model, place),
    )
    return [
        html.Section([controls, html.Div(id="fair-groups", className="stack")], className="card")
    ]


def _test_column(scored: ScoredRows, name: str) -> pd.Series:
    return scored.data[name][scored.having(TEST)]


def _label(scored: ScoredRows, chosen: int) -> str | None:
    return class_names(scored.model)[chosen] if scored.model.is_multiclass else None


def _groups(scored: ScoredRows, name: str, chosen: int, ids: dict[str, str]) -> list[Any]:
    model, column, label = scored.model, _test_column(scored, name), _label(scored, chosen)
    table = scored.performance().by_group(column, label)
    lines, figures = table.to_dict("records"), _MEANS if model.classes is None else _RATES
    text: Any = (lambda value: number_text(value, 4)) if model.classes is None else percent
    cells = [
        [
            html.A(
                line["group"],
                href=url("rows", **ids, among=json.dumps({"column": name, "group": line["group"]})),
            ),
            f"{line['rows']:,}",
            *(with_interval(line, figure, text) for figure in figures),
        ]
        for line in lines
    ]
    outcome, largest = (
        outcome_name(model, chosen),
        table.nlargest(len(SERIES), "rows")["group"].tolist(),
    )
    parts = [
        html.P(
            f"Test rows, for {outcome}, with 95% intervals.{weights_remark(model)}",
            className="muted",
        ),
        small_table("fair-table", [name, "Rows", *figures.values()], cells),
        *(
            html.P(f"{line['group']}: {line['note']}", className="muted")
            for line in lines
            if line["note"]
        ),
    ]
    if model.classes is not None:
        rows, groups = scored.known(TEST), segments(column)
        curves = {
            one: Performance(model, rows.take(groups.rows(one))).calibration(label)
            for one in largest
        }
        title = "Calibration by group" + f": the {len(largest)} largest" * (
            len(largest) < len(table)
        )
        parts.append(chart("fair-calibration", calibration_figure(curves, None, outcome, title)))
    sides = [
        field(words, menu(f"fair-{side}", table["group"].tolist(), group), wide=True)
        for side, words, group in (
            ("first", "Explain the scores of", largest[:2][-1]),
            ("second", "Against those of", largest[0]),
        )
    ]
    about = (
        "The bars sum exactly to the gap. A large bar for another column marks a proxy: dropping "
        "this column would not remove it."
    )
    return [*parts, toolbar(*sides), chart("fair-gap"), html.P(about, className="muted")]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    @app.callback(
        Output("fair-groups", "children"),
        Input("fair-column", "value"),
        Input("fair-class", "value"),
        context,
    )
    def draw_groups(name: str | None, chosen: int, ids: dict[str, str]) -> Any:
        if name is None:
            return html.P(
                "Any column will do, whether the model uses it or not.", className="muted"
            )
        return _groups(ScoredRows.of(workspace, ids["model"]), name, chosen, ids)

    @app.callback(
        *chart_outputs("fair-gap"),
        *(Input(f"fair-{side}", "value") for side in ("first", "second")),
        *(State(f"fair-{name}", "value") for name in ("column", "class")),
        context,
    )
    def draw_gap(first: str, second: str, name: str, chosen: int, ids: dict[str, str]) -> Any:
        if first == second:
            return drawn(message_figure("A gap needs two different groups."))
        scored = ScoredRows.of(workspace, ids["model"])
        table = scored.performance().gap(
            _test_column(scored, name), first, second, _label(scored, chosen)
        )
        return drawn(gap_figure(scored.model, chosen, table, (first, second)))

    keep_in_url(app, "column", "fair-column")
    keep_in_url(app, "class", "fair-class", as_step=False)
