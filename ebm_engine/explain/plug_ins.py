"""Charts and the report come from plug-ins, as pandas' charts do, so the engine needs no plotly."""

from importlib.metadata import entry_points
from typing import Any


def plug_in(name: str) -> Any:
    for entry in entry_points(group="ebm_engine.charts", name=name):
        return entry.load()
    raise ImportError(
        "Charts need ebm-workbench to be installed: run `pip install .` in its folder."
    )
