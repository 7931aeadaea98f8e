"""Between the editor and a page's chart: what to draw, and what is picked on it."""

from typing import Any

from dash import Dash, Input, Output

from dashboard.charts.edits import Preview
from dashboard.services.drafts import StoredDraft
from dashboard.storage import Workspace
from dashboard.ui.components.editor import spans
from dashboard.ui.components.editor.layout import EDIT
from ebm_engine import EBMError
from ebm_engine.editing import chosen_bins
from ebm_engine.model import Term


def redraws() -> dict[str, Any]:
    return {
        "mode": Input("edit-mode", "value"),
        "draft": Input("edit-draft", "data"),
        "typed": spans.typed_values(Input),
    }


def preview(
    workspace: Workspace, model_id: str, term: Term, state: dict[str, Any]
) -> Preview | None:
    """Return None unless the user is editing. `state` holds the values of `redraws()`."""
    if state["mode"] != EDIT:
        return None
    model, chosen = StoredDraft.of(workspace, model_id).draft().model, []
    for position, typed in zip(term.features, state["typed"], strict=False):
        feature = model.features[position]
        try:
            span = spans.typed_span(feature, typed)
            chosen.append(None if span is None else chosen_bins(feature, span))
        except EBMError:  # half typed; a tool says what is wrong
            chosen.append(None)
    edited = next((one for one in model.terms if one.features == term.features), None)
    return Preview(model, edited, tuple(chosen))


def connect(app: Dash, kind: str, chart: str) -> None:
    """Tell the editor of the page's term, and of what is picked on its chart."""
    app.clientside_callback(
        f"(name, mode) => name != null && mode === {EDIT!r} ? {{name, kind: {kind!r}}} : "
        "dash_clientside.no_update",
        Output("edit-term", "data", allow_duplicate=True),
        Input(kind, "value", allow_optional=True),  # the other page has the mode too
        Input("edit-mode", "value"),  # while reading, the editor would only slow the chart down
        prevent_initial_call="initial_duplicate",
    )
    app.clientside_callback(
        "(...values) => window.workbench.pickedBins(...values)",
        Output("edit-picked", "data", allow_duplicate=True),
        Input(chart, "selectedData"),
        prevent_initial_call=True,
    )
