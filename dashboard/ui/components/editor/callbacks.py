"""Choosing values, making and undoing edits, and saving them."""

import time
from typing import Any

import numpy as np
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update, set_props
from dash.exceptions import PreventUpdate

from dashboard.services.drafts import StoredDraft
from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.ui.components.controls import keep_in_url
from dashboard.ui.components.editor import impact, spans
from dashboard.ui.components.editor.layout import EDIT
from dashboard.ui.components.editor.tools import TOOLS, wanted_edit
from dashboard.ui.components.history import edit_text
from dashboard.ui.components.keeping import scope
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.terms import term_named
from ebm_engine import EBMError
from ebm_engine.model import MONOTONIZE


def register(app: Dash, workspace: Workspace) -> None:
    context, own_term = State("context", "data"), State("edit-term", "data")
    seen = [State("edit-tab", "data"), State("edit-seen", "data")]
    classes = [State(f"{kind}-class", "value", allow_optional=True) for kind in ("feature", "pair")]

    @app.callback(
        Output({"tool": ALL}, "disabled"),
        *(Output(name, "persistence") for name in spans.CONTROLS),
        Input("edit-term", "data"),
        State({"tool": ALL}, "id"),
        context,
    )
    def open_term(named: Any, tools: list[Any], ids: dict[str, str]) -> Any:
        """Each term keeps the values that were chosen for it."""
        if named is None:
            raise PreventUpdate
        model = workspace.models.model(ids["model"])
        term = term_named(model, **named)
        for side, position in enumerate(term.features):
            for control, changes in spans.properties(side, model, position).items():
                set_props(control, changes)
        set_props("span1", {"hidden": not term.is_pair})
        is_unordered = model.features[term.features[0]].kind == "nominal"
        disabled = [
            (tool.needs_order and is_unordered)
            or (tool.action == MONOTONIZE and model.is_multiclass)
            for tool in (TOOLS[one["tool"]] for one in tools)
        ]
        return disabled, *[scope(ids["model"], *term.features)] * len(spans.CONTROLS)

    @app.callback(Input("edit-picked", "data"), own_term, context, prevent_initial_call=True)
    def pick(picked: Any, named: Any, ids: dict[str, str]) -> None:
        """`picked` has the positions on the term's axes of each picked point."""
        if not (picked and named):
            return
        model = workspace.models.model(ids["model"])
        term = term_named(model, **named)
        points = np.reshape(picked, (-1, len(term.axes)))
        for side, (position, axis) in enumerate(zip(term.features, term.axes, strict=True)):
            bins = np.flatnonzero(np.isin(axis, points[:, side])).tolist()
            for part, value in spans.as_typed(model.features[position], bins).items():
                set_props(f"span{side}-{part}", {"value": value})

    @app.callback(
        output=[Output("edit-draft", "data"), Output("edit-fault", "children")],
        inputs={
            "_": [
                Input({"tool": ALL}, "n_clicks"),
                *(Input(f"edit-{name}", "n_clicks") for name in ("undo", "redo", "discard")),
            ],
            "form": {
                "typed": spans.typed_values(State),
                "amount": State("edit-amount", "value"),
                "seen": seen,
                "classes": classes,
            },
            "named": own_term,
            "ids": context,
        },
        prevent_initial_call=True,
    )
    def change(_: Any, form: dict[str, Any], named: Any, ids: dict[str, str]) -> Any:
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        model = workspace.models.model(ids["model"])
        try:
            with StoredDraft.changing(workspace, ids["model"], *form["seen"]) as stored:
                if ctx.triggered_id == "edit-redo":
                    stored.redo()
                elif isinstance(ctx.triggered_id, str):
                    stored.undo(1 if ctx.triggered_id == "edit-undo" else len(stored.edits))
                else:
                    term = term_named(model, **named)
                    stored.add(wanted_edit(model, term, ctx.triggered_id["tool"], form))
        except EBMError as error:
            return time.time(), notice(str(error))
        return time.time(), None

    @app.callback(
        Output("editor", "hidden"),
        Output("edit-changes", "children"),
        Output("edit-seen", "data"),
        *(Output(f"edit-{name}", "disabled") for name in ("undo", "discard", "save", "redo")),
        Input("edit-mode", "value"),
        Input("edit-draft", "data"),
        context,
    )
    def list_changes(mode: str, _: Any, ids: dict[str, str]) -> Any:
        stored = StoredDraft.of(workspace, ids["model"])
        draft = stored.draft()
        made = zip(draft.edits, draft.changes, strict=True)
        changes = [html.Li(edit_text(draft.model, *both)) for both in made]
        return mode != EDIT, changes, stored.fingerprint, *[not changes] * 3, not stored.undone

    @app.callback(
        Output("edit-impact", "children"),
        Input("edit-seen", "data"),
        State("edit-mode", "value"),
        context,
    )
    def measure(_: str | None, mode: str, ids: dict[str, str]) -> Any:
        if mode != EDIT or not (stored := StoredDraft.of(workspace, ids["model"])).edits:
            return None
        if not ids["data"]:
            return notice(
                "Without the model's data, flipped predictions and metrics cannot be measured.",
                "plain",
            )
        return impact.summary(stored)

    @app.callback(
        Output("edit-fault", "children", allow_duplicate=True),
        Input("edit-save", "n_clicks"),
        State("edit-note", "value"),
        *seen,
        own_term,
        context,
        *classes,
        running=[(Output("edit-save", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def save(
        _: int,
        note: str | None,
        tab: str,
        seen: str,
        named: Any,
        ids: dict[str, str],
        *shown: int | None,
    ) -> Any:
        try:
            with StoredDraft.changing(workspace, ids["model"], tab, seen) as stored:
                new = stored.save(note or "", has_rows=bool(ids["data"]))
        except EBMError as error:
            set_props("edit-draft", {"data": time.time()})
            return notice(str(error))
        is_kept = named["name"] in workspace.models.model(new).term_names
        page, term = (f"{named['kind']}s", named["name"]) if is_kept else ("summary", None)
        set_props("edit-note", {"value": ""})
        go(url(page, model=new, term=term, **{"class": next(filter(None, shown), None)}))
        return None

    keep_in_url(app, "mode", "edit-mode", as_step=False)
