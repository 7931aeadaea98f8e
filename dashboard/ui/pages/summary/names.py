"""Display names, units and labels for codes. A cell is saved as soon as it is left."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, html, no_update
from dash_ag_grid import AgGrid

from dashboard.services.place import Place
from dashboard.services.wording_choices import save_captions
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.grid import GRID_OPTIONS, PLAIN_CELLS
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from ebm_engine import EBMError
from ebm_engine.explain import feature_importance_table
from ebm_engine.model import Model, captioned_columns, known_codes
from ebm_engine.text import level_name, natural_order

_ABOUT = (
    "Every chart, sentence and report then uses them, and so do later models of this data set. "
    "Files and exports keep their own headings and codes. Click a cell and type."
)
_MOST_NUMBER_CODES = 50
_EDITING = {"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True}
_Lines = list[dict[str, str]]


def _grid(name: str, headings: dict[str, str], lines: _Lines, is_locked: bool) -> AgGrid:
    """The first column names a line, and the others can be typed in."""
    columns = [
        {"field": key, "headerName": heading, "flex": 1, "editable": bool(at) and not is_locked}
        | ({"cellClass": "typable"} if at else {"filter": True})
        for at, (key, heading) in enumerate(headings.items())
    ]
    return AgGrid(
        id=name,
        columnDefs=columns,
        defaultColDef=PLAIN_CELLS,
        rowData=lines,
        dashGridOptions=GRID_OPTIONS | _EDITING,
        style={"height": "340px"},
    )


def _columns(model: Model) -> list[str]:
    """List the target, and then the strongest features first."""
    every = captioned_columns(model)
    return list(dict.fromkeys([every[0], *feature_importance_table(model)["feature"], *every]))


def _codes(model: Model, name: str) -> list[str]:
    """List a column's levels or, if it holds only a few numbers, those."""
    if (levels := known_codes(model, name)) is not None:
        return natural_order(levels)
    feature = next(one for one in model.features if one.name == name)
    is_coded = np.array_equal(feature.lowest, feature.highest)
    own = map(
        level_name, feature.lowest if is_coded and feature.n_bins <= _MOST_NUMBER_CODES else ()
    )
    return natural_order(list({*own, *model.schema.caption(name).labels}))


def _name_lines(model: Model) -> _Lines:
    schema = model.schema
    return [
        {"column": name, "name": schema.caption(name).name, "unit": schema.unit(name)}
        for name in _columns(model)
    ]


def _label_lines(model: Model, name: str | None) -> _Lines:
    if name is None:
        return []
    labels = model.schema.caption(name).labels
    return [
        {"column": name, "code": code, "label": labels.get(code, "")}
        for code in _codes(model, name)
    ]


def card(workspace: Workspace, place: Place) -> html.Section:
    assert place.model
    model, share = workspace.models.model(place.model.id), place.model.shared
    coded = [name for name in _columns(model) if _codes(model, name)]
    picker = kept(menu("labelled-column", coded, next(iter(coded), None)), place.visit)
    headings = {"column": "Column", "name": "Display name", "unit": "Unit"}
    names = [
        html.H3("Columns"),
        html.Small("A unit is a sign or a word, such as $, % or kg.", className="muted"),
        _grid("names-grid", headings, _name_lines(model), bool(share)),
    ]
    labels = [
        toolbar(field("Labels for the codes of", picker, wide=True)),
        _grid("labels-grid", {"code": "Code", "label": "Label"}, [], bool(share)),
    ]
    parts = [
        html.H2("Names, units and labels"),
        html.P(f"{share.by} shared this model read-only." if share else _ABOUT, className="muted"),
        html.Div(
            [
                html.Div(names, className="stack"),
                html.Div(labels, className="stack", hidden=not coded),
            ],
            className="halves",
        ),
        html.Div(id="names-status", role="status"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    def saved(model_id: str, lines_of: Callable[[Model], _Lines], **changes: Any) -> Any:
        """Give the status and, if the change was refused, the lines as they are stored."""
        try:
            save_captions(workspace, model_id, **changes)
        except EBMError as error:
            return notice(f"Not saved. {error}"), lines_of(workspace.models.model(model_id))
        return html.P("Saved in the model.", className="muted"), no_update

    @app.callback(Output("labels-grid", "rowData"), Input("labelled-column", "value"), context)
    def list_codes(name: str | None, ids: dict[str, str]) -> _Lines:
        return _label_lines(workspace.models.model(ids["model"]), name)

    @app.callback(
        Output("names-status", "children"),
        Output("names-grid", "rowData"),
        Input("names-grid", "cellValueChanged"),
        context,
        prevent_initial_call=True,
    )
    def rename(changed: list[dict[str, Any]], ids: dict[str, str]) -> Any:
        names, units = (
            {one["data"]["column"]: one["data"].get(key) for one in changed if one["colId"] == key}
            for key in ("name", "unit")
        )
        return saved(ids["model"], _name_lines, names=names, units=units)

    @app.callback(
        Output("names-status", "children", allow_duplicate=True),
        Output("labels-grid", "rowData", allow_duplicate=True),
        Input("labels-grid", "cellValueChanged"),
        context,
        prevent_initial_call=True,
    )
    def relabel(changed: list[dict[str, Any]], ids: dict[str, str]) -> Any:
        name = changed[0]["data"]["column"]
        typed = {one["data"]["code"]: one["data"].get("label") for one in changed}
        return saved(ids["model"], lambda model: _label_lines(model, name), labels={name: typed})
