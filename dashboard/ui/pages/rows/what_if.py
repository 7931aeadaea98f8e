"""The chosen row with some values changed, or beside another row."""

from typing import Any

import pandas as pd
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.charts.differences import two_rows_figure
from dashboard.charts.rows import contributions_figure
from dashboard.charts.theme import message_figure
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import chosen_class, field, menu, toolbar
from dashboard.ui.components.typed import typed_value
from ebm_engine import EBMError, ParameterError
from ebm_engine.explain import feature_importance_table
from ebm_engine.model import Feature
from ebm_engine.text import level_name, natural_order

_OFFERED_AT_FIRST = 4


def changing_panel(scored: ScoredRows) -> list[Any]:
    strongest = feature_importance_table(scored.model)["feature"]
    picker = menu(
        "what-if-features",
        strongest.to_dict(),
        strongest.index[:_OFFERED_AT_FIRST].tolist(),
        multi=True,
    )
    return [
        toolbar(
            field("Features to change", picker, wide=True), html.Button("Reset", id="what-if-reset")
        ),
        html.Div(id="what-if-values", className="toolbar"),
        chart("what-if"),
        html.Div(chart("what-if-bars"), id="what-if-result", hidden=True),
    ]


def other_row_panel() -> list[Any]:
    box = dcc.Input(
        "", id="other-row", debounce=0.3, placeholder="Number or ID", autoComplete="off"
    )
    return [toolbar(field("The other row", box)), chart("two-rows")]


def _as_typed(feature: Feature, value: Any) -> str | None:
    if pd.isna(value):
        return None if feature.has_levels else ""
    return (
        level_name(value).removesuffix(" 00:00:00") if feature.kind == "date" else level_name(value)
    )


def _control(feature: Feature, position: int, own: Any, value: Any) -> html.Label:
    name = {"what-if": position}
    if feature.has_levels:
        levels = (
            list(feature.levels) if feature.kind == "ordinal" else natural_order(feature.levels)
        )
        choices = dict.fromkeys([*levels, *[own] * (own is not None)])
        control: Any = menu(name, list(choices), value, clearable=True, placeholder="missing")
    else:
        control = dcc.Input(value, id=name, debounce=0.3, placeholder="missing", autoComplete="off")
    return html.Label([html.Span(feature.name), control], className="field")


def _typed_value(feature: Feature, text: str | None) -> Any:
    return typed_value(feature.name, text, feature.kind) if text and text.strip() else None


def _find_row(scored: ScoredRows, text: str) -> int:
    """Find the row by its identifier, or else by its number."""
    if scored.identifier:
        found = (
            scored.data[scored.identifier].astype("str").str.casefold() == text.casefold()
        ).to_numpy()
        if found.any() and not text.isdecimal():
            return int(found.argmax())
    number = text.replace(",", "")
    if number.isdecimal() and 0 < int(number) <= len(scored.data):
        return int(number) - 1
    if scored.identifier and found.any():
        return int(found.argmax())
    raise ParameterError(f"There is no row {text}. Rows go from 1 to {len(scored.data):,}.")


def register(app: Dash, workspace: Workspace) -> None:
    chosen_row, klass, context = (
        Input("row-chosen", "data"),
        Input("row-class", "value"),
        State("context", "data"),
    )
    values, names = {"what-if": ALL}, State({"what-if": ALL}, "id")

    @app.callback(
        Output("what-if-values", "children"),
        Input("what-if-features", "value"),
        Input("what-if-reset", "n_clicks"),
        chosen_row,
        State(values, "value"),
        names,
        context,
    )
    def offer(
        positions: list[int],
        _: int,
        chosen: Any,
        typed: list[Any],
        boxes: list[Any],
        ids: dict[str, str],
    ) -> Any:
        if chosen is None:
            return []
        scored, controls = ScoredRows.at(workspace, ids), []
        kept = {box["what-if"]: value for box, value in zip(boxes, typed, strict=True)}
        for position in positions:
            feature = scored.model.features[position]
            own = _as_typed(feature, scored.data[feature.name].iloc[chosen["row"]])
            value = kept.get(position, own) if ctx.triggered_id == "what-if-features" else own
            controls.append(_control(feature, position, own, value))
        return controls

    @app.callback(
        *chart_outputs("what-if"),
        *chart_outputs("what-if-bars"),
        Output("what-if-result", "hidden"),
        Input(values, "value"),
        klass,
        names,
        State("row-chosen", "data"),
        context,
    )
    def draw_changes(
        typed: list[Any], wanted: int | str, boxes: list[Any], chosen: Any, ids: dict[str, str]
    ) -> Any:
        scored, said = (
            ScoredRows.at(workspace, ids),
            "Change a value to see the prediction move.",
        )
        try:
            changes = {
                feature.name: _typed_value(feature, text)
                for box, text in zip(boxes, typed, strict=True)
                if (feature := scored.model.features[box["what-if"]]) and chosen
                if text != _as_typed(feature, scored.data[feature.name].iloc[chosen["row"]])
            }
            if changes:
                before = scored.account(chosen["row"], chosen_class(wanted))
                after = scored.account(chosen["row"], before.klass, changes)
                moved = two_rows_figure(scored.model, before, after, ("the row", "the changed row"))
                return *drawn(moved), *drawn(contributions_figure(scored.model, after)), False
        except EBMError as error:
            said = str(error)
        return *drawn(message_figure(said)), no_update, no_update, True

    @app.callback(
        *chart_outputs("two-rows"), Input("other-row", "value"), chosen_row, klass, context
    )
    def draw_two(text: str | None, chosen: Any, wanted: int | str, ids: dict[str, str]) -> Any:
        if not (chosen and (text := (text or "").strip())):
            return drawn(message_figure("Name another row to see why the two predictions differ."))
        scored = ScoredRows.at(workspace, ids)
        try:
            other = _find_row(scored, text)
        except EBMError as error:
            return drawn(message_figure(str(error)))
        start = scored.account(chosen["row"], chosen_class(wanted))
        labels = f"row {chosen['row'] + 1:,}", f"row {other + 1:,}"
        return drawn(
            two_rows_figure(scored.model, start, scored.account(other, start.klass), labels)
        )
