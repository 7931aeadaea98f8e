"""How the file was read: its first lines beside the result, the notes, and the overrides."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, html

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components import reading_fields
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.grid_rows import block, field_name
from dashboard.ui.pages.data.changing import read_again, while_reading
from ebm_engine.data import Form
from ebm_engine.model import ReadOptions
from ebm_engine.text import count

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 30


def _controls(options: ReadOptions, form: Form) -> list[Any]:
    merging = menu(
        "read-merge_levels", {True: "One level", False: "Two levels"}, options.merge_levels
    )
    again = html.Button("Read again", id="read-again", className="primary")
    fields = *reading_fields.fields(options, form), field("Yes and yes are", merging)
    return [toolbar(*fields, again), html.Div(id="read-fault")]


def _raw_lines(lines: Sequence[str]) -> html.Div:
    numbered = "\n".join(f"{number:>2}  {line}" for number, line in enumerate(lines, 1))
    return html.Div(
        [html.H3("The file's first lines"), html.Pre(numbered, id="raw-lines", tabIndex=0)],
        hidden=not lines,
    )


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
    beside = html.Div([_raw_lines(form.first_lines), _result(table)], className="beside")
    return html.Details(
        [heading, notes, beside, *_controls(table.reading.options, form)],
        open=is_open,
        id="reading",
    )


def unread_panel(first_lines: Sequence[str]) -> html.Div:
    advice = html.P(
        "Correct that line and add the file again. If a guess was wrong instead, set it here."
    )
    return html.Div([advice, _raw_lines(first_lines), *_controls(ReadOptions(), Form())])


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

        def change(current: ReadOptions) -> ReadOptions:
            changed = replace(current, **given)
            # These can change the columns' names, which the other choices refer to.
            same_names = all(
                getattr(changed, name) == getattr(current, name)
                for name in ("encoding", "separator", "sheet", "header_row")
            )
            return (
                changed
                if same_names
                else workspace.datasets.applicable_options(ids["data"], changed)
            )

        return read_again(workspace, ids, change, open="reading")
