"""What the reader was unsure of, each with a way to the control that settles it."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.messages import notice
from dashboard.ui.pages.data.changing import read_again
from ebm_engine.data import code_text, suspected_codes, with_code
from ebm_engine.text import number_text

_SHOWN_AT_FIRST = 5
_MOST_LINKS = 4


def panel(table: StoredTable, place: Place) -> list[Any]:
    notices = [_doubt(doubt, table, place) for doubt in table.doubts]
    first, rest = notices[:_SHOWN_AT_FIRST], notices[_SHOWN_AT_FIRST:]
    more = html.Details([html.Summary(f"{len(rest):,} more to check"), *rest], hidden=not rest)
    offers = [
        html.Button(
            f"Treat {number_text(value, 7)} as missing in {len(names):,} columns",
            id={"shared-code": position},
        )
        for position, (value, names) in enumerate(suspected_codes(table.frame).items())
    ]
    buttons = html.Div(offers, className="toolbar", hidden=not offers)
    return [*first, more, buttons, html.Div(id="shared-code-fault")]


def _doubt(doubt: str, table: StoredTable, place: Place) -> html.Div:
    present = {column.name for column in table.columns}  # a doubt may say that one was skipped
    names = [name for name in table.reading.doubt_columns.get(doubt, ()) if name in present]
    links = [
        html.A(f"Settings of {name}", href=place.link("data", column=name), className="settle")
        for name in names[:_MOST_LINKS]
    ]
    return notice([doubt, *links], "doubt")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("shared-code-fault", "children"),
        Input({"shared-code": ALL}, "n_clicks"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def treat_as_missing(clicks: list[int | None], ids: dict[str, str]) -> Any:
        if not any(clicks):
            return no_update
        table = workspace.datasets.table(ids["data"])
        offers = list(suspected_codes(table.frame).items())
        if (position := ctx.triggered_id["shared-code"]) >= len(offers):
            return no_update
        value, names = offers[position]
        code = code_text(value, table.reading.form.decimal)
        return read_again(workspace, ids, lambda options: with_code(options, code, names))
