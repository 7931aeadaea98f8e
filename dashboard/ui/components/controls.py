"""Labelled controls."""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import ClientsideFunction, Dash, Input, dcc, html

from dashboard.services.place import Place
from ebm_engine.model import Model, class_titles


def options(choices: Mapping[Any, Any] | Iterable[str]) -> Any:
    pairs = choices.items() if isinstance(choices, Mapping) else ((name, name) for name in choices)
    return [{"value": value, "label": label} for value, label in pairs]


def field(
    label: str, control: Any, hint: str | None = None, *, hidden: bool = False, wide: bool = False
) -> html.Div:
    """The field's id is its control's, followed by "-field"."""
    parts = [html.Label(label, htmlFor=control.id), control, hint and html.Small(hint)]
    named: dict[str, Any] = {"aria-label": label}
    return html.Div(
        parts,
        id=f"{control.id}-field",
        className="field" + " wide" * wide,
        hidden=hidden,
        role="group",
        **named,
    )


def switch(name: str, choices: Mapping[Any, str], value: Any = None) -> dcc.RadioItems:
    chosen = next(iter(choices)) if value is None else value
    return dcc.RadioItems(options(choices), chosen, id=name, inline=True, className="switch")


def ticks(name: str, choices: Mapping[Any, str], value: Iterable[Any] = ()) -> dcc.Checklist:
    return dcc.Checklist(options(choices), list(value), id=name, inline=True, className="ticks")


def menu(
    name: str | dict[str, Any], choices: Mapping[Any, Any] | Iterable[str], value: Any, **more: Any
) -> dcc.Dropdown:
    listed = options(choices)
    usual: dict[str, Any] = {
        "clearable": False,
        "searchable": len(listed) > 7,
        "maxHeight": 320,
        "search_order": "original",
    }
    return dcc.Dropdown(listed, value, id=name, **(usual | more))


def search_box(name: str, placeholder: str, value: str = "") -> dcc.Input:
    return dcc.Input(
        value, id=name, type="search", placeholder=placeholder, debounce=0.25, autoComplete="off"
    )


def class_field(name: str, model: Model, place: Place, overall: str | None = None) -> html.Div:
    """The field shows only for three or more classes. `overall` names a first choice, "all"."""
    labels = class_titles(model) if model.is_multiclass else [""]
    choices: dict[Any, str] = ({"all": overall} if overall else {}) | dict(enumerate(labels))
    wanted = place.query.get("class")
    value = next((key for key in choices if str(key) == wanted), next(iter(choices)))
    return field("Class", menu(name, choices, value), hidden=not model.is_multiclass)


def chosen_class(value: int | str) -> int | None:
    return None if isinstance(value, str) else value


def toolbar(*fields: Any) -> html.Div:
    return html.Div(list(fields), className="toolbar")


def tabs(place: Place, views: Mapping[str, str]) -> tuple[str, html.Nav]:
    """Give the view that the URL names, and links to them all."""
    shown = place.query["view"] if place.query.get("view") in views else next(iter(views))
    current: dict[str, Any] = {"aria-current": "page"}
    links = [
        html.A(label, href=place.link(place.page, view=view), **(current if view == shown else {}))
        for view, label in views.items()
    ]
    return shown, html.Nav(links, className="tabs")


def keep_in_url(app: Dash, parameter: str, control: str, *, as_step: bool = True) -> None:
    """Write a control's value into the URL. `as_step` lets Back undo the change."""
    namespace = "rememberAsStep" if as_step else "remember"
    app.clientside_callback(
        ClientsideFunction(namespace, parameter), Input(control, "value"), prevent_initial_call=True
    )
