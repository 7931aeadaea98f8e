"""The other columns: which are features, and which weigh or split the rows."""

import json
from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, switch
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.pages.train.event import SURVIVAL
from ebm_engine import ParameterError

CONTROLS = ("features", "split", "group", "time", "weight", "exposure")
_ROLES = ("target", "group", "weight", "exposure", "event")
_SPLITS = {"random": "Random", "group": "By group", "time": "By time"}
_TICK_CHANGES = """(now, first) => {
    const only = (these, others, tick) =>
        these.filter((name) => !others.includes(name)).map((name) => [name, tick]);
    const changes = [...only(now, first, true), ...only(first, now, false)];
    return JSON.stringify(Object.fromEntries(changes));
}"""


def _feature_options(table: StoredTable, roles: Mapping[str, str | None]) -> Any:
    role_of = {name: f"the {role}" for role, name in roles.items() if name}
    options = []
    for column in table.columns:
        remark = role_of.get(column.name) or column.reason
        label = html.Span([column.name, html.Small(remark)]) if remark else column.name
        options.append({"value": column.name, "label": label, "disabled": column.name in role_of})
    return options


def feature_fields(
    table: StoredTable, recipe: Mapping[str, Any], earlier: StoredTable
) -> list[Any]:
    """A column keeps the last run's tick, unless its type has changed since that run's reading."""
    decided = (
        {(column.name, column.type) for column in earlier.columns}
        if "features" in recipe
        else set()
    )
    roles = {role: recipe.get(role) for role in _ROLES}
    ticked = [
        column.name
        for column in table.columns
        if column.name not in roles.values()
        and (
            column.name in recipe["features"]
            if (column.name, column.type) in decided
            else not column.reason
        )
    ]
    buttons = [
        html.Button(text, id=f"features-{text.lower()}", className="quiet")
        for text in ("Suggested", "None")
    ]
    return [
        html.Div(
            [html.H2(id="features-count"), html.Div(buttons, className="buttons")],
            className="split",
        ),
        not_kept(
            dcc.Checklist(
                _feature_options(table, roles),
                ticked,
                id="train-features",
                className="feature-list",
            )
        ),
        # Only the user's changes are kept, so that they outlast a new reading with other columns.
        dcc.Store(id="train-first-ticks", data=ticked),
        html.Div(dcc.Input("{}", id="train-tick-changes"), hidden=True),
        dcc.Store(id="train-taken", data=list(roles.values())),
    ]


def role_fields(table: StoredTable, recipe: Mapping[str, Any]) -> html.Details:
    def choose(role: str, *kinds: str) -> dcc.Dropdown:
        names = [column.name for column in table.columns if not kinds or column.type in kinds]
        return menu(
            f"train-{role}",
            names,
            recipe.get(role) if recipe.get(role) in names else None,
            clearable=True,
            placeholder="None",
        )

    split = next((role for role in ("time", "group") if recipe.get(role)), "random")
    fields = [
        field("Test rows", switch("train-split", _SPLITS, split)),
        field(
            "Group column",
            choose("group"),
            "Rows that share a value, such as one customer's, stay on one side of every split.",
            hidden=split != "group",
        ),
        field(
            "Time column",
            choose("time", "date", "time", "duration", "number", "ordered", "identifier"),
            "The latest fifth of the rows is the test.",
            hidden=split != "time",
        ),
        field(
            "Weight column",
            choose("weight", "number", "duration"),
            "A row of weight 2 counts twice as much as a row of weight 1.",
        ),
        field(
            "Exposure column",
            choose("exposure", "number", "duration"),
            "For the Automatic, Poisson, gamma or Tweedie objective: the prediction is a rate "
            "times this, such as years insured.",
        ),
    ]
    is_used = any(recipe.get(role) for role in CONTROLS[2:])
    return html.Details(
        [html.Summary("Test split, weights and exposure"), *fields], open=is_used, id="roles"
    )


def recipe_part(form: Mapping[str, Any]) -> dict[str, Any]:
    part = {name: form[name] for name in ("features", "weight", "exposure")}
    if (split := form["split"]) != "random":
        if form[split] is None:
            raise ParameterError(f"Choose the {split} column, or split the test rows at random.")
        part[split] = form[split]
    return part


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=[
            Output("train-features", "options"),
            Output("train-features", "value"),
            Output("train-taken", "data"),
            Output("train-group-field", "hidden"),
            Output("train-time-field", "hidden"),
            Output("roles", "open"),
        ],
        inputs={
            "roles": {role: Input(f"train-{role}", "value") for role in _ROLES},
            "split": Input("train-split", "value"),
            "task": Input("train-task", "value"),
            "_": [Input(f"features-{name}", "n_clicks") for name in ("suggested", "none")],
            "taken": State("train-taken", "data"),
            "ticked": State("train-features", "value"),
            "changes": State("train-tick-changes", "value"),
            "ids": State("context", "data"),
        },
    )
    def update(
        roles: dict[str, str | None],
        split: str,
        task: str,
        _: Any,
        taken: list[str | None],
        ticked: list[str],
        changes: str,
        ids: dict[str, str],
    ) -> list[Any]:
        table = workspace.datasets.table(ids["data"])
        is_off = {"group": split != "group", "event": task != SURVIVAL}
        roles = {role: name for role, name in roles.items() if not is_off.get(role)}
        suggested = {column.name for column in table.columns if not column.reason}
        freed = suggested.intersection(taken)
        wanted = {"features-suggested": suggested, "features-none": set()}.get(
            str(ctx.triggered_id), {*ticked, *freed}
        )
        if is_start := ctx.triggered_id is None:
            ticks = dict.fromkeys(ticked, True) | json.loads(changes)
            wanted = {name for name, is_ticked in ticks.items() if is_ticked}
        has_roles = split != "random" or roles["weight"] or roles["exposure"]
        kept = [
            column.name
            for column in table.columns
            if column.name in wanted and column.name not in roles.values()
        ]
        return [
            _feature_options(table, roles),
            kept,
            list(roles.values()),
            split != "group",
            split != "time",
            True if is_start and has_roles else no_update,
        ]

    app.clientside_callback(
        _TICK_CHANGES,
        Output("train-tick-changes", "value"),
        Input("train-features", "value"),
        State("train-first-ticks", "data"),
        prevent_initial_call=True,
    )

    app.clientside_callback(
        "(ticked, all) => `Features (${ticked.length} of ${all.filter((one) => "
        "!one.disabled).length})`",
        Output("features-count", "children"),
        Input("train-features", "value"),
        Input("train-features", "options"),
    )
