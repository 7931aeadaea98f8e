"""How the file was read: its first lines beside the result, the notes, and the overrides."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, html, set_props

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components import reading_fields
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.grid_rows import block, field_name
from dashboard.ui.components.messages import notice
from dashboard.ui.pages.data.changing import read_again, while_reading
from ebm_engine.data import Form
from ebm_engine.model import ReadOptions
from ebm_engine.text import count, listing

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 30


def controls(options: ReadOptions, form: Form) -> list[Any]:
    merging = menu(
        "read-merge_levels", {True: "One level", False: "Two levels"}, options.merge_levels
    )
    again = html.Button("Read again", id="read-again", className="primary")
    fields = *reading_fields.fields(options, form), field("Yes and yes are", merging)
    return [toolbar(*fields, again), html.Div(id="read-fault")]


def _result(table: StoredTable) -> html.Div:
    frame = table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    lines = [
        html.Tr([html.Td(row[field_name(at)]) for at in range(frame.shape[1])])
        for row in block(frame, np.arange(len(frame)))
    ]
    head = html.Thead(html.Tr([html.Th(name) for name in frame.columns]))
    return html.Div(
        [
            html.H3("The result"),
            html.Div(html.Table([head, html.Tbody(lines)]), className="preview", tabIndex=0),
        ]
    )


def panel(table: StoredTable, *, is_open: bool) -> html.Details:
    form = table.reading.form
    heading = html.Summary(
        [
            html.Strong("How this file was read"),
            html.Span(f"{form.describe()} {count(len(table.notes), 'note')}.", className="muted"),
        ]
    )
    notes = html.Ul([html.Li(note) for note in table.notes], id="reading-notes")
    beside = html.Div(
        [reading_fields.raw_lines(form.first_lines), _result(table)], className="beside"
    )
    return html.Details(
        [heading, notes, beside, *controls(table.reading.options, form)],
        open=is_open,
        id="reading",
    )


def set_aside(choices: ReadOptions | None) -> html.Div | None:
    if choices is None:
        return None
    parts = [f"settings for {listing(choices.columns)}"] * bool(choices.columns)
    parts += [f"leaving out rows where {listing(choices.leave_out)}"] * bool(choices.leave_out)
    said = (
        f"Set aside, as this reading has no such columns: {'; '.join(parts)}. "
        "They come back when the columns do."
    )
    forget = html.Button("Forget them", id="forget-aside")
    return notice([html.Span(said), forget], "doubt split", id="set-aside")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("read-fault", "children"),
        inputs={
            "_": Input("read-again", "n_clicks"),
            "chosen": reading_fields.states()
            | {"merge_levels": State("read-merge_levels", "value")},
            "ids": State("context", "data"),
        },
        running=while_reading("read-again"),
        prevent_initial_call=True,
    )
    def apply(_: int, chosen: dict[str, Any], ids: dict[str, str]) -> Any:
        given = reading_fields.overrides(chosen)
        return read_again(workspace, ids, lambda now: replace(now, **given), open="reading")

    @app.callback(
        Input("forget-aside", "n_clicks"), State("context", "data"), prevent_initial_call=True
    )
    def forget(clicks: int | None, ids: dict[str, str]) -> None:
        if clicks:
            workspace.datasets.update(ids["data"], set_aside=None)
            set_props("set-aside", {"hidden": True})
