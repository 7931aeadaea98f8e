"""The advanced settings, each explained. An empty box means the default."""

import json
from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, options
from dashboard.ui.components.typed import typed_number
from ebm_engine import ParameterError
from ebm_engine.model import Recipe
from ebm_engine.text import listing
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
CONTROLS = (*_NUMBERS, *_MENUS, "rising", "falling", "pairs", "exclude")
_WITH_OPTIONS = ["value", "options"]  # a pair that the user adds is a new option too


def _term_choices(terms: list[list[str]]) -> dict[str, str]:
    return {json.dumps(term): " & ".join(term) for term in terms}


def fields(table: StoredTable, given: Mapping[str, Any]) -> html.Details:
    names = [column.name for column in table.columns]
    ordered = [
        column.name
        for column in table.columns
        if column.type in ("number", "ordered", "date", "time", "duration")
    ]
    listed = isinstance(given.get("interactions"), list)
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

    def monotone(name: str, direction: int) -> dcc.Dropdown:
        chosen = [
            feature
            for feature, way in given.get("monotone_constraints", {}).items()
            if way == direction and feature in ordered
        ]
        return menu(f"train-{name}", ordered, chosen, multi=True, placeholder="None")

    pairs, excluded = (
        _term_choices([term for term in terms if set(term) <= set(names)])
        for terms in (given["interactions"] if listed else [], given.get("exclude", []))
    )
    sides = [
        field(
            f"{side.title()} feature of a pair",
            menu(f"pair-{side}", names, None, placeholder="Choose"),
        )
        for side in ("first", "second")
    ]
    buttons = [
        html.Button("Fit this pair", id="pair-fit"),
        html.Button("Exclude this pair", id="pair-exclude"),
    ]
    terms = [
        field(
            "May only raise the prediction",
            monotone("rising", 1),
            "As these features grow, the whole prediction never falls. "
            "Not for three or more classes.",
        ),
        field("May only lower the prediction", monotone("falling", -1)),
        html.Div(sides, className="pairs-of-fields"),
        html.Div(buttons, className="buttons"),
        field(
            "Fit only these pairs",
            menu(
                "train-pairs",
                pairs,
                list(pairs),
                multi=True,
                placeholder="Let the model choose",
                persisted_props=_WITH_OPTIONS,
            ),
            "Add them with the button above.",
        ),
        field(
            "Excluded terms",
            menu(
                "train-exclude",
                excluded | _term_choices([[name] for name in names]),
                list(excluded),
                multi=True,
                placeholder="None",
                persisted_props=_WITH_OPTIONS,
            ),
            "A feature that is excluded here can still act in pairs. To drop it, untick it.",
        ),
    ]
    grid = html.Div([*boxes, *menus], className="pairs-of-fields")
    return html.Details(
        [html.Summary("Advanced settings"), grid, *terms],
        id="advanced",
        open=bool(set(given) - {"objective", "class_weight"}),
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
    if both := set(form["rising"]) & set(form["falling"]):
        raise ParameterError(f"{min(both)!r} cannot both only raise and only lower the prediction.")
    if form["pairs"] and "interactions" in found:
        raise ParameterError("Give a number of pairs or a list of them, not both.")
    pairs, excluded = ([json.loads(term) for term in form[name]] for name in ("pairs", "exclude"))
    named = {*form["rising"], *form["falling"], *(name for pair in pairs for name in pair)}
    if unticked := sorted(named.difference(recipe.features)):
        raise ParameterError(
            f"The advanced settings name {listing(unticked)}, which is not a ticked feature."
        )
    chosen = {
        "monotone_constraints": dict.fromkeys(form["rising"], 1)
        | dict.fromkeys(form["falling"], -1),
        "interactions": pairs,
        "exclude": [term for term in excluded if set(term) <= set(recipe.features)],
    }
    return found | {name: value for name, value in chosen.items() if value}


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=Output("advanced", "open"),
        inputs={
            "_": Input("train-start", "data"),
            "form": {name: State(f"train-{name}", "value") for name in CONTROLS},
        },
    )
    def unfold(_: Any, form: dict[str, Any]) -> Any:
        """Settings that the browser has put back must not act unseen."""
        usual = {name: getattr(TrainingSettings, name) for name in _MENUS}
        return any(value and value != usual.get(name) for name, value in form.items()) or no_update

    lists = [
        (f"train-{name}", prop) for name in ("pairs", "exclude") for prop in ("options", "value")
    ]

    @app.callback(
        *(Output(*one) for one in lists),
        Input("pair-fit", "n_clicks"),
        Input("pair-exclude", "n_clicks"),
        State("pair-first", "value"),
        State("pair-second", "value"),
        *(State(*one) for one in lists),
        prevent_initial_call=True,
    )
    def add_pair(
        _: int, __: int, first: str | None, second: str | None, *current: list[Any]
    ) -> list[Any]:
        if first is None or second is None or first == second:
            raise ParameterError("Choose two different features for the pair.")
        at, pair = (
            0 if ctx.triggered_id == "pair-fit" else 2,
            _term_choices([sorted([first, second])]),
        )
        updated: list[Any] = [no_update] * len(lists)
        updated[at] = options(pair | {option["value"]: option["label"] for option in current[at]})
        updated[at + 1] = list(dict.fromkeys([*current[at + 1], *pair]))
        return updated
