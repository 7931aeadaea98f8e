"""The Workspace page is put together here from its parts."""

from typing import Any

from dash import ALL, Dash, Input, State, ctx, dcc, html, set_props

from dashboard.services.place import Place, run_address, url, with_query, without
from dashboard.settings import listed
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.records import (
    DamagedItem,
    DatasetRecord,
    ModelRecord,
    RunRecord,
    TrainRun,
)
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import go, toast
from dashboard.ui.components.unsaved import unsaved_edits
from dashboard.ui.pages.stored import tokens
from dashboard.web.visit import current_site, current_user
from dashboard.wording import time_text

_Listed = DatasetRecord | ModelRecord | RunRecord | DamagedItem
_PAGE = 12
_HEADINGS = {"data": "Data sets", "model": "Models", "run": "Runs"}
_LOSSES = {
    "data": "Its models stay, but can no longer show rows.",
    "model": "This cannot be undone.",
    "run": "A model that it made stays. If it is still going, it is cancelled.",
}


def _about(workspace: Workspace, item: _Listed, data_names: dict[str, str]) -> tuple[str, str]:
    """Give a few words on the item, and the address at which it opens."""
    if isinstance(item, DamagedItem):
        return item.damage, ""
    if isinstance(item, DatasetRecord):
        table = workspace.datasets.table(item.id) if item.reading else None
        size = f"{table.rows:,} rows, {len(table.columns):,} columns" if table else "Not read yet"
        return size, url("data", data=item.id)
    source = data_names.get(item.data or "")
    where = f"From {source or ('a deleted data set' if item.data else 'a model file')}"
    if isinstance(item, ModelRecord):
        return where, url("summary", model=item.id)
    address = run_address(item) if source or not isinstance(item, TrainRun) else ""
    return f"{workspace.runs.status(item.id).state.title()}. {where}", address


def _about_or_fault(
    workspace: Workspace, item: _Listed, data_names: dict[str, str]
) -> tuple[str, str]:
    try:
        return _about(workspace, item, data_names)
    except WorkspaceError as error:
        return str(error), ""


def _data_names(workspace: Workspace) -> dict[str, str]:
    return {item.id: item.name for item in workspace.datasets.listing()}


def _question(kind: str, item: _Listed) -> str:
    return f"Delete {item.name}? {_LOSSES[kind]}"


def _line(workspace: Workspace, kind: str, item: _Listed, data_names: dict[str, str]) -> html.Tr:
    about, address = _about_or_fault(workspace, item, data_names)
    key = {"kind": kind, "item": item.id}
    name = dcc.Input(
        item.name,
        id={"action": "rename", **key},
        debounce=True,
        disabled=isinstance(item, DamagedItem),
        maxLength=120,
    )
    actions = [
        address and html.A("Open", href=address, className="button"),
        isinstance(item, ModelRecord)
        and html.A("Download", href=f"_download/{item.id}", download="", className="button"),
        dcc.ConfirmDialogProvider(
            html.Button("Delete", className="danger"),
            id={"action": "delete", **key},
            message=_question(kind, item),
        ),
    ]
    when = time_text(item.created) if item.created else ""
    labelled = html.Label([html.Span("Name", className="unseen"), name])
    cells: list[Any] = [
        labelled,
        [
            html.Span(about, id={"about": item.id, "kind": kind}),
            _sharing(item) if isinstance(item, ModelRecord) and current_user() else None,
            unsaved_edits(workspace, item, "Download gives it as it was saved.")
            if isinstance(item, ModelRecord)
            else None,
        ],
        when,
        html.Div([action for action in actions if action], className="buttons"),
    ]
    return html.Tr([html.Td(cell) for cell in not_kept(cells)])


def _sharing(item: ModelRecord) -> Any:
    if shared := item.shared:
        return html.Small(f"Shared with you, read-only, by {shared.by}")
    box = dcc.Input(
        ", ".join(item.shared_with),
        id={"action": "share", "kind": "model", "item": item.id},
        debounce=True,
        placeholder="Share with: email addresses",
        className="share",
    )
    return html.Label([html.Span("Shared with", className="unseen"), box])


def _section(
    workspace: Workspace, place: Place, kind: str, data_names: dict[str, str]
) -> html.Section:
    search = place.query.get("search", "").casefold()
    items = [item for item in workspace.stores[kind].listing() if search in item.name.casefold()]
    asked = place.query.get(f"{kind}_from", "")
    start = min(int(asked), max(len(items) - 1, 0)) if asked.isdecimal() else 0
    lines = [_line(workspace, kind, item, data_names) for item in items[start : start + _PAGE]]
    steps = [
        html.A(
            label,
            href=url("workspace", **place.query | {f"{kind}_from": max(to, 0)}),
            className="button",
        )
        for label, to, is_there in (
            ("Newer", start - _PAGE, start),
            ("Older", start + _PAGE, start + _PAGE < len(items)),
        )
        if is_there
    ]
    scope = f": {start + 1:,} to {start + len(lines):,} of {len(items):,}" * bool(steps)
    heading = html.Div(
        [html.H2(_HEADINGS[kind] + scope), html.Div(steps, className="buttons")], className="split"
    )
    nothing = html.P("No name matches." if search else "None yet.", className="muted")
    body = html.Table(html.Tbody(lines), className="stored") if lines else nothing
    return html.Section([heading, body], className="card", id=f"stored-{kind}")


def layout(workspace: Workspace, place: Place) -> list[Any]:
    user, data_names = current_user(), _data_names(workspace)
    about = (
        "Only you see this. A colleague with whom you share a model sees its charts, but no rows."
        if user
        else f"Everything is kept in {workspace.root}."
    )
    search = dcc.Input(
        place.query.get("search", ""),
        id="stored-search",
        type="search",
        debounce=True,
        placeholder="Part of a name",
    )
    return [
        toolbar(
            field("Find", not_kept(search)),
            html.P(f"{about} After typing, press Enter.", className="muted grow"),
        ),
        *(_section(workspace, place, kind, data_names) for kind in _HEADINGS),
        tokens.card(user) if user else None,
    ]


def _show_new_name(
    workspace: Workspace, key: dict[str, str], descriptions: list[dict[str, str]]
) -> None:
    """Change only what holds the name. Drawing the page again would undo the user's next step."""
    item = workspace.stores[key["kind"]].get(key["item"])
    set_props(key, {"value": item.name})
    set_props(key | {"action": "delete"}, {"message": _question(key["kind"], item)})
    if key["kind"] == "data":
        names = _data_names(workspace)
        items = {one.id: one for store in workspace.stores.values() for one in store.listing()}
        for shown in descriptions:
            if other := items.get(shown["about"]):
                set_props(shown, {"children": _about_or_fault(workspace, other, names)[0]})


def register(app: Dash, workspace: Workspace) -> None:
    def each(action: str, prop: str) -> Input:
        return Input({"action": action, "kind": ALL, "item": ALL}, prop)

    def changed() -> tuple[dict[str, str], Any] | None:
        """Drawing the page also triggers these callbacks, for every item at once."""
        return (
            (ctx.triggered_id, ctx.triggered[0]["value"])
            if len(ctx.triggered) == 1 and ctx.triggered_id
            else None
        )

    here = State("route", "data"), State("context", "data")

    @app.callback(
        each("rename", "value"),
        State({"about": ALL, "kind": ALL}, "id"),
        *here,
        prevent_initial_call=True,
    )
    def rename(_: list[str], descriptions: list[Any], route: Any, ids: dict[str, str]) -> None:
        if not (change := changed()):
            return
        key, name = dict(change[0]), change[1] or ""
        if name == (store := workspace.stores[key["kind"]]).get(key["item"]).name:
            return
        try:
            store.rename(key["item"], name)
        except WorkspaceError as error:
            toast(f"{error} The name was not changed.")
        _show_new_name(workspace, key, descriptions)
        go(with_query(route["url"], **ids), replace=True, keep_page=True)

    @app.callback(each("delete", "submit_n_clicks"), *here, prevent_initial_call=True)
    def delete(_: list[int], route: Any, ids: dict[str, str]) -> None:
        if (change := changed()) and change[1]:
            workspace.stores[change[0]["kind"]].delete(gone := change[0]["item"])
            workspace.tidy()
            go(without(with_query(route["url"], **ids), gone), replace=True)

    @app.callback(each("share", "value"), prevent_initial_call=True)
    def share(_: list[str]) -> None:
        if (change := changed()) and (user := current_user()):
            model_id, emails = change[0]["item"], listed(change[1] or "")
            if emails != workspace.models.get(model_id).shared_with:
                current_site().share(user, model_id, emails)
                toast(f"It is now shared with {', '.join(emails) or 'nobody'}.", "plain")

    @app.callback(
        Input("stored-search", "value"), State("context", "data"), prevent_initial_call=True
    )
    def search(text: str | None, ids: dict[str, str]) -> None:
        go(url("workspace", **ids, search=text or None), replace=True)

    tokens.register(app)
