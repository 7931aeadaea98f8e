"""The smallest changes that would give the chosen row another prediction."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.rows.formulas import changeable_features
from dashboard.wording import shortened
from ebm_engine import Counterfactual, EBMError, ParameterError
from ebm_engine.explain import MOST_CHANGES, formula_inputs
from ebm_engine.model import (
    Feature,
    Model,
    amount_text,
    class_names,
    class_outcome,
    class_titles,
    outcome_name,
    percent,
)
from ebm_engine.scoring import DOWN, UP, feature_text

_MOST_ANSWERS = 5
_LIMITS = ("goal-locked", "goal-up", "goal-down")
_ABOUT = (
    "New values are ones that many training rows have, and that occur with each of this row's "
    "other values. A change is small if few training rows lie between the old value and the new. "
    "This is what the model would say, not what would happen."
)


def _goal_field(model: Model) -> html.Div:
    if model.is_multiclass:
        classes = dict(zip(class_names(model), class_titles(model), strict=True))
        return field("Class to reach", menu("goal", classes, None, placeholder="Choose"))
    label, hint = "Prediction to reach", "A number"
    if model.is_survival:
        label, hint = "Risk to reach", "Such as 20%"
    if model.classes is not None:
        label = f"Goal for “{shortened(class_titles(model)[1], 20)}”"
        hint = f"{percent(model.cutoff)}, the cut-off"
    box = dcc.Input("", id="goal", debounce=0.5, placeholder=hint, autoComplete="off")
    return field(label, box)


def panel(scored: ScoredRows) -> list[Any]:
    model = scored.model
    features = changeable_features(scored).values()
    every = {feature.name: model.title(feature.name) for feature in features}
    unordered = {feature.name for feature in features if feature.kind == "nominal"}
    ordered = {name: title for name, title in every.items() if name not in unordered}
    labels = ("Cannot change", "Can only go up", "Can only go down")
    limits = [
        field(
            label,
            menu(name, choices, [], multi=True, clearable=True, placeholder="None"),
            wide=True,
            hidden=not choices,
        )
        for label, name, choices in zip(labels, _LIMITS, (every, ordered, ordered), strict=True)
    ]
    return [
        toolbar(_goal_field(model), *limits),
        html.Div(id="changes", role="status"),
        html.P(_ABOUT, className="muted"),
    ]


def _allowed(model: Model, locked: list[str], up: list[str], down: list[str]) -> dict[str, Any]:
    """A feature that may go only up, and only down, may not change."""
    ways, fixed = dict.fromkeys(up, UP) | dict.fromkeys(down, DOWN), {*locked, *({*up} & {*down})}
    names = [*(feature.name for feature in model.features), *formula_inputs(model)]
    return {name: ways.get(name) for name in names if name not in fixed}


def _goal(model: Model, typed: str) -> Any:
    """Read a chance from 30%, 30 or 0.3."""
    if model.is_multiclass or not typed:
        return typed or None
    number = typed_number("The goal", typed)
    if not model.predicts_chances:
        return number
    chance = number / 100 if number >= 1 and not typed.endswith("%") else number
    if not 0 < chance < 1:
        raise ParameterError(f"The goal must be a chance between 0% and 100%, not {typed!r}.")
    return chance


def _changes(
    scored: ScoredRows, row: int, found: Counterfactual, features: dict[str, Feature]
) -> list[tuple[str, str, str]]:
    """List each changed feature's display name, old value and new value."""
    model = scored.model
    return [
        (
            model.title(name),
            feature_text(model, features[name], scored.data[name].iloc[row]),
            feature_text(model, features[name], new),
        )
        for name, new in found.changes.items()
    ]


def _answers(scored: ScoredRows, row: int, typed: str, allowed: dict[str, Any]) -> Any:
    """Every figure is of one class: the goal among three or more, or else the second of two."""
    model = scored.model
    if not typed and (model.classes is None or model.is_multiclass):
        return html.P("Say what the row should reach.", className="muted")
    goal, outputs = _goal(model, typed), scored.outputs(row)
    answers = scored.counterfactuals(row, goal, allowed, _MOST_ANSWERS)
    klass = class_names(model).index(goal) if model.is_multiclass else 0
    now, aim = float(outputs.expected[0, klass]), "make that the likeliest class"
    line, side = "", ""
    if not model.is_multiclass:
        wanted = model.cutoff if goal is None else goal
        line, side = amount_text(model, wanted, 6), "below" if now >= wanted else "above"
        aim = f"bring it {side} {line}"

    def reached(found: Counterfactual) -> str:
        chance = found.goal_probability
        text = amount_text(model, found.prediction if chance is None else chance)
        return f"just {side} {text}" if text == line else text

    subject = f"{'The chance of' if model.is_survival else 'Predicted'} {outcome_name(model)}"
    if model.classes is not None:
        subject = f"The chance of {class_outcome(model, klass if model.is_multiclass else 1)}"
    opening = f"{subject} is {amount_text(model, now)} now."
    if not answers:
        none = f"No change of up to {MOST_CHANGES} features, to common values, was found to {aim}."
        return html.P(f"{opening} {none}", className="answer")
    features = {feature.name: feature for feature in changeable_features(scored).values()}
    changes = [_changes(scored, row, found, features) for found in answers]
    moves = [f"{name} from {old} to {new}" for name, old, new in changes[0]]
    smallest = f"The smallest change found to {aim} is {', and '.join(moves)}."
    lines = [
        [
            [html.Div(f"{name}: {old} → {new}") for name, old, new in own],
            reached(found),
            [html.Div(f"{rows:,}") for rows in found.support.values()],
        ]
        for found, own in zip(answers, changes, strict=True)
    ]
    heading = ["Change, smallest first", f"{subject} is then", "Training rows near the new value"]
    said = html.P(f"{opening} {smallest}", className="answer")
    return html.Div([said, small_table("changes-found", heading, lines)], className="stack")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("changes", "children"),
        Input("row-chosen", "data"),
        *(Input(name, "value") for name in ("row-question", "goal", *_LIMITS)),
        State("context", "data"),
    )
    def search(
        chosen: Any,
        question: str,
        typed: str | None,
        locked: list[str] | None,
        up: list[str] | None,
        down: list[str] | None,
        ids: dict[str, str],
    ) -> Any:
        if chosen is None or question != "change":
            return None
        try:
            scored = ScoredRows.at(workspace, ids)
            allowed = _allowed(scored.model, locked or [], up or [], down or [])
            return _answers(scored, chosen["row"], (typed or "").strip(), allowed)
        except EBMError as error:
            return notice(str(error), "plain")
