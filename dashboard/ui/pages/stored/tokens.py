"""The tokens with which a user's scripts call the scoring route."""

from datetime import date, datetime, time
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage import WorkspaceError
from dashboard.storage.credentials import Credential, User
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.web.visit import current_site, current_user
from dashboard.wording import time_text
from ebm_engine import ParameterError

_LONGEST_NAME = 60


def _expiry_text(token: Credential) -> str:
    if token.expires is None:
        return "No end date"
    return time_text(token.expires - 1) + " (expired)" * token.has_expired


def _expiry(last_day: str) -> float | None:
    """Give the moment at which that day ends, in the server's time zone."""
    if not last_day:
        return None
    try:
        end = datetime.combine(date.fromisoformat(last_day), time(23, 59, 59)).timestamp() + 1
    except (ValueError, OverflowError, OSError):
        raise ParameterError(f"Write the last day as YYYY-MM-DD, not {last_day!r}.") from None
    if end <= datetime.now().timestamp():
        raise ParameterError(f"{last_day} has passed, so the token would never work.")
    return end


def _listing(user: User) -> Any:
    lines = [
        [
            token.name,
            time_text(token.created),
            _expiry_text(token),
            html.Button("Revoke", id={"revoke": token.id}, className="danger"),
        ]
        for token in current_site().tokens.held_by(user)
    ]
    return (
        small_table(
            "tokens-table",
            ["Name", "Made", "Valid until", html.Span("Action", className="unseen")],
            lines,
        )
        if lines
        else None
    )


def card(user: User) -> html.Section:
    name = dcc.Input("", id="token-name", maxLength=_LONGEST_NAME, autoComplete="off")
    last_day = dcc.Input("", id="token-expiry", placeholder="YYYY-MM-DD", autoComplete="off")
    about = "A script with a token can score rows with your models over HTTP, and do nothing else."
    parts = [
        html.H2("Tokens"),
        html.P(about, className="muted"),
        toolbar(
            field("What it is for", name, wide=True),
            field("Last day (optional)", last_day),
            html.Button("Make a token", id="token-make"),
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
        State("token-expiry", "value"),
        prevent_initial_call=True,
    )
    def change(_: int, __: Any, name: str | None, last_day: str | None) -> Any:
        if not (user := current_user()):
            raise WorkspaceError("This server has no sign-in, so it needs no tokens.")
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        if ctx.triggered_id != "token-make":
            current_site().tokens.revoke(user, ctx.triggered_id["revoke"])
            return _listing(user), None
        try:
            expires = _expiry((last_day or "").strip())
        except ParameterError as error:
            return no_update, notice(str(error))
        secret = current_site().tokens.issue(
            user, (name or "").strip()[:_LONGEST_NAME] or "Unnamed", expires=expires
        )
        shown = ["Copy it now, as it cannot be shown again: ", html.Code(secret, id="token-secret")]
        return _listing(user), notice(shown, "doubt")
