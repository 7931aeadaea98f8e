"""What the Scorecard and Rating table tabs share: tables of figures, and their downloads."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from dash import dcc, html, no_update
from dash.dcc.express import send_file

from dashboard.charts.theme import sign_colour
from dashboard.storage import Workspace
from dashboard.storage.own_files import scratch_folder
from dashboard.ui.components.messages import notice
from ebm_engine import EBMError
from ebm_engine.export import TABLE_FORMATS, export_model

_MOST_WITHOUT_SCROLLING = 80


def figure_table(
    name: str,
    headings: Sequence[Any],
    rows: Iterable[html.Tr],
    texts: Collection[int] = (0,),
    kind: str = "",
) -> html.Div:
    """Show a table, whose columns are figures but for the `texts`. A long one scrolls."""
    cells = [html.Th(one, className=_align(at, texts)) for at, one in enumerate(headings)]
    table = html.Table([html.Thead(html.Tr(cells)), html.Tbody(body := list(rows))], id=name)
    kind += " long" * (len(body) > _MOST_WITHOUT_SCROLLING)
    return html.Div(table, className=f"small-table figures {kind}", tabIndex=0)


def figure_row(cells: Sequence[Any], texts: Collection[int] = (0,), kind: str = "") -> html.Tr:
    found = [
        one if isinstance(one, html.Td) else html.Td(one, className=_align(at, texts))
        for at, one in enumerate(cells)
    ]
    return html.Tr(found, className=kind)


def lines_table(
    name: str, lines: Sequence[Sequence[str]], texts: Collection[int] = (0,)
) -> html.Div:
    return figure_table(name, lines[0], (figure_row(line, texts) for line in lines[1:]), texts)


def _align(column: int, texts: Collection[int]) -> str:
    return "" if column in texts else "figure"


def bar(effect: float, largest: float) -> html.Td:
    """Draw a bar from the middle. An `effect` above zero raises the prediction."""
    half = 50 * min(abs(effect) / largest, 1) if largest else 0
    style = {
        "width": f"{half:.1f}%",
        "marginLeft": f"{50 - half * (effect < 0):.1f}%",
        "background": sign_colour(effect),
    }
    return html.Td(html.Span(style=style), className="bar")


def unseen_heading(text: str) -> html.Span:
    return html.Span(text, className="unseen")


def download_parts(tab: str) -> list[Any]:
    return [
        html.P("Preparing the file…", id=f"{tab}-status", className="busy", hidden=True),
        html.Div(id=f"{tab}-fault"),
        dcc.Download(id=f"{tab}-file"),
    ]


def download(workspace: Workspace, model_id: str, format: str, **options: Any) -> tuple[Any, Any]:
    """Give the file to send, or else a notice that says why there is none."""
    name = f"{format.partition('-')[0]} {workspace.models.get(model_id).name}"
    stem = re.sub(r"\W+", "_", name).strip("_")
    with scratch_folder(workspace.models.root) as folder:
        try:
            export_model(workspace.models.model(model_id), format, folder / "export", **options)
        except EBMError as error:
            return no_update, notice(str(error))
        return send_file(folder / "export", stem + TABLE_FORMATS[format]), None
