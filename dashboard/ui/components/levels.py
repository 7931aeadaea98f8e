"""The choice of a prediction interval's level, and the remark that edits have outdated it."""

from typing import Any

from dash import html

from dashboard.charts.coverage import level_text
from dashboard.ui.components.controls import field, switch
from dashboard.ui.components.messages import notice
from ebm_engine.model import USUAL_LEVEL, Model, outdated_remarks

_LEVELS = {str(level): level_text(level) for level in (0.5, 0.8, USUAL_LEVEL, 0.95, 0.99)}


def level_controls(model: Model, title: str, name: str) -> list[Any]:
    chooser = field("Level", switch(name, _LEVELS, str(USUAL_LEVEL)))
    stale = (notice(remark, "doubt") for remark in outdated_remarks(model))
    return [html.Div([html.H2(title), chooser], className="split"), *stale]
