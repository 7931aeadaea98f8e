"""Groups of features that are explained as one: the user's own, and suggested ones."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.services.place import Place
from dashboard.services.wording_choices import save_groups, suggested_groups
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from ebm_engine import EBMError, ParameterError
from ebm_engine.explain import feature_importance_table
from ebm_engine.model import group_name

_ABOUT = (
    "Features that move together share the credit, and one may offset another. A group is one bar "
    "in the importances and in a row's reasons, measured by its features' summed effect. It "
    "changes no prediction."
)


def card(workspace: Workspace, place: Place) -> html.Section:
    assert place.model
    model = workspace.models.model(place.model.id)
    titles = {name: model.title(name) for name in feature_importance_table(model)["feature"]}
    members = menu("group-members", titles, [], multi=True, placeholder="Choose two or more")
    adding = toolbar(
        field("Features", members, wide=True),
        field("Name", dcc.Input("", id="group-name", placeholder="Optional", autoComplete="off")),
        html.Button("Add the group", id="group-add", disabled=bool(place.model.shared)),
    )
    parts = [
        html.H2("Groups"),
        html.P(_ABOUT, className="muted"),
        html.Div(_listed(workspace, place.model.id), id="groups-listed"),
        adding,
        html.Div(id="groups-fault"),
    ]
    return html.Section(parts, className="card")


def _from_findings(workspace: Workspace, model_id: str) -> dict[str, list[str]]:
    own = workspace.models.model(model_id).schema.groups
    shown = workspace.models.as_explained(model_id).schema.groups
    return {name: list(members) for name, members in shown.items() if name not in own}


def _listed(workspace: Workspace, model_id: str) -> Any:
    model, is_locked = workspace.models.model(model_id), bool(workspace.models.get(model_id).shared)
    sources: Any = (
        (model.schema.groups, "Yours", "Ungroup"),
        (_from_findings(workspace, model_id), "In use, from a finding", "Make it yours"),
        (suggested_groups(workspace, model_id), "Suggested, not in use", "Group them"),
    )
    lines = [
        [
            html.Strong(name),
            ", ".join(map(model.title, members)),
            origin,
            html.Button(action, id={"group": origin, "at": at}, value=name, disabled=is_locked),
        ]
        for groups, origin, action in sources
        for at, (name, members) in enumerate(groups.items())
    ]
    if not lines:
        return html.P("There is no group yet, and none to suggest.", className="muted")
    return small_table("groups", ["Group", "Features", "State", "Action"], lines)


def register(app: Dash, workspace: Workspace) -> None:
    buttons = {"group": ALL, "at": ALL}

    @app.callback(
        Output("groups-listed", "children"),
        Output("groups-fault", "children"),
        Output("group-members", "value"),
        Output("group-name", "value"),
        Input("group-add", "n_clicks"),
        Input(buttons, "n_clicks"),
        State(buttons, "id"),
        State(buttons, "value"),
        State("group-members", "value"),
        State("group-name", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def change(
        _: int,
        __: list[int | None],
        listed: list[dict[str, Any]],
        names: list[str],
        members: list[str],
        typed: str | None,
        ids: dict[str, str],
    ) -> Any:
        if not ctx.triggered[0]["value"]:
            return (no_update,) * 4
        model = workspace.models.model(ids["model"])
        groups: dict[str, Any] = dict(model.schema.groups)
        try:
            if is_new := ctx.triggered_id == "group-add":
                if len(members) < 2:
                    raise ParameterError("Choose two or more features for the group.")
                if (name := (typed or "").strip() or group_name(model, members)) in groups:
                    raise ParameterError(f"There is a group called {name!r} already.")
                groups[name] = members
            else:
                name = names[listed.index(ctx.triggered_id)]
                if ctx.triggered_id["group"] == "Yours":
                    groups.pop(name, None)
                else:
                    offered = suggested_groups(workspace, ids["model"])
                    offered |= _from_findings(workspace, ids["model"])
                    groups |= {name: offered[name]} if name in offered else {}
            save_groups(workspace, ids["model"], groups)
        except EBMError as error:
            return no_update, notice(str(error)), no_update, no_update
        form = ([], "") if is_new else (no_update, no_update)
        return _listed(workspace, ids["model"]), None, *form
