"""A model's test metrics, beside the figures for having no model or with their intervals."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import html

from dashboard.ui.components.messages import notice
from dashboard.wording import metric_text, staleness, weights_remark
from ebm_engine import Performance
from ebm_engine.evaluation import HIGHER_IS_BETTER, METRIC_NAMES, WHY_UNDEFINED, few_rows_remark
from ebm_engine.model import HoldoutMetrics, Metrics, Model, SquaredError, outcome_name
from ebm_engine.text import count


def _meanings(model: Model) -> dict[str, str]:
    subject = "each class, averaged" if model.is_multiclass else outcome_name(model)
    return {
        "accuracy": "The share of rows whose predicted class is right.",
        "f1": f"Balances missing and falsely predicting {subject}.",
        "auc": f"How well rows are ranked for {subject}: 0.5 is chance, and 1 is perfect.",
        "concordance": "How often it knows whose event comes first: 0.5 is chance, 1 is perfect.",
        "rmse": SquaredError.metric.meaning,
        "mae": "The mean size of an error.",
        "r2": "The share of the target's variance that is explained.",
        model.loss.metric.key: model.loss.metric.meaning,
    }


def _cards(model: Model, figures: Mapping[str, tuple[float | None, str]]) -> html.Div:
    """Show each metric's value, with a remark below it."""
    meanings, cards = _meanings(model), []
    for name, (value, remark) in figures.items():
        direction = html.Small(f"{'higher' if name in HIGHER_IS_BETTER else 'lower'} is better")
        if value is None or math.isnan(value):
            remark = f"As {WHY_UNDEFINED.get(name, 'it overflows')}"
        parts = [
            html.Div([METRIC_NAMES[name], direction], className="metric-name"),
            html.Div(metric_text(name, value), className="metric-value"),
            html.Div(remark, className="muted"),
        ]
        cards.append(html.Div(parts, className=f"metric metric-{name}", title=meanings[name]))
    return html.Div(cards, className="metrics")


def metric_cards(model: Model) -> html.Div:
    if not (measured := model.test_metrics):
        return notice(
            "This model's file has no test metrics. Score a file that has the target.", "plain"
        )
    if not measured.model:
        return notice("No row could be held out for testing, so there are no metrics.", "doubt")
    figures = {
        name: (value, f"No model: {metric_text(name, measured.baseline[name])}")
        for name, value in measured.model.items()
    }
    return _cards(model, figures)


def new_row_cards(model: Model, metrics: Metrics, rows: int) -> list[Any]:
    tested = model.test_metrics or HoldoutMetrics()
    whose = (
        "An earlier model, on the test rows" if tested.is_of_earlier_model else "On the test rows"
    )
    figures = {
        name: (value, f"{whose}: {metric_text(name, tested.model[name])}" if tested.model else "")
        for name, value in metrics.items()
    }
    if model.is_survival:
        key = model.loss.metric.key
        figures[key] = metrics[key], "It compares only on the same rows"
    about = f"On this file's {count(rows, 'row')} with a known target."
    return [
        _cards(model, figures),
        html.P(about, className="muted"),
        *(notice(f"About the test rows' figures: {one}", "doubt") for one in staleness(model)),
    ]


def interval_cards(model: Model, performance: Performance) -> list[Any]:
    figures = {
        name: (value, f"{metric_text(name, lower)} to {metric_text(name, upper)}")
        for name, value, lower, upper, _ in performance.metrics().itertuples()
    }
    rows = (model.test_metrics or HoldoutMetrics()).test_rows
    about = f"On the {rows:,} test rows, with 95% bootstrap intervals."
    about += few_rows_remark(rows) + weights_remark(model)
    return [_cards(model, figures), html.P(about, className="muted")]


def ranking_cards(model: Model, ranking: pd.DataFrame) -> list[Any]:
    """Show the Gini and KS of `Performance.ranking`, each with what it means."""
    if ranking["value"].isna().all():
        why = f"There is no Gini or KS, as {ranking['note'].iloc[0]}."
        return [html.P(why, className="muted")]
    whole = "exposure" if model.is_rate else "rows"
    meanings = (
        (
            "How much of the total falls in the rows that it rates high. 0 is chance. It cannot "
            "reach 1, so compare models by it only on the same rows.",
            f"The furthest that the share of the total runs ahead of the share of the {whole}, "
            "from the highest prediction down.",
        )
        if model.classes is None
        else (
            "How well it puts the rows in order: 0 is chance, and 1 is perfect.",
            "The widest gap, at any cut-off, between the shares of this class and of the other "
            "rows that are picked.",
        )
    )
    cards = [
        html.Div(
            [
                html.Div(title, className="metric-name"),
                html.Div(f"{value:z.3f}", className="metric-value"),
                html.Div(f"{lower:z.3f} to {upper:z.3f}", className="muted"),
                html.Div(meaning, className="muted"),
            ],
            className=f"metric metric-{name}",
        )
        for (name, value, lower, upper, _), title, meaning in zip(
            ranking.itertuples(), ("Gini", "KS"), meanings, strict=True
        )
    ]
    return [html.Div(cards, className="metrics")]
