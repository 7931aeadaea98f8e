"""Choosing one of a model's terms."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.charts.marks import RowMark
from dashboard.services.place import Place, url
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, keep_in_url, menu
from dashboard.ui.components.messages import notice
from ebm_engine.explain import importance_table
from ebm_engine.model import Model, Term

_STEP = """(_, __, options, value) => {
    const step = dash_clientside.callback_context.triggered_id.endsWith("next") ? 1 : -1;
    const at = options.findIndex((option) => option.value === value);
    return options[(at + step + options.length) % options.length].value;
}"""


def term_choices(model: Model, kind: str) -> dict[str, str]:
    """Give the features' or pairs' names and display names, strongest first."""
    table = importance_table(model)
    chosen = table.index[table["kind"] == kind]
    return {model.term_names[at]: model.term_titles[at] for at in chosen}


def term_named(model: Model, name: str, kind: str) -> Term:
    named = zip(model.terms, model.term_names, strict=True)
    return next(term for term, own in named if own == name and term.is_pair == (kind == "pair"))


def term_picker(name: str, label: str, choices: dict[str, str], place: Place) -> list[Any]:
    wanted = place.query.get("term")
    steps = [
        html.Button(text, id=f"{name}-{way}")
        for text, way in (("Previous", "previous"), ("Next", "next"))
    ]
    chosen = menu(
        name, choices, wanted if wanted in choices else next(iter(choices)), searchable=True
    )
    picker = [
        field(f"{label} (by importance)", chosen, wide=True),
        html.Div(steps, className="buttons"),
    ]
    if wanted is not None and wanted not in choices:
        picker.append(notice(f"This model has no term for {wanted}.", "doubt"))
    return picker


def marked_row(workspace: Workspace, place: Place) -> html.Div:
    """Keep the number of the row that the URL asks to mark, with a way back to it."""
    row = place.query.get("row") if place.data or "scored" in place.context else None
    address = url("rows", **place.context, row=row)
    back: Any = html.A(f"Back to row {row}", href=address, className="resume")
    if row and (scored := ScoredRows.at(workspace, place.context)).position(row) is None:
        back = notice(scored.no_such_row(row), "doubt")
    return html.Div([dcc.Store(id="marked-row", data=row), back], hidden=not row)


def row_mark(workspace: Workspace, ids: dict[str, str], number: str | None) -> RowMark | None:
    if (
        number is None
        or (row := (scored := ScoredRows.at(workspace, ids)).position(number)) is None
    ):
        return None
    bins = scored.outputs(row).bins
    return RowMark(
        f"Row {row + 1:,}", {position: int(found[0]) for position, found in bins.items()}
    )


def register_picker(app: Dash, name: str) -> None:
    buttons = (Input(f"{name}-{way}", "n_clicks") for way in ("previous", "next"))
    app.clientside_callback(
        _STEP,
        Output(name, "value"),
        *buttons,
        State(name, "options"),
        State(name, "value"),
        prevent_initial_call=True,
    )
    keep_in_url(app, "term", name)
