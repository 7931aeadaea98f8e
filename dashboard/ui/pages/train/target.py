"""The target: which column, which task, and how its classes are made."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from pandas.api import types

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, switch, ticks
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.train import event
from ebm_engine import EBMError, ParameterError
from ebm_engine.data import infer_task, levels_in_order, target_by_recipe
from ebm_engine.model import (
    AUTOMATIC,
    CLASSIFICATION,
    OBJECTIVES,
    REGRESSION,
    THRESHOLD_TESTS,
    USUAL_OBJECTIVE,
    Recipe,
    as_numbers,
    find_objective,
    percent,
    temporal_kind,
)
from ebm_engine.text import CLOCK_KINDS, count, level_name, number_text

_OPTIONS = {one.option.name: one.option for one in OBJECTIVES.values() if one.option}
_AUTOMATIC = replace(
    OBJECTIVES[USUAL_OBJECTIVE], name=AUTOMATIC, purpose="Automatic: effects add or multiply"
)
_OBJECTIVES = {AUTOMATIC: _AUTOMATIC, **OBJECTIVES}
CONTROLS = (
    "target",
    "task",
    "classes",
    "positive",
    "levels",
    "test",
    "threshold",
    "objective",
    *_OPTIONS,
    "balance",
    "intervals",
    *event.CONTROLS,
)
_EACH, _GROUP, _THRESHOLD = "each", "group", "threshold"
_TASKS = {
    CLASSIFICATION: "Predict a class",
    REGRESSION: "Predict a number",
    event.SURVIVAL: "Time to an event",
}
_MOST_LISTED_LEVELS = 1000
_AFFIRMATIVE = {"yes", "y", "true", "t", "1", "positive"}


def fields(
    table: StoredTable, recipe: Mapping[str, Any], parameters: Mapping[str, Any], scope: str
) -> list[Any]:
    """Each target keeps what was chosen for it, within the form's `scope`."""
    names = [column.name for column in table.columns if column.type != "date"]
    chosen = menu(
        "train-target", names, recipe.get("target"), placeholder="Choose a column", searchable=True
    )
    details = kept(_details(table, recipe, parameters), scope, recipe.get("target"))
    return [
        dcc.Store(id="train-start", data=[recipe, parameters, scope]),
        field("Column to predict", chosen),
        html.Div(details, id="target-details"),
        html.Div(id="target-preview", role="status"),
    ]


def _likely_positive(column: pd.Series, levels: list[str]) -> str:
    """Choose a word for yes, or else the rarer class."""
    said = [level for level in levels if level.casefold() in _AFFIRMATIVE]
    return (
        said[0] if said else level_name(column.value_counts().loc[lambda rows: rows > 0].idxmin())
    )


def _details(
    table: StoredTable, recipe: Mapping[str, Any], parameters: Mapping[str, Any]
) -> html.Div:
    """Every control is always there, for the callbacks; `_shown` hides those that do not apply."""
    name = recipe.get("target")
    column = table.frame[name] if name else pd.Series(dtype="str")
    if temporal_kind(column) in CLOCK_KINDS and infer_task(column) == REGRESSION:
        column = pd.Series(as_numbers(column, str(name)))
    is_number = types.is_numeric_dtype(column) and column.notna().any()
    levels = (
        levels_in_order(column)
        if name and table.column(name).distinct <= _MOST_LISTED_LEVELS
        else []
    )
    ways = (
        {_EACH: "Each value"}
        | ({_GROUP: "Group levels"} if len(levels) > 2 else {})
        | ({_THRESHOLD: "Threshold"} if is_number and len(levels) != 2 else {})
    )
    positive = [level for level in recipe.get("positive", ()) if level in levels]
    is_measure = is_number and infer_task(column) == REGRESSION
    way = (
        _GROUP
        if positive
        else _THRESHOLD
        if recipe.get("threshold") is not None
        or (is_measure and "task" not in recipe)
        or recipe.get("task") == REGRESSION
        else _EACH
    )
    threshold = (
        column.median()
        if is_number and recipe.get("threshold") is None
        else recipe.get("threshold")
    )
    task = recipe.get("task") or (REGRESSION if is_measure else CLASSIFICATION)
    is_survival, objective = bool(recipe.get("event")), parameters.get("objective", AUTOMATIC)
    has_intervals = parameters.get("intervals", True)
    two = levels if len(levels) == 2 else []
    controls = [
        field(
            "Task",
            switch(
                "train-task",
                _TASKS,
                event.SURVIVAL if is_survival else task,
            ),
        ),
        field("Classes", switch("train-classes", ways, way if way in ways else _EACH), hidden=True),
        field(
            "Positive class",
            menu(
                "train-positive",
                two,
                (positive[0] if positive else _likely_positive(column, two)) if two else None,
            ),
            hidden=True,
        ),
        field(
            "Levels that count as positive",
            menu("train-levels", levels, positive, multi=True, placeholder="Choose one or more"),
            hidden=True,
        ),
        html.Div(
            [
                field(
                    "Positive when",
                    menu(
                        "train-test",
                        {test: signs[0] for test, signs in THRESHOLD_TESTS.items()},
                        recipe.get("threshold_test", ">="),
                    ),
                    hidden=True,
                ),
                field(
                    "Threshold",
                    dcc.Input(
                        "" if threshold is None else f"{threshold:.12g}",
                        id="train-threshold",
                        debounce=0.3,
                    ),
                    hidden=True,
                ),
            ],
            className="pairs-of-fields",
        ),
        *_objective_fields(AUTOMATIC if is_survival else objective),
        field(
            "Intervals",
            ticks(
                "train-intervals",
                {"yes": "Give a range for each prediction"},
                ["yes"] * has_intervals,
            ),
            hidden=True,
        ),
        *event.fields(table, recipe, parameters),
        field(
            "Class weights",
            ticks(
                "train-balance",
                {"balanced": "Give each class equal weight"},
                ["balanced"] * ("class_weight" in parameters),
            ),
            hidden=True,
        ),
    ]
    return html.Div(controls, hidden=not name, key=name or "")


def _objective_fields(spelled: str) -> list[Any]:
    chosen, value = (_AUTOMATIC, None) if spelled == AUTOMATIC else find_objective(spelled)
    typed = {} if value is None else {chosen.option: value}
    purposes = {name: objective.purpose for name, objective in _OBJECTIVES.items()}
    options = [
        field(
            option.label + f", from {option.lowest:g} to {option.highest:g}" * bool(option.default),
            dcc.Input(
                level_name(typed.get(option, option.default) or ""),
                id=f"train-{name}",
                placeholder=None if option.default else "Automatic",
            ),
            hidden=True,
        )
        for name, option in _OPTIONS.items()
    ]
    return [
        field("Objective", menu("train-objective", purposes, chosen.name), hidden=True),
        *options,
    ]


def _shown(form: Mapping[str, Any]) -> dict[str, bool]:
    classifying, has_two = form["task"] == CLASSIFICATION, form["positive"] is not None
    by_threshold = classifying and form["classes"] == _THRESHOLD
    own, is_number = _OBJECTIVES[form["objective"]].option, form["task"] == REGRESSION
    return {
        "classes": classifying and not has_two,
        "positive": classifying and has_two,
        "levels": classifying and form["classes"] == _GROUP,
        "test": by_threshold,
        "threshold": by_threshold,
        "objective": is_number,
        **{name: is_number and own == option for name, option in _OPTIONS.items()},
        "balance": classifying,
        "intervals": is_number,
        **dict.fromkeys(event.CONTROLS, form["task"] == event.SURVIVAL),
    }


def recipe_part(table: StoredTable, form: Mapping[str, Any]) -> dict[str, Any]:
    part, shown = {"target": table.column(form["target"]).name, "task": form["task"]}, _shown(form)
    if form["task"] == event.SURVIVAL:
        return part | {"task": REGRESSION} | event.recipe_part(table, form)
    if shown["levels"] and not form["levels"]:
        raise ParameterError("Choose the levels that count as positive.")
    if shown["threshold"]:
        return part | {
            "threshold": typed_number("The threshold", form["threshold"]),
            "threshold_test": form["test"],
        }
    return part | {
        "positive": [form["positive"]]
        if shown["positive"]
        else form["levels"]
        if shown["levels"]
        else []
    }


def parameters(form: Mapping[str, Any]) -> dict[str, Any]:
    if form["task"] == CLASSIFICATION:
        return {"class_weight": "balanced"} if form["balance"] else {}
    if form["task"] == event.SURVIVAL:
        return event.parameters(form)
    return {"objective": _objective(form), "intervals": bool(form["intervals"])}


def _objective(form: Mapping[str, Any]) -> str:
    objective = _OBJECTIVES[str(form["objective"])]
    if (option := objective.option) is None or not (
        option.default or (form[option.name] or "").strip()
    ):
        return str(objective.name)
    label = f"The {option.label.lower()}"
    if not option.lowest <= (value := typed_number(label, form[option.name])) <= option.highest:
        raise ParameterError(
            f"{label} must be from {option.lowest:g} to {option.highest:g}, not {value}."
        )
    return str(objective.spelled(value))


def _preview(table: StoredTable, form: Mapping[str, Any]) -> Any:
    try:
        recipe = Recipe(**recipe_part(table, form), features=("",))
        made = target_by_recipe(table.frame, recipe, table.reading.for_model())
    except EBMError as error:
        return notice(str(error), "doubt")
    values = made.values[np.isfinite(made.values)]
    if recipe.event:
        said = event.summary(values) if len(values) else ""
    elif made.classes is None:
        said = (
            f"From {number_text(values.min())} to {number_text(values.max())}, mean "
            f"{number_text(values.mean(), 4)}."
            if len(values)
            else ""
        )
    else:
        sizes = np.bincount(values.astype(np.intp))
        listed = np.arange(len(sizes))[:: -1 if len(sizes) == 2 else 1][:8]
        shares = [
            f"{level_name(made.classes[at])}: {sizes[at]:,} ({percent(sizes[at] / len(values))})"
            for at in listed
        ]
        said = " · ".join(shares) + (
            f" · {len(sizes) - 8} more classes." if len(sizes) > 8 else "."
        )
    absent = table.rows - len(values)
    left_out = f" Left out: {count(absent, 'row')} without a target." if absent else ""
    return html.P(
        f"{said}{left_out} A fifth of the rows are held out for testing.", className="muted"
    )


def register(app: Dash, workspace: Workspace) -> None:
    event.register(app, workspace)

    @app.callback(
        Output("target-details", "children"),
        Input("train-target", "value"),
        State("train-start", "data"),
        State("context", "data"),
    )
    def choose(name: str | None, start: list[Any], ids: dict[str, str]) -> Any:
        """This runs at the start too, as the browser may have put back another target."""
        recipe, parameters, scope = start
        if name != recipe.get("target"):
            recipe, parameters = {"target": name}, {}
        elif ctx.triggered_id is None:
            return no_update
        table = workspace.datasets.table(ids["data"])
        if name not in table.frame:  # the file was read again, and has it no more
            recipe = {}
        return kept(_details(table, recipe, parameters), scope, name)

    optional = CONTROLS[2:]

    @app.callback(
        output=[
            Output("target-preview", "children"),
            *(Output(f"train-{name}-field", "hidden") for name in optional),
        ],
        inputs={
            "form": {name: Input(f"train-{name}", "value") for name in CONTROLS},
            "ids": State("context", "data"),
        },
    )
    def preview(form: dict[str, Any], ids: dict[str, str]) -> list[Any]:
        shown = _shown(form)
        said = form["target"] and _preview(workspace.datasets.table(ids["data"]), form)
        return [said, *(not shown[name] for name in optional)]
