"""Formulas that a trial showed the model would gain by, each with a button that adds it."""

from typing import Any

from dash import ALL, Dash, Input, State, ctx, html

from dashboard.services.place import Place, url
from dashboard.services.remedies import add_formula
from dashboard.storage import Workspace
from dashboard.ui.components.jobs import launch
from dashboard.ui.components.table import small_table
from ebm_engine.model import Model, TriedFormula, is_combination


def _suggested(model: Model) -> list[TriedFormula]:
    tried = model.trials.formulas if model.trials else ()
    return [one for one in tried if one.name not in model.schema.formulas]


def cards(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    if not (suggested := _suggested(model)):
        return []
    sizes = " or ".join(f"{rows:,}" for rows in sorted({one.rows for one in suggested}))
    about = (
        f"Each was tried alone on {sizes} training rows, and judged on those left "
        "out of the fit. Gains may overlap. Add one only if it means something to you."
    )
    if any(is_combination(one.text) for one in suggested):
        about = f"A name with × gives each combination of two categories its own effect. {about}"
    if place.data:
        about += " That trains a new model" + ", without the edits," * bool(model.revisions)
        about += " and shows it beside this one."
    lines = [
        [
            html.Strong(one.name),
            f"{one.gain:.1%} lower",
            *[html.Button("Add it", id={"suggested": at}, className="add-formula")]
            * bool(place.data),
        ]
        for at, one in enumerate(suggested)
    ]
    heading = ["Formula", f"Error ({model.loss.name})", "Action"][: len(lines[0])]
    parts = [
        html.H2("Suggested formulas"),
        html.P(about, className="muted"),
        small_table("suggested-formulas", heading, lines),
    ]
    return [html.Section(parts, className="card")]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input({"suggested": ALL}, "n_clicks"), State("context", "data"), prevent_initial_call=True
    )
    def add(clicks: list[int | None], ids: dict[str, str]) -> None:
        if any(clicks):
            item = workspace.models.get(ids["model"])
            one = _suggested(workspace.models.model(item.id))[ctx.triggered_id["suggested"]]
            run_id = add_formula(workspace, item, one.name, one.text)
            launch(run_id, url("compare", **ids, view="models", run=run_id, term=one.name))
