"""Telling the user what happened, and sending them somewhere."""

import time
from typing import Any

from dash import html, set_props

from dashboard.services.place import Place


def notice(text: Any, kind: str = "error", **more: Any) -> html.Div:
    """`kind` is "error", "doubt" or "plain"."""
    return html.Div(
        text, className=f"notice {kind}", role="alert" if kind == "error" else "note", **more
    )


def toast(message: str, kind: str = "error") -> None:
    close = html.Button("Close", className="close-toast")
    set_props("toast", {"children": notice([message, close], kind, key=str(time.time()))})


def empty_state(
    title: str, text: str, action: tuple[str, str], *, is_error: bool = False
) -> html.Div:
    link = html.A(action[0], href=action[1], className="button primary")
    return html.Div(
        [html.H2(title), html.P(text), link], className="card empty" + " failed" * is_error
    )


def rows_are_gone(place: Place) -> html.Div:
    why = (
        "This model was imported or shared, or its data set was deleted. You can still read and "
        "edit its "
        "terms, and score a file with it."
    )
    return empty_state("The rows are not here", why, ("See the summary", place.link("summary")))


def go(
    address: str, *, replace: bool = False, keep_page: bool = False, only_here: bool = False
) -> None:
    """From a callback, open this URL. `keep_page` refreshes just the header and the rail.

    With that or `only_here`, nothing happens if the user has moved to another page.
    """
    how = {"replace": replace, "keepPage": keep_page, "onlyHere": only_here or keep_page}
    set_props("go", {"data": {"url": address, **how, "at": time.time()}})
