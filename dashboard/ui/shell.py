"""What surrounds every page: the rail, the header and routing."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from dashboard.jobs.launcher import Launcher
from dashboard.services.model_labels import distinctions, labelled, titles_of
from dashboard.services.place import Place, page_of, resolve, run_address, url
from dashboard.storage import Workspace
from dashboard.storage.records import Record
from dashboard.ui.components.jobs import run_label
from dashboard.ui.components.keeping import with_text_kept
from dashboard.ui.components.messages import empty_state
from dashboard.ui.components.unsaved import unsaved_edits
from dashboard.ui.pages import PAGES
from dashboard.web.visit import current_user
from dashboard.wording import explain, shortened
from ebm_engine import EBMError

_NAME_LETTERS, _MORE_LETTERS = 24, 40


def layout() -> html.Div:
    def chooser(name: str, label: str) -> html.Div:
        menu = dcc.Dropdown(id=f"current-{name}", clearable=False, placeholder="None")
        return html.Div([html.Label(label, htmlFor=f"current-{name}"), menu], className="chooser")

    brand = html.Div(
        [html.Img(src="assets/icons/logo.svg", alt=""), "EBM Workbench"], className="brand"
    )
    header = html.Header(
        [chooser("data", "Data set"), chooser("model", "Model"), html.Div(id="running")]
    )
    page = html.Main(html.P("Loading…", className="muted"), id="page", tabIndex=-1)
    return html.Div(
        [
            html.Button("Skip to the page", id="skip"),
            html.Aside(
                [brand, html.Div([html.Nav(id="rail"), html.Div(id="account")], className="steps")]
            ),
            html.Div([header, page], className="content"),
            html.Div(id="toast", role="alert"),
            *(dcc.Store(id=name) for name in ("route", "place", "go", "launch", "running-address")),
            # A purpose is stored even if its page has gone by then.
            *(dcc.Store(id=f"purpose-{name}") for name in ("typed", "stored")),
            dcc.Interval(id="running-poll", interval=1500, disabled=True),
        ],
        className="shell",
    )


def _rail(place: Place) -> list[html.A]:
    return [
        html.A(
            page.title,
            href=place.link(name),
            id=f"to-{name}",
            title=page.question,
            className="needs-model" if page.needs_model and not place.model else "",
            **({"aria-current": "page"} if name == place.page else dict[str, Any]()),
        )
        for name, page in PAGES.items()
    ]


def _content(workspace: Workspace, place: Place) -> Any:
    if (page := PAGES.get(place.page)) is None:
        return empty_state(
            "There is no such page", "Check the address.", ("Go to Data", place.link("data"))
        )
    if page.needs_model and place.model is None:
        step = ("Train a model", place.link("train")) if place.data else ("Add data", url("data"))
        return empty_state("No model yet", f"This page will answer: {page.question}", step)
    heading = html.Div([html.H1(page.title), html.P(page.question)], className="page-heading")
    parts: list[Any] = [heading, dcc.Store(id="context", data=place.context)]
    if place.model and page.without_edits:
        parts.append(unsaved_edits(workspace, place.model, page.without_edits))
    return [*parts, *with_text_kept(page.module.layout(workspace, place), place.visit)]


def _option(item: Record, distinction: str, *, is_chosen: bool) -> dict[str, str]:
    whole = labelled(item.name, distinction)
    # The closed menu would cut off the end of a long name, where its "v2" stands.
    short = labelled(shortened(item.name, _NAME_LETTERS), shortened(distinction, _MORE_LETTERS))
    label = short if is_chosen else whole
    return {"value": item.id, "label": label, "title": whole, "search": whole}


def _fill_header(workspace: Workspace, place: Place) -> None:
    datasets = {item.id: item for item in workspace.datasets.items()}
    models = [
        item
        for item in workspace.models.items()
        if item.data == place.ids["data"] or item.data not in datasets
    ]
    apart = distinctions(models, titles_of(workspace, place.model))
    for name, items in (("data", list(datasets.values())), ("model", models)):
        options = [
            _option(item, apart.get(item.id, ""), is_chosen=item.id == place.ids[name])
            for item in items
        ]
        set_props(f"current-{name}", {"options": options, "value": place.ids[name]})


def register(app: Dash, workspace: Workspace, launcher: Launcher) -> None:
    @app.callback(
        Output("page", "children"),
        Output("rail", "children"),
        Output("place", "data"),
        Input("route", "data"),
        prevent_initial_call=True,
    )
    def route(request: dict[str, Any]) -> tuple[Any, Any, Any]:
        place = Place(page_of(request["url"]))
        try:
            place = replace(resolve(workspace, request["url"]), visit=request.get("visit"))
            # The key makes React build the page anew, so no control keeps an old page's state.
            content: Any = (
                no_update
                if request.get("keepPage")
                else html.Div(_content(workspace, place), key=str(request["at"]))
            )
        except Exception as error:
            title = (
                "This cannot be shown" if isinstance(error, EBMError) else "Something went wrong"
            )
            content = empty_state(
                title, explain(error), ("Open the workspace", url("workspace")), is_error=True
            )
        _fill_header(workspace, place)
        if user := current_user():
            leave = [html.Small(user.name), html.Button("Sign out", id="sign-out")]
            set_props("account", {"children": html.Form(leave, action="_sign-out", method="POST")})
        return content, _rail(place), place.ids

    @app.callback(
        Output("running", "children"),
        Output("running-poll", "disabled"),
        Output("running-address", "data"),
        Input("running-poll", "n_intervals"),
        Input("place", "data"),
        State("running-address", "data"),
        prevent_initial_call=True,
    )
    def show_runs(_: int, __: Any, last_address: str | None) -> tuple[Any, bool, str | None]:
        """Link to each active run, and to the result of the last one when it ends."""
        launcher.end_lost_runs()
        active = workspace.runs.active()
        links: list[Any] = [
            html.A(f"{run_label(run)}…", href=run_address(run), className="pill busy")
            for run in active
        ]
        if last_address and not active:
            links = [html.A("A run has ended: see how", href=last_address, className="pill ended")]
        if trouble := launcher.trouble():
            links[1:] = [html.Span(trouble, title=trouble, className="pill trouble", role="alert")]
        return links[:2], not (active or trouble), run_address(active[0]) if active else None

    def in_browser(function: str, *dependencies: Any, initial: bool = False) -> None:
        app.clientside_callback(
            f"(...values) => {{ window.workbench.{function}(...values); }}",
            *dependencies,
            prevent_initial_call=not initial,
        )

    in_browser("follow", Input("go", "data"), initial=True)
    in_browser("arrived", Input("place", "data"))
    in_browser(
        "switchTo",
        Input("current-data", "value"),
        Input("current-model", "value"),
        State("place", "data"),
    )
