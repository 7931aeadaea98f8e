"""The tokens with which a user's scripts call the scoring route."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage import WorkspaceError
from dashboard.storage.credentials import User
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.web.visit import current_site, current_user
from dashboard.wording import time_text

_LONGEST_NAME = 60


def _listing(user: User) -> Any:
    lines = [
        [
            token.name,
            time_text(token.created),
            html.Button("Revoke", id={"revoke": token.id}, className="danger"),
        ]
        for token in current_site().tokens.held_by(user)
    ]
    return (
        small_table(
            "tokens-table", ["Name", "Made", html.Span("Action", className="unseen")], lines
        )
        if lines
        else None
    )


def card(user: User) -> html.Section:
    name = dcc.Input("", id="token-name", maxLength=_LONGEST_NAME, autoComplete="off")
    about = "A script with a token can score rows with your models over HTTP, and do nothing else."
    parts = [
        html.H2("Tokens"),
        html.P(about, className="muted"),
        toolbar(
            field("What it is for", name, wide=True), html.Button("Make a token", id="token-make")
        ),
        html.Div(id="token-new", role="status"),
        html.Div(_listing(user), id="tokens"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash) -> None:
    @app.callback(
        Output("tokens", "children"),
        Output("token-new", "children"),
        Input("token-make", "n_clicks"),
        Input({"revoke": ALL}, "n_clicks"),
        State("token-name", "value"),
        prevent_initial_call=True,
    )
    def change(_: int, __: Any, name: str | None) -> Any:
        if not (user := current_user()):
            raise WorkspaceError("This server has no sign-in, so it needs no tokens.")
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        if ctx.triggered_id != "token-make":
            current_site().tokens.revoke(user, ctx.triggered_id["revoke"])
            return _listing(user), None
        secret = current_site().tokens.issue(
            user, (name or "").strip()[:_LONGEST_NAME] or "Unnamed"
        )
        shown = ["Copy it now, as it cannot be shown again: ", html.Code(secret, id="token-secret")]
        return _listing(user), notice(shown, "doubt")
