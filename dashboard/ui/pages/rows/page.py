"""The Rows page is put together here from its parts."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.services.place import Place, run_address
from dashboard.services.scored_rows import ALL, TOO_HIGH, TOO_LOW, WORST, ScoredRows
from dashboard.services.selection import selected_rows
from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from dashboard.ui.components.controls import (
    field,
    keep_in_url,
    search_box,
    switch,
    toolbar,
)
from dashboard.ui.components.grid import answer, arranged, keep_arrangement, mark_chosen, row_grid
from dashboard.ui.components.keeping import kept, not_kept
from dashboard.ui.components.messages import notice, rows_are_gone
from dashboard.ui.pages.rows import changing, explaining, formulas, outlook, what_if
from dashboard.ui.pages.rows.finding import matching_rows, rows_named
from dashboard.wording import shortened
from ebm_engine.arrays import Ints
from ebm_engine.model import Model, class_titles
from ebm_engine.studies import TEST, TRAINING

_NARROWERS = ("rows-search", "rows-role", "rows-shortcut")
_QUESTIONS = {"if": "What if", "other": "Against another row", "change": "What would change it"}


def _shortcuts(model: Model) -> dict[str, str]:
    shortcuts = {ALL: "Every row", WORST: "Worst mistakes"}
    if model.classes is None:
        return shortcuts | {TOO_HIGH: "Too high", TOO_LOW: "Too low"}
    if model.is_multiclass:
        return shortcuts
    positive = shortened(class_titles(model)[1], 20)
    return shortcuts | {TOO_LOW: f"Missed “{positive}”", TOO_HIGH: f"False “{positive}”"}


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    if place.data is None and "scored" not in place.context:
        return [rows_are_gone(place)]
    scored, among = ScoredRows.at(workspace, place.context), place.query.get("among")
    inside, words = selected_rows(scored, among) if among else (None, "")
    listed, number = scored.choose(ALL, ALL, inside), place.query.get("row")
    row = next(iter(listed), None) if number is None else scored.position(number)
    absent = number and row is None and notice(scored.no_such_row(number), "doubt")
    back = html.A("Show all rows", href=place.link("rows"))
    if run_id := place.context.get("scored"):
        run = workspace.runs.get_as(run_id, ScoreRun)
        words, back = (
            f"The scored rows of {run.file_name}.",
            html.A("Back to its check", href=run_address(run)),
        )
    narrowed = notice([words, " ", back], "plain", hidden=not words)
    on_focus = {"cellFocused": ["chooseFocusedRow(params)"]}
    finder = [
        narrowed,
        toolbar(
            field("Find", search_box("rows-search", "An ID, a row number or any value"), wide=True),
            field(
                "Among",
                switch("rows-role", {ALL: "All", TEST: "Test", TRAINING: "Training"}),
                hidden=bool(run_id),
            ),
            field(
                "Show",
                switch("rows-shortcut", _shortcuts(scored.model)),
                hidden=scored.model.is_survival or bool(scored.predictions["actual"].isna().all()),
            ),
        ),
        row_grid("rows-grid", scored.frame(), 236, pinned=1, eventListeners=on_focus),
        html.P(id="rows-count", className="muted", role="status"),
    ]
    explainer = explaining.panel(scored.model, place, absent or None)
    question = explaining.asked(place, "question", _QUESTIONS)
    panels = zip(
        _QUESTIONS,
        (what_if.changing_panel(scored), what_if.other_row_panel(), changing.panel(scored)),
        strict=True,
    )
    questions = [
        field("Question", not_kept(switch("row-question", _QUESTIONS, question))),
        *(
            html.Div(panel, id=f"question-{name}", className="stack", hidden=name != question)
            for name, panel in panels
        ),
    ]
    stores = [
        dcc.Store(id="row-chosen", data=None if row is None else {"row": int(row), "index": 0}),
        dcc.Store(id="rows-arranged"),
        dcc.Store(id="rows-among", data=among),
        dcc.Store(id="rows-view"),
    ]
    parts = finder, explainer, outlook.panel(scored.model), questions
    cards = [html.Section(part, className="card") for part in parts if part]
    return [*stores, html.Div(kept(cards, place.visit), className="rows-page")]


def _listed(scored: ScoredRows, search: str, role: str, shortcut: str, among: str | None) -> Ints:
    rows = scored.choose(role, shortcut, selected_rows(scored, among)[0] if among else None)
    return matching_rows(scored, rows, search.strip()) if (search or "").strip() else rows


def _hint(scored: ScoredRows, search: str, order: Ints) -> str:
    named = rows_named(scored, (search or "").strip())
    if named and named[0] not in order:
        return f"The other choices hide the exact match: {scored.title(named[0])}."
    return (
        "Click a row, or move with the arrow keys."
        if len(order)
        else "Clear the search or a filter."
    )


def _choice(order: Ints, *wanted: int | None, step: int = 0) -> dict[str, int] | None:
    """Choose the row a step from the first wanted one that is listed, or else the top row."""
    if not len(order):
        return None
    places = (found[0] + step for row in wanted if len(found := np.flatnonzero(order == row)))
    index = int(np.clip(next(places, 0), 0, len(order) - 1))
    return {"row": int(order[index]), "index": index}


def register(app: Dash, workspace: Workspace) -> None:
    outlook.register(app, workspace)
    narrowers = [State(name, "value") for name in _NARROWERS]
    request, context = State("rows-grid", "getRowsRequest"), State("context", "data")
    selection = State("rows-among", "data")

    @app.callback(
        Output("rows-grid", "getRowsResponse"),
        Output("rows-count", "children"),
        Input("rows-grid", "getRowsRequest"),
        *narrowers,
        selection,
        context,
        prevent_initial_call=True,
    )
    def fetch(
        asked: dict[str, Any] | None,
        search: str,
        role: str,
        shortcut: str,
        among: str | None,
        ids: dict[str, str],
    ) -> Any:
        if asked is None:
            return no_update, no_update
        scored = ScoredRows.at(workspace, ids)
        frame = scored.frame()
        order = arranged(frame, _listed(scored, search, role, shortcut, among), asked)
        hint = _hint(scored, search, order)
        return answer(frame, order, asked), f"{len(order):,} of {len(frame):,} rows. {hint}"

    @app.callback(
        Output("row-chosen", "data"),
        Output("rows-view", "data"),
        *(Input(name, "value") for name in _NARROWERS),
        Input("rows-previous", "n_clicks"),
        Input("rows-next", "n_clicks"),
        Input("rows-arranged", "data"),
        request,
        State("row-chosen", "data"),
        selection,
        context,
        prevent_initial_call=True,
    )
    def move(
        search: str,
        role: str,
        shortcut: str,
        _: int,
        __: int,
        arrangement: dict[str, Any],
        asked: dict[str, Any] | None,
        chosen: dict[str, int] | None,
        among: str | None,
        ids: dict[str, str],
    ) -> Any:
        """Step through the rows as the grid orders them, or choose one of a new selection."""
        scored, cause = ScoredRows.at(workspace, ids), ctx.triggered_id
        listed = _listed(scored, search, role, shortcut, among)
        asked, row = dict(asked or {}), chosen["row"] if chosen else None
        if cause == "rows-arranged":
            choice = _choice(arranged(scored.frame(), listed, arrangement), row)
            # On arrival the address names the row, and only its place in the list is news.
            is_other = arrangement["isNew"] and choice and choice["row"] != row
            return no_update if is_other or choice == chosen else choice, no_update
        if unsort := cause == "rows-shortcut":
            asked["sortModel"] = []
        order = arranged(scored.frame(), listed, asked)
        if step := {"rows-previous": -1, "rows-next": 1}.get(str(cause)):
            return _choice(order, row, step=step), no_update
        best_match = listed[:1] if (search or "").strip() else ()
        return _choice(order, *best_match), {"unsort": unsort, "of": [search, role, shortcut]}

    app.clientside_callback(
        f"(asked) => {list(_QUESTIONS)}.map((name) => name !== asked)",
        [Output(f"question-{name}", "hidden") for name in _QUESTIONS],
        Input("row-question", "value"),
    )
    for part in (explaining, formulas, what_if, changing):
        part.register(app, workspace)

    app.clientside_callback(
        "(view) => { window.workbench.reloadRows(view); }",
        Input("rows-view", "data"),
        prevent_initial_call=True,
    )
    keep_arrangement(app, "rows-grid", "rows-arranged")
    mark_chosen(app, "row-chosen", "markRow(chosen)")
    keep_in_url(app, "question", "row-question", as_step=False)
