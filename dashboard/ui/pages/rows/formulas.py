"""A model's formulas on the Rows page: their working, and the columns that stand in for them."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from ebm_engine.explain import feature_importance_table, formula_inputs, input_feature
from ebm_engine.model import Feature, shown_value


def changeable_features(scored: ScoredRows) -> dict[int, Feature]:
    """List what a user can change, strongest first. A formula's columns take its place.

    Those that are no features have positions after the model's own.
    """
    model = scored.model
    known = {model.features[at].name: (at, model.features[at]) for at in model.used_features}
    for at, name in enumerate(formula_inputs(model), len(model.features)):
        known[name] = at, input_feature(model, name, scored.data[name])
    formulas, strongest = model.used_formulas, feature_importance_table(model)["feature"]
    names = (formulas[name].columns if name in formulas else [name] for name in strongest)
    return dict(known[name] for own in names for name in own)


def _working(scored: ScoredRows, row: int, name: str) -> html.P:
    model, formula = scored.model, scored.model.used_formulas[name]

    def value(column: str) -> str:
        return shown_value(model, column, scored.data[column].iloc[row])

    inputs = ", ".join(f"{model.title(one)} = {value(one)}" for one in formula.columns)
    text = html.Code(formula.text, className="formula")
    said: list[Any] = [
        f"{model.title(name)} is the formula ",
        text,
        f". Here it is {value(name)}, from {inputs}.",
    ]
    cell = scored.data[name].iloc[row]
    if formula.combines and isinstance(cell, str) and cell not in model.levels_by_name[name]:
        said.append(" Training did not see this combination, so it adds nothing.")
    return html.P(said, className="muted")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("row-formulas", "children"), Input("row-chosen", "data"), State("context", "data")
    )
    def explain(chosen: dict[str, int] | None, ids: dict[str, str]) -> Any:
        if chosen is None:
            return None
        scored = ScoredRows.at(workspace, ids)
        return [_working(scored, chosen["row"], name) for name in scored.model.used_formulas]
