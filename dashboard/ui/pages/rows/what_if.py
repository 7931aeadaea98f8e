"""The chosen row with some values changed, or beside another row."""

from typing import Any

import pandas as pd
from dash import ALL, Dash, Input, Output, State, dcc, html, no_update

from dashboard.charts.differences import two_rows_figure
from dashboard.charts.rows import contributions_figure
from dashboard.charts.theme import message_figure
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.typed import typed_value
from dashboard.ui.pages.rows.explaining import chosen_style, class_in_question
from dashboard.ui.pages.rows.finding import rows_named
from dashboard.ui.pages.rows.formulas import changeable_features
from ebm_engine import EBMError
from ebm_engine.explain import RowAccount
from ebm_engine.model import Feature, Model, axis_title
from ebm_engine.scoring import feature_text
from ebm_engine.text import cell_text, level_name, natural_order

_OFFERED_AT_FIRST = 4


def changing_panel(scored: ScoredRows) -> list[Any]:
    strongest = changeable_features(scored)
    picker = menu(
        "what-if-features",
        {at: scored.model.title(feature.name) for at, feature in strongest.items()},
        list(strongest)[:_OFFERED_AT_FIRST],
        multi=True,
    )
    return [
        toolbar(
            field("Features to change", picker, wide=True), html.Button("Reset", id="what-if-reset")
        ),
        html.Div(id="what-if-values"),
        chart("what-if"),
        html.Div(chart("what-if-bars"), id="what-if-result", hidden=True),
    ]


def other_row_panel() -> list[Any]:
    box = dcc.Input(
        "", id="other-row", debounce=0.3, placeholder="Number or ID", autoComplete="off"
    )
    return [toolbar(field("The other row", box)), html.H3(id="other-row-title"), chart("two-rows")]


def _as_typed(feature: Feature, value: Any) -> str | None:
    if pd.isna(value):
        return None if feature.has_levels else ""
    is_plain = feature.has_levels or feature.kind == "continuous"
    return level_name(value) if is_plain else cell_text(value)


def _control(model: Model, position: int, feature: Feature, own: Any) -> html.Label:
    name = {"what-if": position}
    if feature.has_levels:
        levels = (
            list(feature.levels) if feature.kind == "ordinal" else natural_order(feature.levels)
        )
        levels += [own] * (own is not None)
        choices = {level: feature_text(model, feature, level) for level in levels}
        control: Any = menu(name, choices, own, clearable=True, placeholder="missing")
    else:
        control = dcc.Input(own, id=name, debounce=0.3, placeholder="missing", autoComplete="off")
    return html.Label([html.Span(axis_title(model, feature.name)), control], className="field")


def _own_value(scored: ScoredRows, feature: Feature, row: int) -> str | None:
    return _as_typed(feature, scored.data[feature.name].iloc[row])


def _typed_value(model: Model, feature: Feature, text: str | None) -> Any:
    if not (text and text.strip()):
        return None
    return typed_value(model.title(feature.name), text, feature.kind)


def _account(scored: ScoredRows, row: int, choices: dict[str, Any]) -> RowAccount:
    """Follow the card above in its class, scale and parts, but look both ways."""
    klass = class_in_question(scored.model, choices["class"], choices["toward"])
    return scored.account(row, klass, chosen_style(scored.model, choices["by"], choices["scale"]))


def register(app: Dash, workspace: Workspace) -> None:
    chosen_row, context = Input("row-chosen", "data"), State("context", "data")
    above = {name: Input(f"row-{name}", "value") for name in ("class", "toward", "by", "scale")}
    values, names = {"what-if": ALL}, State({"what-if": ALL}, "id")

    @app.callback(
        Output("what-if-values", "children"),
        Input("what-if-features", "value"),
        chosen_row,
        State("route", "data"),
        context,
    )
    def offer(positions: list[int], chosen: Any, route: dict[str, Any], ids: dict[str, str]) -> Any:
        """Each row keeps the values that were tried on it."""
        if chosen is None:
            return []
        scored, row = ScoredRows.at(workspace, ids), chosen["row"]
        features = changeable_features(scored)
        controls = [
            _control(scored.model, at, features[at], _own_value(scored, features[at], row))
            for at in positions
        ]
        return html.Div(kept(controls, route.get("visit"), row), className="toolbar", key=str(row))

    @app.callback(
        Output(values, "value"),
        Input("what-if-reset", "n_clicks"),
        names,
        State("row-chosen", "data"),
        context,
        prevent_initial_call=True,
    )
    def reset(_: int, boxes: list[Any], chosen: Any, ids: dict[str, str]) -> Any:
        scored = ScoredRows.at(workspace, ids)
        features = changeable_features(scored)
        return [_own_value(scored, features[box["what-if"]], chosen["row"]) for box in boxes]

    @app.callback(
        output=[
            *chart_outputs("what-if"),
            *chart_outputs("what-if-bars"),
            Output("what-if-result", "hidden"),
        ],
        inputs={"typed": Input(values, "value"), "choices": above},
        state={"boxes": names, "chosen": State("row-chosen", "data"), "ids": context},
    )
    def draw_changes(
        typed: list[Any],
        choices: dict[str, Any],
        boxes: list[Any],
        chosen: Any,
        ids: dict[str, str],
    ) -> Any:
        scored, said = (
            ScoredRows.at(workspace, ids),
            "Change a value to see the prediction move.",
        )
        features = changeable_features(scored)
        try:
            changes = {
                feature.name: _typed_value(scored.model, feature, text)
                for box, text in zip(boxes, typed, strict=True)
                if (feature := features[box["what-if"]]) and chosen
                if text != _own_value(scored, feature, chosen["row"])
            }
            if changes:
                before = _account(scored, chosen["row"], choices)
                after = scored.account(chosen["row"], before.klass, before.style, changes)
                moved = two_rows_figure(before, after, ("the row", "the changed row"))
                return *drawn(moved), *drawn(contributions_figure(scored.model, after)), False
        except EBMError as error:
            said = str(error)
        return *drawn(message_figure(said)), no_update, no_update, True

    @app.callback(
        output=[*chart_outputs("two-rows"), Output("other-row-title", "children")],
        inputs={"text": Input("other-row", "value"), "chosen": chosen_row, "choices": above},
        state={"ids": context},
    )
    def draw_two(
        text: str | None, chosen: Any, choices: dict[str, Any], ids: dict[str, str]
    ) -> Any:
        if not (chosen and (text := (text or "").strip())):
            return *drawn(
                message_figure("Name another row to see why the two predictions differ.")
            ), ""
        scored = ScoredRows.at(workspace, ids)
        if not (found := rows_named(scored, text)):
            return *drawn(message_figure(scored.no_such_row(text))), ""
        start, other = _account(scored, chosen["row"], choices), found[0]
        labels = f"row {chosen['row'] + 1:,}", f"row {other + 1:,}"
        figure = two_rows_figure(start, scored.account(other, start.klass, start.style), labels)
        return *drawn(figure), scored.title(other)
