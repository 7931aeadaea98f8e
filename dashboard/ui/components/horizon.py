"""The box for the time by which a survival model's page gives risks."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import go, notice
from dashboard.ui.components.typed import typed_number
from ebm_engine import EBMError
from ebm_engine.model import Model, at_horizon, axis_title, baseline_hazard, outdated_remarks
from ebm_engine.text import level_name


def horizon_form(model: Model, page: str) -> html.Div:
    box = dcc.Input(level_name(baseline_hazard(model).horizon), id=f"{page}-at", autoComplete="off")
    label = f"Risk by the time ({axis_title(model, model.target_name or 'time')})"
    controls = toolbar(field(label, not_kept(box)), html.Button("Show", id=f"{page}-at-show"))
    stale = (notice(remark, "doubt") for remark in outdated_remarks(model))
    return html.Div([controls, *stale, html.Div(id=f"{page}-at-fault")], className="stack")


def register_horizon(app: Dash, workspace: Workspace, page: str, *row: State) -> None:
    """The page is drawn again for the time, at the same `row` if it has one."""

    @app.callback(
        Output(f"{page}-at-fault", "children"),
        Input(f"{page}-at-show", "n_clicks"),
        Input(f"{page}-at", "n_submit"),
        State(f"{page}-at", "value"),
        State("context", "data"),
        *row,
        prevent_initial_call=True,
    )
    def show(_: int, __: int, typed: str, ids: dict[str, str], chosen: Any = None) -> Any:
        try:
            at_horizon(
                workspace.models.model(ids["model"]), time := typed_number("The time", typed)
            )
        except EBMError as error:
            return notice(str(error))
        go(url(page, **ids | {"at": level_name(time)}, row=chosen and chosen["row"] + 1))
        return None
