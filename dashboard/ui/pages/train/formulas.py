"""Adding, editing and removing formulas."""

import json
from collections.abc import Mapping
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import notice
from dashboard.ui.pages.train import terms
from dashboard.ui.pages.train.formula_preview import checked, preview
from ebm_engine import EBMError, ParameterError
from ebm_engine.data import checked_formulas
from ebm_engine.model import FormulaError, written_name

CONTROLS = ("formulas", "formula-text")
_DRAFT = ("name", "text", "editing")
_UNNAMED = "new formula"
_HELP = (
    'Use + − * / ^, comparisons such as > or = "North", and, or, not, if(test, yes, no), min, max, '
    "abs, log and missing. One date minus another gives days. Put a name with spaces in [square "
    "brackets]. Dividing by zero gives a missing value. combine(department, role) gives each "
    "combination of two categories an effect of its own."
)


def fields(table: StoredTable, formulas: Mapping[str, str]) -> html.Details:
    """Text boxes hold the formulas and the one being edited, so that a reload keeps them."""
    name = dcc.Input(
        "", id="train-formula-name", placeholder="Such as: share used", autoComplete="off"
    )
    text = dcc.Textarea(
        "", id="train-formula-text", placeholder="owed / [credit limit]", rows=2, spellCheck=False
    )
    columns = [column.name for column in table.columns]
    picker = not_kept(menu("formula-column", columns, None, placeholder="Choose"))
    buttons = [
        html.Button("Add the formula", id="formula-add"),
        html.Button("Clear", id="formula-clear"),
    ]
    held = [
        dcc.Input(json.dumps(list(formulas.items())), id="train-formulas"),
        dcc.Input("", id="train-formula-editing"),
    ]
    parts = [
        html.Summary(_heading(formulas), id="formulas-count"),
        html.Div(id="formula-list", className="stack"),
        html.Div(
            [field("Name", name), field("Insert a column", picker)], className="pairs-of-fields"
        ),
        field("Formula", text, _HELP),
        html.Div(id="formula-preview", className="stack", role="status"),
        html.Div(id="formula-fault"),
        html.Div(buttons, className="buttons"),
        html.Div(held, hidden=True),
    ]
    return html.Details(parts, id="formulas", open=bool(formulas))


def chosen(table: StoredTable, form: Mapping[str, Any]) -> dict[str, str]:
    if (form["formula-text"] or "").strip():
        raise ParameterError(
            "Under Formulas, one is still being written. Add or save it, or clear it."
        )
    return checked_formulas(dict(json.loads(form["formulas"])), table.frame.columns)


def _heading(formulas: Mapping[str, str]) -> str:
    return f"Formulas ({len(formulas)})" if formulas else "Formulas: a ratio, or any new feature"


def _line(position: int, name: str, text: str) -> html.Div:
    def button(label: str) -> html.Button:
        named: dict[str, Any] = {"aria-label": f"{label} {name}"}
        own = {"formula": position, "action": label}
        return html.Button(label, id=own, className=f"quiet formula-{label.lower()}", **named)

    said = html.Div([html.Strong(name), " = ", html.Code(text, className="formula")])
    buttons = html.Div([button("Edit"), button("Remove")], className="buttons")
    return html.Div([said, buttons], className="formula-line")


def _saved(formulas: Mapping[str, str], name: str, text: str, editing: str) -> dict[str, str]:
    """Put a formula in the place of the one being edited, or else at the end."""
    others = {own: one for own, one in formulas.items() if own != editing}
    if name in others:
        raise ParameterError(f"There is already a formula named {name!r}.")
    entries = ((name, text) if own == editing else (own, one) for own, one in formulas.items())
    return checked_formulas(dict(entries) | {name: text})


def register(app: Dash, workspace: Workspace) -> None:
    context, held = State("context", "data"), ("train-formulas", "value")
    draft = {part: (f"train-formula-{part}", "value") for part in _DRAFT}

    @app.callback(
        Output("formula-list", "children"), Output("formulas-count", "children"), Input(*held)
    )
    def list_formulas(stored: str) -> Any:
        formulas = dict(json.loads(stored))
        return [_line(at, *entry) for at, entry in enumerate(formulas.items())], _heading(formulas)

    @app.callback(
        Output("formulas", "open"),
        Input("train-start", "data"),
        State(*held),
        State(*draft["text"]),
    )
    def unfold(_: Any, stored: str, text: str | None) -> Any:
        """Formulas that the browser has put back must not act unseen."""
        return bool(json.loads(stored) or text) or no_update

    @app.callback(
        Output("formula-preview", "children"),
        Output("formula-add", "children"),
        Output("formula-fault", "children"),
        *(Input(*one) for one in draft.values()),
        Input("train-target", "value"),
        context,
    )
    def show(name: str, text: str, editing: str, target: str | None, ids: dict[str, str]) -> Any:
        table, name = workspace.datasets.table(ids["data"]), (name or "").strip() or _UNNAMED
        shown = preview(table, name, text, target) if (text or "").strip() else None
        return shown, "Save the formula" if editing else "Add the formula", None

    @app.callback(
        Output(*draft["text"], allow_duplicate=True),
        Output("formula-column", "value"),
        Input("formula-column", "value"),
        State(*draft["text"]),
        prevent_initial_call=True,
    )
    def insert(column: str | None, text: str | None) -> Any:
        if column is None:
            raise PreventUpdate
        return f"{(text or '').rstrip()} {written_name(column)} ".lstrip(), None

    @app.callback(
        output={
            "stored": Output(*held),
            "typed": {part: Output(*one) for part, one in draft.items()},
            "fault": Output("formula-fault", "children", allow_duplicate=True),
            "menus": {
                name: tuple(
                    Output(name, prop, allow_duplicate=True) for prop in ("options", "value")
                )
                for name in terms.MENUS
            },
        },
        inputs={
            "_": [Input(f"formula-{name}", "n_clicks") for name in ("add", "clear")],
            "__": Input({"formula": ALL, "action": ALL}, "n_clicks"),
            "stored": State(*held),
            "typed": {part: State(*one) for part, one in draft.items()},
            "menus": {name: State(name, "value") for name in terms.MENUS},
            "target": State("train-target", "value"),
            "ids": context,
        },
        prevent_initial_call=True,
    )
    def change(
        _: Any,
        __: Any,
        stored: str,
        typed: dict[str, str],
        menus: dict[str, Any],
        target: str | None,
        ids: dict[str, str],
    ) -> dict[str, Any]:
        if not any(one["value"] for one in ctx.triggered):  # the list's buttons were only drawn
            raise PreventUpdate
        table, formulas = workspace.datasets.table(ids["data"]), dict(json.loads(stored))
        cause, blank, renamed = ctx.triggered_id, dict.fromkeys(_DRAFT, ""), dict[str, str]()
        unchanged = {
            "stored": no_update,
            "typed": dict.fromkeys(_DRAFT, no_update),
            "fault": None,
            "menus": dict.fromkeys(terms.MENUS, (no_update, no_update)),
        }
        if cause == "formula-clear":
            return unchanged | {"typed": blank}
        if cause == "formula-add":
            name, text = ((typed[part] or "").strip() for part in ("name", "text"))
            try:
                formulas = _saved(formulas, name, text, typed["editing"])
                checked(table, name, text, target)
            except FormulaError:
                return unchanged | {"fault": notice("Correct the formula first.")}
            except EBMError as error:
                return unchanged | {"fault": notice(str(error))}
            renamed, typed = {typed["editing"]: name}, blank
        else:
            name = list(formulas)[cause["formula"]]
            if cause["action"] == "Edit":
                return unchanged | {
                    "typed": {"name": name, "text": formulas[name], "editing": name}
                }
            del formulas[name]
            typed = blank if typed["editing"] == name else typed
        return {
            "stored": json.dumps(list(formulas.items())),
            "typed": typed,
            "fault": None,
            "menus": terms.following(table, formulas, renamed, menus),
        }
