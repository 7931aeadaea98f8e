"""A small table, whose figures can carry intervals."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from dash import html


def small_table(name: str, heading: Sequence[Any], lines: Iterable[Sequence[Any]]) -> html.Div:
    head = html.Thead(html.Tr([html.Th(text) for text in heading]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in line]) for line in lines])
    return html.Div(html.Table([head, body], id=name), className="small-table")


def with_interval(line: Mapping[Any, Any], name: str, text: Callable[[float], str]) -> Any:
    """Show the figure under `name` above those under `name_lower` and `name_upper`."""
    value, lower, upper = (line[f"{name}{end}"] for end in ("", "_lower", "_upper"))
    if not math.isfinite(value):
        return html.Span("undefined", className="muted")
    ends = f"{text(lower)} to {text(upper)}" if math.isfinite(lower + upper) else "no interval"
    return [html.Div(text(value)), html.Small(ends)]
