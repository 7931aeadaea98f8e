"""A classifier's metrics, curves, confusion matrix and cut-off."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.charts.classes import CURVES, calibration_figure, confusion_figure, curve_figure
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, toolbar
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.metrics import interval_cards
from dashboard.ui.components.table import small_table, with_interval
from dashboard.ui.components.typed import typed_number
from dashboard.wording import percent
from ebm_engine import EBMError
from ebm_engine.model import class_names, outcome_name
from ebm_engine.studies import TEST, TRAINING, with_cutoff

_CHARTS = (*CURVES, "calibration")


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    model, performance = scored.model, scored.performance()
    if model.is_multiclass:
        beside = _per_class(performance.per_class())
        matrix = chart("confusion", confusion_figure(performance.confusion(), model.cutoff))
    else:
        beside, matrix = _cutoff_controls(scored), chart("confusion")
    curves = [
        toolbar(class_field("curves-class", model, place)),
        html.Div([chart(name) for name in _CHARTS], className="halves"),
        html.P("Click a point to open its rows.", className="muted"),
    ]
    return [
        html.Section(interval_cards(model, performance), className="card"),
        html.Section(html.Div([matrix, beside], className="halves"), className="card"),
        html.Section(curves, className="card"),
    ]


def _per_class(table: Any) -> html.Div:
    table = table.assign(
        **{
            f"recall{a}": 1 - table[f"false_negative_rate{b}"]
            for a, b in (("", ""), ("_lower", "_upper"), ("_upper", "_lower"))
        }
    )
    lines = table.to_dict("records")
    cells = [
        [
            line["class"],
            f"{line['rows']:,}",
            with_interval(line, "recall", percent),
            with_interval(line, "precision", percent),
            f"{line['auc']:.3f}" if np.isfinite(line["auc"]) else "undefined",
        ]
        for line in lines
    ]
    notes = [
        html.P(f"{line['class']}: {line['note']}", className="muted")
        for line in lines
        if line["note"]
    ]
    return html.Div(
        [small_table("per-class", ["Class", "Rows", "Recall", "Precision", "AUC"], cells), *notes]
    )


def _cutoff_controls(scored: ScoredRows) -> html.Div:
    positive = class_names(scored.model)[1]
    slider = dcc.Slider(
        0, 1, 0.0001, value=scored.model.cutoff, marks={0: "0", 0.5: "0.5", 1: "1"}, id="cutoff"
    )
    costs = [
        field(f"Cost of a false “{positive[:14]}”", dcc.Input("1", id="cost-false"), wide=True),
        field(f"Cost of a missed “{positive[:14]}”", dcc.Input("5", id="cost-missed"), wide=True),
    ]
    parts = [
        field(f"Predict {positive} when its probability is above", slider),
        html.P(id="cutoff-figures", role="status"),
        toolbar(*costs),
        html.Div(
            [
                html.Button("Suggest for F1", id="suggest-f1"),
                html.Button("Suggest for costs", id="suggest-costs"),
                html.Button("Save cut-off", id="cutoff-save", className="primary"),
            ],
            className="buttons",
        ),
        html.Div(
            html.P(
                "Suggestions use out-of-bag predictions on the training rows, so the test rows "
                "stay a fair check.",
                className="muted",
            ),
            id="cutoff-advice",
        ),
    ]
    return html.Div(parts, className="stack")


def _at_cutoff(counts: Any) -> str:
    (right, false), (missed, found) = counts.tolist()

    def share(name: str, part: int, whole: int, why: str) -> str:
        return f"{name} {part / whole:.1%}" if whole else f"{name} undefined ({why})"

    return " · ".join(
        [
            share("Precision", found, found + false, "no row is picked"),
            share("recall", found, found + missed, "no row is positive"),
            share("F1", 2 * found, 2 * found + false + missed, "no row is positive or picked"),
            share("accuracy", right + found, right + false + missed + found, ""),
        ]
    )


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    @app.callback(
        *(output for name in _CHARTS for output in chart_outputs(name)),
        Input("curves-class", "value"),
        context,
    )
    def draw_curves(chosen: int, ids: dict[str, str]) -> list[Any]:
        scored = ScoredRows.of(workspace, ids["model"])
        model, performance, klass = (
            scored.model,
            scored.performance(),
            chosen if scored.model.is_multiclass else 1,
        )
        label, outcome = class_names(model)[klass], outcome_name(model, klass)
        table, cutoff = performance.curves(label), None if model.is_multiclass else model.cutoff
        figures = [curve_figure(kind, table, klass, outcome, cutoff) for kind in CURVES]
        figures.append(
            calibration_figure({"Test rows": performance.calibration(label)}, klass, outcome)
        )
        return [part for figure in figures for part in drawn(figure)]

    @app.callback(
        *chart_outputs("confusion"),
        Output("cutoff-figures", "children"),
        Output("cutoff-save", "disabled"),
        Input("cutoff", "value"),
        context,
    )
    def draw_matrix(cutoff: float, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        table, saved = scored.performance().confusion(cutoff), scored.model.cutoff
        said = f"{_at_cutoff(table.to_numpy())}, by row counts. The saved cut-off is {saved:g}."
        return *drawn(confusion_figure(table, cutoff)), said, cutoff == saved

    @app.callback(
        Output("cutoff", "value"),
        Output("cutoff-advice", "children"),
        Input("suggest-f1", "n_clicks"),
        Input("suggest-costs", "n_clicks"),
        State("cost-false", "value"),
        State("cost-missed", "value"),
        context,
        prevent_initial_call=True,
    )
    def suggest(_: int, __: int, false: str, missed: str, ids: dict[str, str]) -> Any:
        try:
            by_cost = ctx.triggered_id == "suggest-costs"
            costs = (
                (typed_number("A cost", false), typed_number("A cost", missed)) if by_cost else None
            )
            cutoff = ScoredRows.of(workspace, ids["model"]).suggest_cutoff(costs)
        except EBMError as error:
            return no_update, notice(str(error))
        aim = "costs least" if by_cost else "gives the best F1"
        return cutoff, notice(
            f"{cutoff:g} {aim} on the out-of-bag predictions. It is not saved yet.", "plain"
        )

    @app.callback(
        Input("cutoff-save", "n_clicks"),
        State("cutoff", "value"),
        context,
        prevent_initial_call=True,
    )
    def save(_: int, cutoff: float, ids: dict[str, str]) -> None:
        scored = ScoredRows.of(workspace, ids["model"])
        model = with_cutoff(
            workspace.models.model(ids["model"]), cutoff, scored.known(TRAINING), scored.known(TEST)
        )
        workspace.models.rewrite(ids["model"], model)
        go(url("performance", **ids), replace=True)

    @app.callback(
        *(Input(name, "clickData") for name in (*_CHARTS, "confusion")),
        context,
        prevent_initial_call=True,
    )
    def open_rows(*given: Any) -> None:
        if (click := ctx.triggered[0]["value"]) and (among := click["points"][0].get("customdata")):
            go(url("rows", **given[-1], among=among))

    keep_in_url(app, "class", "curves-class", as_step=False)
