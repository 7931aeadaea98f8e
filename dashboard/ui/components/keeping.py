"""Keeping what was typed or chosen when a page is drawn again, by Dash's own persistence.

The browser tab stores a control's value under its id and a scope. It puts the value back when the
control is drawn in the same scope, unless the server's own value for it has changed since.
"""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from dash import dcc
from dash.development.base_component import Component

Part = TypeVar("Part")
_TEXT_BOXES = (dcc.Input, dcc.Textarea)


def scope(*names: object) -> str:
    return json.dumps(names)


def _unclaimed_controls(part: Any) -> Iterator[Any]:
    """Find the controls that can be kept, and for which that has not been decided yet."""
    if isinstance(part, list | tuple):
        for inner in part:
            yield from _unclaimed_controls(inner)
    elif isinstance(part, Component):
        control: Any = part
        if "persistence" in control.available_properties and not hasattr(part, "persistence"):
            yield part
        yield from _unclaimed_controls(getattr(part, "children", None))


def _keep(control: Any, persistence: str | bool) -> None:
    control.persistence, control.persistence_type = persistence, "session"


def kept(part: Part, *names: object) -> Part:
    """Keep the part's controls for as long as these names, such as a model's id, stay the same.

    Whatever depends on them must be drawn by a callback that also runs at the start. A control
    that the URL sets must be left out, or it would overrule the URL.
    """
    for control in _unclaimed_controls(part):
        _keep(control, scope(*names))
    return part


def not_kept(part: Part) -> Part:
    for control in _unclaimed_controls(part):
        _keep(control, False)
    return part


def with_text_kept(page: Part, visit: str | None) -> Part:
    """Keep every other text box of a page through a reload, a lost connection and Back."""
    for control in _unclaimed_controls(page):
        if isinstance(control, _TEXT_BOXES):
            _keep(control, scope(visit))
    return page
