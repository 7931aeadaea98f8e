"""Reading the original file again with other options."""

from collections.abc import Callable
from typing import Any

from dash import Output, html, no_update

from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.ui.components.messages import go, notice
from ebm_engine import EBMError
from ebm_engine.model import ReadOptions


def while_reading(button: str) -> list[tuple[Output, Any, Any]]:
    return [(Output(button, "disabled"), True, False)]


def read_again(
    workspace: Workspace,
    ids: dict[str, str],
    change: Callable[[ReadOptions], ReadOptions],
    **query: object,
) -> html.Div | Any:
    """Redraw the page; or, if the options fail, return why and leave the data set as it was."""
    was_read = workspace.datasets.get(ids["data"]).reading
    current = workspace.datasets.table(ids["data"]).reading.options if was_read else ReadOptions()
    try:
        workspace.datasets.read_again(ids["data"], change(current))
    except EBMError as error:
        return notice(f"{error} Nothing was changed.")
    go(url("data", **ids, **query), replace=True)
    return no_update
