"""Choosing what a shape is read against: a menu for a category, and a box for a number."""

from collections.abc import Collection
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from dashboard.services.place import Place
from dashboard.ui.components.controls import field, menu, options
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.terms import term_named
from dashboard.ui.components.typed import typed_value
from ebm_engine import EBMError
from ebm_engine.explain import Reference, bin_name, default_reference, known_bins, reference_of
from ebm_engine.model import MISSING, Model, Term
from ebm_engine.text import natural_order

_MENU, _BOX = "feature-reference", "feature-reference-typed"
_MOST_LEVELS = 500
_FORGET = """(_, level, typed) => {
    const same = window.dash_clientside.no_update;
    return [level ? null : same, typed ? "" : same];
}"""
_REMEMBER = """(level, typed) => {
    const [url, value] = [new URL(location), level || typed?.trim()];
    if (value) url.searchParams.set("reference", value);
    else url.searchParams.delete("reference");
    history.replaceState(history.state, "", url);
}"""


def fields(model: Model, names: Collection[str], place: Place) -> list[html.Div]:
    """Start from the URL's reference, if it is for one of these features. Empty is the default."""
    name, wanted = place.query.get("term", next(iter(names))), place.query.get("reference", "")
    level, typed, levels = None, "", {}
    if name in names:
        term = term_named(model, name, "feature")
        levels = _levels(model, term, wanted)
        level, typed = (wanted, "") if wanted in levels else (None, wanted)
    box = dcc.Input(typed, id=_BOX, debounce=0.4, autoComplete="off")
    controls = menu(_MENU, levels, level, clearable=True, searchable=True), box
    return not_kept([field("Compared with", one, hidden=True, wide=True) for one in controls])


def _levels(model: Model, term: Term, wanted: str | None) -> dict[str, str]:
    """List the largest levels, and any that is wanted, with their labels."""
    feature = model.features[term.features[0]]
    if not feature.has_levels:
        return {}
    bins = {level: at for at, level in enumerate(feature.levels, 1)}
    bins[bin_name(model, feature, MISSING)] = MISSING
    is_large = np.zeros(feature.n_bins, bool)
    is_large[np.argsort(-term.cell_exposures, kind="stable")[:_MOST_LEVELS]] = True
    is_known = known_bins(term)
    levels = [one for one, at in bins.items() if is_known[at] and (is_large[at] or one == wanted)]
    order = levels if feature.kind == "ordinal" else natural_order(levels)
    return {level: bin_name(model, feature, bins[level]) for level in order}


def inputs() -> list[Input]:
    return [Input(_MENU, "value"), Input(_BOX, "value")]


def chosen(model: Model, term: Term, wanted: list[str | None]) -> tuple[Reference, str]:
    """Give the reference that `inputs()` ask for, or the default and what is wrong with theirs."""
    feature, text = model.features[term.features[0]], wanted[0] or (wanted[1] or "").strip()
    if not text:
        return default_reference(model, term), ""
    try:
        bare = text if feature.has_levels else text.removesuffix(model.schema.unit(feature.name))
        value = typed_value("The reference", bare, feature.kind)
    except EBMError:
        value = text  # it may be "missing", or a code's label
    try:
        found = reference_of(model, term, value)
    except EBMError as error:
        return default_reference(model, term), f"{error} The default is used instead."
    is_number = feature.kind == "continuous" and isinstance(value, float | int)
    if is_number and (value < feature.lowest[0] or value > feature.highest[-1]):
        return found, f"No training row reaches {text}, so the nearest, {found.name}, is used."
    return found, ""


def outputs() -> list[Output]:
    each = [(f"{one}-field", "hidden") for one in (_MENU, _BOX)]
    each += [(_MENU, "placeholder"), (_BOX, "placeholder"), (_MENU, "options")]
    return [Output(*one) for one in each]


def suited(model: Model, term: Term, wanted: list[str | None], is_shown: bool) -> list[Any]:
    """Give the values of `outputs()` that suit the controls to this feature."""
    default = default_reference(model, term)
    # A level that the model lacks stays in the box, where it can be cleared.
    is_menu = model.features[term.features[0]].has_levels and not wanted[1]
    hidden = [not (is_shown and is_menu), not is_shown or is_menu]
    hint = f"{default.name} ({default.reason})"
    return [*hidden, hint, hint, options(_levels(model, term, wanted[0]))]


def register(app: Dash) -> None:
    """Another feature starts from its own default."""
    values = Output(_MENU, "value"), Output(_BOX, "value")
    now = State(_MENU, "value"), State(_BOX, "value")
    app.clientside_callback(
        _FORGET, *values, Input("feature", "value"), *now, prevent_initial_call=True
    )
    app.clientside_callback(_REMEMBER, *inputs(), prevent_initial_call=True)
