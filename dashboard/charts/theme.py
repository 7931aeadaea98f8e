"""What all charts share. A figure is plotly's plain dict, which is much quicker to build.

Figures are light; the app's style sheet restyles them in dark mode, so saved images stay light.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import pandas as pd
from plotly.colors import hex_to_rgb

from dashboard.wording import shortened
from ebm_engine.data import csv_text

Figure = dict[str, Any]

RAISES, LOWERS = "#d95f0e", "#2b7fd1"  # orange and blue stay apart in colour blindness
LINE, BAND, QUIET, OBSERVED = "#7463e0", "rgba(116,99,224,0.18)", "#8a93a3", "#119c83"
SOFT, INK, GRID = "rgba(138,147,163,0.45)", "#313846", "#e9ebf0"
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Noto Sans', 'Noto Sans CJK KR', sans-serif"
FADED = 0.35
MARGIN = {"l": 60, "r": 24, "t": 84, "b": 50}
# For charts that a menu redraws. Plotly draws twice if labels push a margin out.
ROOMY_MARGIN = MARGIN | {"l": 80, "b": 66}
SERIES = (LINE, OBSERVED, "#c2408f", "#a08a00", QUIET)
LEGEND = {
    "orientation": "h",
    "x": 1,
    "xanchor": "right",
    "y": 1,
    "yanchor": "bottom",
    "bgcolor": "rgba(0,0,0,0)",
}

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"],
    "toImageButtonOptions": {"scale": 2},
}
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "%": "&#37;", "\n": " "}
)


@lru_cache(4096)  # hover texts repeat the same few labels and percentages
def plain(text: str, most: int = 160) -> str:
    """Shorten users' text, and escape it, because plotly reads labels as markup."""
    return shortened(text, most).translate(_ESCAPES)


def plain_term(name: str, most: int) -> str:
    """Shorten a term's name. Each of a pair's features keeps its share."""
    sides = name.split(" & ", 1) if len(name) > most else [name]
    return " &amp; ".join(plain(side, most // len(sides)) for side in sides)


def sign_colour(value: float) -> str:
    return QUIET if value == 0 else RAISES if value > 0 else LOWERS


def rows_text(rows: int) -> str:
    return f"{rows:,} training row{'' if rows == 1 else 's'}"


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    """Return an axis in the shared style. `title` must already be safe markup."""
    base = {"gridcolor": GRID, "zeroline": False, "automargin": True, "exponentformat": "B"}
    if "ticktext" in more:
        base["ticklabeloverflow"] = "allow"  # or a long name is dropped, instead of given room
    if more.get("type", "linear") == "linear" and not {"tickformat", "tickvals"} & more.keys():
        # Plotly would write small steps as 5µ or 5n, which no other number here is.
        base["tickformatstops"] = [{"dtickrange": [None, 1e-4], "value": ".12~g"}]
    return {"title": {"text": title, "standoff": 10, "font": {"size": 12.5}}, **base, **more}


def label_axis(labels: list[str], **more: Any) -> dict[str, Any]:
    """Return an axis with the labels from the top down.

    They stand at 0, 1, 2..., so that equal or numeric labels stay apart.
    """
    positions = list(range(len(labels)))
    ends = [len(labels) - 0.4, -0.6]
    return axis(
        **{
            "tickvals": positions,
            "ticktext": labels,
            "range": ends,
            "showgrid": False,
            "ticklabelstandoff": 6,
            **more,
        }
    )


def zero_line(direction: str, at: float = 0.0, span: str = "paper", on: str = "") -> dict[str, Any]:
    """Return a dashed line at `at` on the "x" or "y" axis."""
    other = "y" if direction == "x" else "x"
    return {
        "type": "line",
        "line": {"color": QUIET, "width": 1, "dash": "dash"},
        "layer": "between",
        f"{direction}ref": direction + on,
        f"{direction}0": at,
        f"{direction}1": at,
        f"{other}ref": span,
        f"{other}0": 0,
        f"{other}1": 1,
    }


def direction_key(thing: str) -> str:
    raises = f'<span style="color:{RAISES}">■ raises</span>'
    return f'{raises} or <span style="color:{LOWERS}">■ lowers</span> {plain(thing, 60)}'


def tint(colour: str, strength: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), strength)


_offers_csv = ContextVar("offers_csv", default=True)


@contextmanager
def offering_no_csv() -> Iterator[None]:
    """Draw charts without their tables, which take a third of the time."""
    token = _offers_csv.set(False)
    try:
        yield
    finally:
        _offers_csv.reset(token)


def _as_csv(table: pd.DataFrame | Callable[[], pd.DataFrame]) -> str:
    return csv_text(table if isinstance(table, pd.DataFrame) else table())


def figure(
    traces: list[dict[str, Any]],
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    title: str,
    subtitle: str,
    height: int,
    **layout: Any,
) -> Figure:
    """Assemble a figure in the shared style.

    `title` is text and `subtitle` is safe markup. `table` is offered as the chart's CSV.
    """
    heading = {
        "text": plain_term(title, 160),
        "font": {"size": 16, "weight": 600},
        "subtitle": {"text": subtitle, "font": {"size": 12.5}},
    }
    place = {
        "xref": "container",
        "x": 0.008,
        "xanchor": "left",
        "yref": "container",
        "y": 1 - 26 / height,
        "yanchor": "bottom",
    }
    base = {
        "title": heading | place,
        "height": height,
        "font": {"family": FONT, "size": 12.5, "color": INK},
        "margin": MARGIN,
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "#20252f",
            "bordercolor": "#20252f",
            "align": "left",
            "font": {"color": "#fff", "family": FONT},
        },
        "showlegend": False,
        "legend": LEGEND,
        **({"meta": {"name": title, "csv": _as_csv(table)}} if _offers_csv.get() else {}),
    }
    return {"data": traces, "layout": base | layout}


def hover(texts: list[str]) -> dict[str, Any]:
    return {"hovertext": texts, "hovertemplate": "%{hovertext}<extra></extra>"}


def message_figure(message: str) -> Figure:
    hidden = {"visible": False}
    bare = {"xaxis": hidden, "yaxis": hidden, "margin": dict.fromkeys(MARGIN, 0)}
    found = figure([], pd.DataFrame({"message": [message]}), message, "", 44, **bare)
    found["layout"]["title"] |= {"text": plain(message, 240), "font": {"size": 14}}
    return found
