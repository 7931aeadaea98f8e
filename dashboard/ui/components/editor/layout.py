"""The editor's controls."""

import secrets

from dash import dcc, html

from dashboard.services.drafts import StoredDraft
from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, switch
from dashboard.ui.components.editor import spans
from dashboard.ui.components.editor.tools import TOOLS, amount_hint
from dashboard.ui.components.keeping import kept
from ebm_engine.model import Model, outcome_unit

READ, EDIT, BANDS = "read", "edit", "bands"


def mode_field(workspace: Workspace, place: Place, *, has_bands: bool = False) -> html.Div:
    assert place.model
    usual = EDIT if StoredDraft.of(workspace, place.model.id).edits else READ
    wanted = place.query.get("mode")
    modes = {READ: "Read", EDIT: "Edit"} | ({BANDS: "Bands"} if has_bands else {})
    return field("Mode", switch("edit-mode", modes, wanted if wanted in modes else usual))


def panel(kind: str, model: Model, model_id: str) -> html.Div:
    """`kind` is "feature" or "pair"."""

    def buttons(*names: str) -> html.Div:
        found = [
            html.Button(
                TOOLS[name].label,
                id={"tool": name},
                title=TOOLS[name].hint,
                className=f"tool-{name}",
            )
            for name in names
        ]
        return html.Div(found, className="buttons")

    is_pair = kind == "pair"
    unit = outcome_unit(model) * model.loss.link.is_additive
    amount = dcc.Input("0", id="edit-amount", autoComplete="off")
    shaping = ("zero",) if is_pair else ("rising", "falling", "interpolate", "smooth", "flatten")
    setting = [
        field(f"Amount, in {unit or model.loss.link.unit}", amount),
        None if is_pair else buttons("shift", "set", "missing"),
        html.Small(amount_hint(model), className="muted"),
    ]
    steps = [
        html.Button(label, id=f"edit-{name}", disabled=True)
        for name, label in (("undo", "Undo"), ("redo", "Redo"), ("discard", "Undo all"))
    ]
    saving = [
        html.Div(steps, className="buttons"),
        field("Why, for the history", dcc.Input("", id="edit-note", autoComplete="off"), wide=True),
        html.Button("Save as a new version", id="edit-save", className="primary", disabled=True),
    ]
    advice = "Drag across the chart, or type the values." + (
        " A side left empty covers every value."
        if is_pair
        else " With none chosen, a tool acts on the whole shape."
    )
    parts = [
        html.P(advice, className="muted"),
        *map(spans.fields, (0, 1)),
        buttons(*shaping, "remove"),
        html.Div(kept(setting, model_id), className="toolbar", hidden=is_pair),
        html.Div(id="edit-fault"),
        html.Ol(id="edit-changes"),
        html.Div(id="edit-impact", role="status"),
        html.Div(kept(saving, model_id), className="toolbar"),
        *(dcc.Store(id=name) for name in ("edit-term", "edit-draft", "edit-seen", "edit-picked")),
        dcc.Store(id="edit-tab", data=secrets.token_hex(8)),
    ]
    return html.Div(parts, id="editor", className="stack", hidden=True)
