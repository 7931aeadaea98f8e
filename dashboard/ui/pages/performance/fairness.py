"""The model's results for each group of a column, and why two groups' predictions differ."""

import json
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, html

from dashboard.charts.classes import calibration_figure
from dashboard.charts.theme import SERIES
from dashboard.services.changes import change_among, question_about
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components import change
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import class_field, field, keep_in_url, menu, toolbar
from dashboard.ui.components.table import small_table, with_interval
from dashboard.ui.pages.performance.columns import column_choices
from dashboard.wording import shortened, weights_remark
from ebm_engine import Performance
from ebm_engine.evaluation import group_title, segments
from ebm_engine.model import BY_GROUP, amount_text, class_names, outcome_name
from ebm_engine.studies import TEST

_RATES = {
    "actual_rate": "Actual rate",
    "selection_rate": "Selection rate",
    "false_negative_rate": "False negative rate",
    "false_positive_rate": "False positive rate",
    "precision": "Precision",
    "calibration_error": "Mean probability less actual rate",
}
_EVENTS = {
    "mean_actual": "Seen to have it, while followed",
    "mean_predicted": "Expected, while followed",
    "mean_error": "Expected less seen",
}
_MEANS = {
    "mean_actual": "Mean actual",
    "mean_predicted": "Mean predicted",
    "mean_error": "Predicted less actual",
    "mean_absolute_error": "MAE",
}


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    choices = column_choices(scored.model, scored.data.columns)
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
    figures = _EVENTS if model.is_survival else figures
    titles = {group: group_title(model, name, group) for group in table["group"]}
    text = partial(amount_text, model)
    cells = [
        [
            html.A(
                titles[line["group"]],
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
            f"Test rows, for {outcome}, with 95% intervals.{weights_remark(model)}"
            + f" It predicts the {model.loss.estimates}, so the two means need not agree."
            * (not model.loss.has_totals),
            className="muted",
        ),
        small_table("fair-table", [model.title(name), "Rows", *figures.values()], cells),
        *(
            html.P(f"{titles[line['group']]}: {line['note']}", className="muted")
            for line in lines
            if line["note"]
        ),
    ]
    if model.classes is not None:
        rows, groups = scored.known(TEST), segments(column)
        curves = {
            titles[one]: Performance(model, rows.take(groups.rows(one))).calibration(label)
            for one in largest
        }
        title = "Calibration by group" + f": the {len(largest)} largest" * (
            len(largest) < len(table)
        )
        parts.append(chart("fair-calibration", calibration_figure(curves, None, outcome, title)))
    sides = [
        field(words, menu(f"fair-{side}", titles, group), wide=True)
        for side, words, group in (
            ("first", "Explain the predictions for", largest[:2][-1]),
            ("second", "Against those for", largest[0]),
        )
    ]
    about = (
        "The bars add up exactly to the predicted gap. A large bar for another column marks a "
        "proxy: dropping this column would not remove it."
    )
    return [
        *parts,
        toolbar(*sides),
        change.answer("fair-gap"),
        chart("fair-gap"),
        html.P(about, className="muted"),
    ]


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
        *change.outputs("fair-gap"),
        *(Input(f"fair-{side}", "value") for side in ("first", "second")),
        *(State(f"fair-{name}", "value") for name in ("column", "class")),
        context,
    )
    def draw_gap(first: str, second: str, name: str, chosen: int, ids: dict[str, str]) -> Any:
        if first == second:
            return change.refused("A gap needs two different groups.")
        scored = ScoredRows.of(workspace, ids["model"])
        model = scored.model
        groups, sides = segments(_test_column(scored, name)), np.tile(scored.having(TEST), (2, 1))
        sides[sides] = np.append(groups.rows(second), groups.rows(first))
        column, question = (
            shortened(model.title(name), 40),
            question_about(model, BY_GROUP, chosen),
        )
        return change.shown(
            lambda: change_among(workspace, ids["model"], question, *sides),
            [f"{column} {group_title(model, name, group)}" for group in (second, first)],
        )

    keep_in_url(app, "column", "fair-column")
    keep_in_url(app, "class", "fair-class", as_step=False)
