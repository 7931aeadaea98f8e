"""The advanced settings that name features: monotone, smooth, banded, paired and excluded."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, options, ticks
from dashboard.ui.components.keeping import not_kept
from ebm_engine import ParameterError
from ebm_engine.model import Recipe, is_combination
from ebm_engine.text import listing

_AMOUNTS = {
    "smooth-light": ("Light", 0.25),
    "smooth-medium": ("Medium", 0.5),
    "smooth-strong": ("Strong", 0.75),
    "smooth-straight": ("Straight line", 1),
}
_OF_ORDERED, _OF_TERMS = ("rising", "falling", *_AMOUNTS), ("pairs", "exclude")
_SIDES = ("pair-first", "pair-second")
CHOICES = (*_OF_ORDERED, *_OF_TERMS, "keep-bands")
CONTROLS = (*CHOICES, "carried")
MENUS = (*(f"train-{name}" for name in (*_OF_ORDERED, *_OF_TERMS)), *_SIDES)
_WITH_OPTIONS = ["value", "options"]  # a pair or a formula that the user adds is a new option too
_ORDERED_TYPES = ("number", "ordered", "date", "time", "duration")


def _term_choices(terms: Iterable[list[str]]) -> dict[str, str]:
    return {json.dumps(term): " & ".join(term) for term in terms}


def _nearest_amount(amount: float) -> str:
    return min(_AMOUNTS, key=lambda name: abs(_AMOUNTS[name][1] - amount))


def _names(table: StoredTable, formulas: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """List every possible feature, and those whose values have an order."""
    ordered = [column.name for column in table.columns if column.type in _ORDERED_TYPES]
    numbers = [name for name, text in formulas.items() if not is_combination(text)]
    return [*formulas, *(column.name for column in table.columns)], [*numbers, *ordered]


def _several(name: str, choices: Any, chosen: Iterable[str], empty: str = "None") -> dcc.Dropdown:
    more: dict[str, Any] = {"multi": True, "placeholder": empty, "persisted_props": _WITH_OPTIONS}
    return menu(f"train-{name}", choices, [one for one in chosen if one in choices], **more)


def fields(table: StoredTable, given: Mapping[str, Any]) -> list[Any]:
    names, ordered = _names(table, given.get("formulas") or {})
    directions = given.get("monotone_constraints") or {}
    rising, falling = (
        _several(name, ordered, (one for one in directions if directions[one] == way))
        for name, way in (("rising", 1), ("falling", -1))
    )
    listed = given["interactions"] if isinstance(given.get("interactions"), list) else []
    pairs, excluded = (
        _term_choices(term for term in terms if set(term) <= set(names))
        for terms in (listed, given.get("exclude") or [])
    )
    sides = [
        field(
            f"{side.removeprefix('pair-').title()} feature of a pair",
            menu(side, names, None, placeholder="Choose", persisted_props=_WITH_OPTIONS),
        )
        for side in _SIDES
    ]
    buttons = [
        html.Button("Fit this pair", id="pair-fit"),
        html.Button("Exclude this pair", id="pair-exclude"),
    ]
    return [
        field(
            "May only raise the prediction",
            rising,
            "As these features grow, the whole prediction never falls. "
            "Not for three or more classes.",
        ),
        field("May only lower the prediction", falling),
        *_form_fields(ordered, given),
        html.Div(sides, className="pairs-of-fields"),
        html.Div(buttons, className="buttons"),
        field(
            "Fit only these pairs",
            _several("pairs", pairs, pairs, "Let the model choose"),
            "Add them with the button above.",
        ),
        field(
            "Excluded terms",
            _several("exclude", excluded | _term_choices([name] for name in names), excluded),
            "A feature that is excluded here can still act in pairs. To drop it, untick it.",
        ),
    ]


def _form_fields(ordered: list[str], given: Mapping[str, Any]) -> list[Any]:
    """Offer smooth shapes, and the bands of the model that the form starts from."""
    carried = {
        name: given.get(name) or {} for name in ("smoothness", "bands", "special", "formulas")
    }
    menu_of = {name: _nearest_amount(one) for name, one in carried["smoothness"].items() if one}
    smooth = [
        field(label, _several(name, ordered, (one for one in menu_of if menu_of[one] == name)))
        for name, (label, _) in _AMOUNTS.items()
    ]
    about = "These features get a curve instead of steps, and join only pairs that you list."
    named: dict[str, Any] = {"aria-label": "Smooth shapes"}
    banded = list(carried["bands"])
    return [
        html.Div(
            [
                html.Span("Smooth shapes"),
                html.Div(smooth, className="pairs-of-fields"),
                html.Small(about),
            ],
            id="train-smooth",
            className="field",
            role="group",
            **named,
        ),
        field(
            "Bands",
            ticks("train-keep-bands", {"keep": "Keep the bands"}, ["keep"] * bool(banded)),
            f"The scores of {listing(banded, 3)} are fitted again, in the same bands.",
            hidden=not banded,
        ),
        html.Div(not_kept(dcc.Input(json.dumps(carried), id="train-carried")), hidden=True),
    ]


def parameters(form: Mapping[str, Any], recipe: Recipe) -> dict[str, Any]:
    if both := set(form["rising"]) & set(form["falling"]):
        raise ParameterError(f"{min(both)!r} cannot both only raise and only lower the prediction.")
    pairs, excluded = ([json.loads(term) for term in form[name]] for name in _OF_TERMS)
    named = {name for names in (*(form[menu] for menu in _OF_ORDERED), *pairs) for name in names}
    if unticked := sorted(named.difference(recipe.feature_names)):
        raise ParameterError(
            f"The advanced settings name {listing(unticked)}, which is not a ticked feature."
        )
    carried = json.loads(form["carried"])
    # Bands say nothing of a formula that has been rewritten since.
    same = [name for name, text in recipe.formulas if carried["formulas"].get(name) == text]
    banded = {*recipe.features, *same} if form["keep-bands"] else set()
    chosen = {
        "monotone_constraints": dict.fromkeys(form["rising"], 1)
        | dict.fromkeys(form["falling"], -1),
        "interactions": pairs,
        "exclude": [term for term in excluded if set(term) <= set(recipe.feature_names)],
        "smoothness": _smoothness(form, carried["smoothness"]),
        **{
            part: {name: entry for name, entry in carried[part].items() if name in banded}
            for part in ("bands", "special")
        },
    }
    return {name: value for name, value in chosen.items() if value}


def _smoothness(form: Mapping[str, Any], earlier: Mapping[str, float]) -> dict[str, float]:
    """A feature that stays in its menu keeps its own amount, which may lie between two menus'."""
    amounts: dict[str, float] = {}
    for menu_name, (_, amount) in _AMOUNTS.items():
        for name in form[menu_name]:
            if name in amounts:
                raise ParameterError(f"Under Smooth shapes, {name!r} has two amounts. Choose one.")
            own = earlier.get(name)
            amounts[name] = own if own and _nearest_amount(own) == menu_name else amount
    return amounts


def following(
    table: StoredTable,
    formulas: Mapping[str, str],
    renamed: Mapping[str, str],
    chosen: Mapping[str, Any],
) -> dict[str, tuple[Any, Any]]:
    """Give the options and the value of each of the MENUS, now that the formulas are these."""
    names, ordered = _names(table, formulas)

    def known(old: Iterable[str]) -> list[str]:
        return [new for name in old if (new := renamed.get(name, name)) in names]

    found: dict[str, tuple[Any, Any]] = {}
    for name in (f"train-{name}" for name in _OF_ORDERED):
        found[name] = options(ordered), [one for one in known(chosen[name]) if one in ordered]
    for name in (f"train-{name}" for name in _OF_TERMS):
        terms = map(json.loads, chosen[name])
        own = _term_choices(known(term) for term in terms if len(known(term)) == len(term))
        singles = _term_choices([one] for one in names if name == "train-exclude")
        found[name] = options(own | singles), list(own)
    for name in _SIDES:
        found[name] = options(names), next(iter(known([chosen[name]])), None)
    return found


def register(app: Dash) -> None:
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
