"""Suggestions above the Train button, each with a button that fills in the form."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, set_props

from dashboard.services.suggestions import Suggestion, for_counts, for_dates
from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.messages import notice
from dashboard.ui.pages.train import target
from ebm_engine import EBMError
from ebm_engine.model import REGRESSION, Recipe

_KINDS = ("counts", "dates")
_ROLES = ("split", "weight", "exposure")


def notices() -> list[html.Div]:
    def parts(name: str) -> list[Any]:
        return [
            html.P(id=f"{name}-reason"),
            html.Button(id=f"{name}-accept"),
            dcc.Store(id=f"{name}-choices"),
        ]

    names = (f"suggested-{kind}" for kind in _KINDS)
    return [notice(parts(name), "plain suggestion", id=name, hidden=True) for name in names]


def _suggestions(table: StoredTable, form: dict[str, Any]) -> list[Suggestion | None]:
    try:
        part = target.recipe_part(table, form)
        exposure = form["exposure"] if part["task"] == REGRESSION else None
        recipe = Recipe(**part, features=("",), weight=form["weight"], exposure=exposure)
    except EBMError:  # the form is not filled in yet, and says so itself
        return [None] * len(_KINDS)
    by_time = for_dates(table.frame, recipe) if form["split"] == "random" else None
    return [for_counts(table.frame, recipe, form["objective"]), by_time]


def _accept(_: int, choices: dict[str, str]) -> None:
    values = dict(choices)
    if "objective" in choices:
        values["task"] = REGRESSION
    if "time" in choices:
        values["split"] = "time"
    for control, value in values.items():
        set_props(f"train-{control}", {"value": value})
    if choices.keys() & {"time", "exposure"}:
        set_props("roles", {"open": True})


def register(app: Dash, workspace: Workspace) -> None:
    shown = (("", "hidden"), ("-reason", "children"), ("-accept", "children"), ("-choices", "data"))

    @app.callback(
        output=[[Output(f"suggested-{kind}{end}", prop) for end, prop in shown] for kind in _KINDS],
        inputs={
            "form": {name: Input(f"train-{name}", "value") for name in (*target.CONTROLS, *_ROLES)},
            "ids": State("context", "data"),
        },
    )
    def suggest(form: dict[str, Any], ids: dict[str, str]) -> list[list[Any]]:
        found = _suggestions(workspace.datasets.table(ids["data"]), form)
        return [[False, *one] if one else [True, None, None, {}] for one in found]

    for kind in _KINDS:
        app.callback(
            Input(f"suggested-{kind}-accept", "n_clicks"),
            State(f"suggested-{kind}-choices", "data"),
            prevent_initial_call=True,
        )(_accept)
