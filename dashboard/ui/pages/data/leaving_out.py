"""Leaving rows out by a condition."""

from dataclasses import replace
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.keeping import kept
from dashboard.ui.pages.data.changing import read_again, while_reading
from ebm_engine import EBMError
from ebm_engine.data import TESTS, rows_meeting
from ebm_engine.text import count


def panel(table: StoredTable, visit: str | None) -> html.Div:
    conditions = table.reading.options.leave_out
    said = [note for note in table.notes if note.startswith("Left out ")]
    current = [
        html.Li([note, html.Button("Put back", id={"put-back": position}, className="quiet")])
        for position, note in zip(range(len(conditions)), said, strict=False)
    ]
    form = toolbar(
        field(
            "Leave out rows where",
            menu(
                "leave-column",
                [column.name for column in table.columns],
                None,
                placeholder="Column",
            ),
            wide=True,
        ),
        field("Test", menu("leave-test", TESTS, "=", searchable=False)),
        field("Value", dcc.Input("", id="leave-value", debounce=0.3, autoComplete="off")),
        html.Button("Leave out", id="leave-apply"),
    )
    return html.Div(
        [
            kept(form, visit, conditions),
            html.P(id="leave-count", className="muted", role="status"),
            html.Div(id="leave-fault"),
            html.Ul(current, id="left-out"),
        ],
        className="leaving-out",
    )


def _condition(column: str | None, test: str, value: str | None) -> str | None:
    needs_value = not test.startswith("is ")
    if column is None or (needs_value and not (value or "").strip()):
        return None
    return f"{column} {test} {value if needs_value else ''}".strip()


def register(app: Dash, workspace: Workspace) -> None:
    parts, context = ("leave-column", "leave-test", "leave-value"), State("context", "data")

    @app.callback(
        Output("leave-count", "children"),
        *(Input(name, "value") for name in parts),
        context,
    )
    def preview(column: str | None, test: str, value: str | None, ids: dict[str, str]) -> str:
        if (condition := _condition(column, test, value)) is None:
            return ""
        table = workspace.datasets.table(ids["data"])
        try:
            meeting = rows_meeting(table.frame, condition, table.reading.notations)
        except EBMError as error:
            return str(error)
        return f"That is {count(int(meeting.sum()), 'row')} of {table.rows:,}."

    @app.callback(
        Output("leave-fault", "children"),
        Input("leave-apply", "n_clicks"),
        Input({"put-back": ALL}, "n_clicks"),
        *(State(name, "value") for name in parts),
        context,
        running=while_reading("leave-apply"),
        prevent_initial_call=True,
    )
    def apply(
        _: int, __: list[int], column: str | None, test: str, value: str | None, ids: dict[str, str]
    ) -> Any:
        if not ctx.triggered[0]["value"]:
            return no_update
        conditions = list(workspace.datasets.table(ids["data"]).reading.options.leave_out)
        if ctx.triggered_id != "leave-apply":
            del conditions[ctx.triggered_id["put-back"]]
        elif (condition := _condition(column, test, value)) is None:
            return html.P("Choose a column, and give a value.", className="muted")
        elif condition not in conditions:
            conditions.append(condition)
        return read_again(
            workspace, ids, lambda current: replace(current, leave_out=tuple(conditions))
        )
