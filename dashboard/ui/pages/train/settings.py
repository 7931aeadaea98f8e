"""The advanced settings, each explained. An empty box means the default."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.train import terms
from ebm_engine import ParameterError
from ebm_engine.model import Recipe
from ebm_engine.training import MULTIPLE, TrainingSettings

_NUMBERS = {
    "interactions": (
        "Pairs",
        "How many pairs to fit: 0 for none, or 3x for three per feature. "
        "Auto keeps the few that clearly help.",
    ),
    "max_bins": ("Bins per feature", "More bins show finer steps."),
    "max_interaction_bins": (
        "Bins per side of a pair",
        "Only the strongest pairs use more than 32.",
    ),
    "learning_rate": (
        "Learning rate",
        "The share of each tree that is applied. Auto is 0.5, or 0.05 when cyclic.",
    ),
    "max_leaves": ("Leaves per tree", "More leaves follow sharp changes sooner."),
    "min_samples_leaf": (
        "Fewest rows in a leaf",
        "Raise it to ignore effects that rest on few rows.",
    ),
    "outer_bags": ("Bags", "Models that are averaged. Up to 16 take the time of one."),
    "validation_size": (
        "Validation share",
        "Training rows that each bag leaves out, to know when to stop.",
    ),
    "max_rounds": ("Most trees per term", "Training usually stops long before this."),
    "early_stopping_rounds": (
        "Patience",
        "Trees per term without improvement before stopping. 0 never stops early.",
    ),
    "early_stopping_tolerance": (
        "Least improvement",
        "A smaller relative fall in loss does not count.",
    ),
    "random_state": ("Random seed", "The same seed gives the same model."),
}
_MENUS = {
    "binning": (
        "Binning",
        "Where numbers are cut.",
        {
            "quantile": "Equal rows",
            "quantile_humanized": "Round numbers",
            "uniform": "Equal widths",
        },
    ),
    "schedule": (
        "Schedule",
        "Cyclic is the textbook method, and far slower.",
        {"fast": "Fast", "cyclic": "Cyclic"},
    ),
    "outliers": (
        "Extreme targets and weights",
        "A few of them can wreck a fit. Summary says if any were limited.",
        {"auto": "Limit them", "keep": "Keep them"},
    ),
}
_LISTS = {"monotone_constraints": "“May only raise” and “May only lower”"}
CONTROLS = (*_NUMBERS, *_MENUS, *terms.CONTROLS)


def fields(table: StoredTable, given: Mapping[str, Any]) -> html.Details:
    plain = {name: value for name, value in given.items() if not isinstance(value, list)}
    boxes = [
        field(
            label,
            dcc.Input(
                str(plain.get(name, "")),
                id=f"train-{name}",
                placeholder=str(
                    default if (default := getattr(TrainingSettings, name)) is not None else "auto"
                ),
                autoComplete="off",
            ),
            hint,
        )
        for name, (label, hint) in _NUMBERS.items()
    ]
    menus = [
        field(
            label,
            menu(f"train-{name}", choices, given.get(name, getattr(TrainingSettings, name))),
            hint,
        )
        for name, (label, hint, choices) in _MENUS.items()
    ]
    grid = html.Div([*boxes, *menus], className="pairs-of-fields")
    return html.Details(
        [html.Summary("Advanced settings"), grid, *terms.fields(table, given)],
        id="advanced",
        open=bool(set(given) - {"objective", "class_weight", "formulas"}),
    )


def in_form_words(error: ParameterError) -> ParameterError:
    """Name a parameter at the start of the message as the form does."""
    name, space, rest = str(error).partition(" ")
    label = _NUMBERS[name][0] if name in _NUMBERS else _LISTS.get(name, name)
    return ParameterError(label + space + rest)


def parameters(form: Mapping[str, Any], recipe: Recipe) -> dict[str, Any]:
    found: dict[str, Any] = {
        name: form[name] for name in _MENUS if form[name] != getattr(TrainingSettings, name)
    }
    for name, (label, _) in _NUMBERS.items():
        if (text := (form[name] or "").strip().lower()) not in ("", "auto"):
            found[name] = (
                text
                if name == "interactions" and MULTIPLE.fullmatch(text)
                else typed_number(label, text)
            )
            try:
                TrainingSettings(**{name: found[name]})
            except ParameterError as error:
                raise in_form_words(error) from None
    if form["pairs"] and "interactions" in found:
        raise ParameterError("Give a number of pairs or a list of them, not both.")
    return found | terms.parameters(form, recipe)


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=Output("advanced", "open"),
        inputs={
            "_": Input("train-start", "data"),
            "form": {
                name: State(f"train-{name}", "value")
                for name in (*_NUMBERS, *_MENUS, *terms.CHOICES)
            },
        },
    )
    def unfold(_: Any, form: dict[str, Any]) -> Any:
        """Settings that the browser has put back must not act unseen."""
        usual = {name: getattr(TrainingSettings, name) for name in _MENUS}
        return any(value and value != usual.get(name) for name, value in form.items()) or no_update

    terms.register(app)
