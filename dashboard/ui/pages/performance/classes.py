"""A classifier's metrics, curves, confusion matrix and cut-off."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.charts.classes import CURVES, calibration_figure, confusion_figure, curve_figure
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, toolbar
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.metrics import interval_cards
from dashboard.ui.components.table import small_table, with_interval
from dashboard.ui.components.typed import typed_number
from dashboard.wording import shortened
from ebm_engine import EBMError, ParameterError
from ebm_engine.model import class_names, class_titles, outcome_name, percent
from ebm_engine.text import number_text

_CHARTS = (*CURVES, "calibration")
_MISTAKES, _USUAL_COSTS = ("false", "missed"), (1, 5)


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    model, performance = scored.model, scored.performance()
    if model.is_multiclass:
        beside = _per_class(performance.per_class().assign(**{"class": class_titles(model)}))
        matrix = chart("confusion", confusion_figure(model, performance.confusion(), model.cutoff))
    else:
        beside, matrix = _cutoff_controls(scored, place), chart("confusion")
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


def _cutoff_controls(scored: ScoredRows, place: Place) -> html.Div:
    assert place.model
    positive = class_titles(scored.model)[1]
    slider = dcc.Slider(
        0, 1, 0.0001, value=scored.model.cutoff, marks={0: "0", 0.5: "0.5", 1: "1"}, id="cutoff"
    )
    costs = [
        field(
            f"Cost of a {mistake} “{shortened(positive, 24)}”",
            dcc.Input(f"{cost:.12g}", id=f"cost-{mistake}"),
            wide=True,
        )
        for mistake, cost in zip(_MISTAKES, place.model.costs or _USUAL_COSTS, strict=True)
    ]
    parts = [
        field(f"Predict {positive} when its probability is above", kept(slider, place.visit)),
        html.P(id="cutoff-figures", role="status"),
        toolbar(*kept(costs, place.model.id)),
        html.P(id="cutoff-cost", role="status"),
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
                "Suggestions use the training rows, each predicted by the parts of the model that "
                "did not learn from it (out of bag), so the test rows stay a fair check.",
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


def _typed_costs(false: str, missed: str) -> tuple[float, float]:
    costs = typed_number("A cost", false), typed_number("A cost", missed)
    if min(costs) <= 0:
        raise ParameterError("A cost must be above 0.")
    return costs


def _total_cost(scored: ScoredRows, cutoff: float, costs: tuple[float, float]) -> str:
    saved = scored.model.cutoff
    now, before = (number_text(total) for total in scored.costs_at([cutoff, saved], costs))
    rows = "weighted test rows" if scored.model.schema.weight else "test rows"
    against = f", against {before} at the saved cut-off" * (cutoff != saved)
    return f"Total cost on the {rows}: {now}{against}."


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")
    typed_costs = [State(f"cost-{mistake}", "value") for mistake in _MISTAKES]

    @app.callback(
        *(output for name in _CHARTS for output in chart_outputs(name)),
        Input("curves-class", "value"),
        Input("cutoff", "value", allow_optional=True),  # there is none for three or more classes
        context,
    )
    def draw_curves(chosen: int, cutoff: float | None, ids: dict[str, str]) -> list[Any]:
        scored = ScoredRows.of(workspace, ids["model"])
        model, performance, klass = (
            scored.model,
            scored.performance(),
            chosen if scored.model.is_multiclass else 1,
        )
        label, outcome = class_names(model)[klass], outcome_name(model, klass)
        table = performance.curves(label)
        figures = [curve_figure(kind, table, klass, outcome, cutoff) for kind in CURVES]
        figures.append(
            calibration_figure({"Test rows": performance.calibration(label)}, klass, outcome)
        )
        return [part for figure in figures for part in drawn(figure)]

    @app.callback(
        *chart_outputs("confusion"),
        Output("cutoff-figures", "children"),
        Input("cutoff", "value"),
        context,
    )
    def draw_matrix(cutoff: float, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        table, saved = scored.performance().confusion(cutoff), scored.model.cutoff
        said = f"{_at_cutoff(table.to_numpy())}, by row counts. The saved cut-off is {saved:g}."
        return *drawn(confusion_figure(scored.model, table, cutoff)), said

    @app.callback(
        Output("cutoff-cost", "children"),
        Output("cutoff-save", "disabled"),
        Input("cutoff", "value"),
        *(Input(f"cost-{mistake}", "value") for mistake in _MISTAKES),
        context,
    )
    def add_up_costs(cutoff: float, false: str, missed: str, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        is_saved = cutoff == scored.model.cutoff
        try:
            costs = _typed_costs(false, missed)
        except EBMError as error:
            return str(error), is_saved
        saved_costs = workspace.models.get(ids["model"]).costs or _USUAL_COSTS
        return _total_cost(scored, cutoff, costs), is_saved and costs == saved_costs

    @app.callback(
        Output("cutoff", "value"),
        Output("cutoff-advice", "children"),
        Input("suggest-f1", "n_clicks"),
        Input("suggest-costs", "n_clicks"),
        *typed_costs,
        context,
        prevent_initial_call=True,
    )
    def suggest(_: int, __: int, false: str, missed: str, ids: dict[str, str]) -> Any:
        try:
            by_cost = ctx.triggered_id == "suggest-costs"
            costs = _typed_costs(false, missed) if by_cost else None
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
        *typed_costs,
        context,
        prevent_initial_call=True,
    )
    def save(_: int, cutoff: float, false: str, missed: str, ids: dict[str, str]) -> None:
        ScoredRows.of(workspace, ids["model"]).store_cutoff(workspace, ids["model"], cutoff)
        with suppress(ParameterError):  # the page says what is wrong with them
            workspace.models.update(ids["model"], costs=_typed_costs(false, missed))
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
