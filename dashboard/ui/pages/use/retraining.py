"""Training a model again."""

from typing import Any

from dash import Dash

from dashboard.services.place import Place
from dashboard.storage import Workspace


def layout(workspace: Workspace, place: Place) -> list[Any]:
    raise NotImplementedError


def register(app: Dash, workspace: Workspace) -> None:
    pass
