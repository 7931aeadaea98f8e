"""Sign-in through OpenID Connect. Every route but the health check needs a user."""

import logging
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from authlib.integrations.flask_client import OAuth
from flask import Flask, g, redirect, render_template_string, request, session, url_for

from dashboard.settings import ServerSettings, listed
from dashboard.storage.credentials import User, digest
from dashboard.storage.site import SESSION_SECONDS, Site

_OPEN = ("health", "finish_sign_in", "signed_out")
_NOTICE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>EBM Workbench</title>
<link rel="icon" href="data:,"><meta name="color-scheme" content="light dark">
<main style="margin: 20vh auto; max-width: 30em; font: 16px system-ui"><h1>EBM Workbench</h1>
<p>{{ words }}</p><p><a href="{{ request.script_root }}/">Sign in</a></p></main></html>"""


def _notice(words: str, status: int) -> tuple[str, int]:
    return render_template_string(_NOTICE, words=words), status


def _user(claims: dict[str, Any], settings: ServerSettings) -> User:
    """An address can pass to someone else, so the workspace goes by the provider's own id."""
    is_trusted = settings.trust_emails or claims.get("email_verified") in (True, "true")
    email = str(claims.get("email") or "").lower() or None
    name = str(claims.get("name") or email or claims["sub"])
    return User(
        digest(f"{claims['iss']} {claims['sub']}")[:32], name, email if is_trusted else None
    )


def _is_allowed(user: User, settings: ServerSettings) -> bool:
    allowed, email = listed(settings.allowed_users), user.email or ""
    return not allowed or bool(email and {email, f"@{email.rpartition('@')[2]}"} & set(allowed))


def register(server: Flask, settings: ServerSettings, site: Site) -> None:
    server.config.update(
        SESSION_COOKIE_NAME="ebm_session",
        SESSION_COOKIE_PATH=f"{settings.prefix}/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings.public_url.startswith("https:"),
        PERMANENT_SESSION_LIFETIME=timedelta(seconds=SESSION_SECONDS),
    )
    provider = OAuth(server).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret or None,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )

    def failed(error: Exception, words: str, status: int) -> tuple[str, int]:
        logging.getLogger(__name__).warning(
            "Sign-in failed: %s: %r", type(error).__name__, str(error)[:200]
        )
        return _notice(words, status)

    @server.before_request
    def require_user() -> Any:
        if request.endpoint in _OPEN:
            return None
        is_api = request.path.startswith("/api/")
        if is_api and request.authorization:
            user = site.tokens.holder(request.authorization.token or "")
        else:
            user = site.sessions.holder(session.get("key", ""))
        if user and _is_allowed(user, settings):
            g.user = user
            site.collect_shares(user)
            return None
        if (
            is_api
            or request.method != "GET"
            or "text/html" not in request.headers.get("Accept", "")
        ):
            why = "Sign in, or send a token from the Workspace page as `Authorization: Bearer`."
            return {"error": why}, 401, {"WWW-Authenticate": "Bearer"}
        page = quote(request.path.rpartition("/")[2])
        session["next"] = f"{page}?{request.query_string.decode(errors='replace')}"[:1000].rstrip(
            "?"
        )
        try:
            return provider.authorize_redirect(url_for("finish_sign_in", _external=True))
        except Exception as error:
            return failed(error, "The sign-in provider cannot be reached.", 503)

    @server.get("/_sign-in/callback")
    def finish_sign_in() -> Any:
        try:
            token = provider.authorize_access_token()
            claims = dict(token["userinfo"])
            if "email" not in claims and provider.server_metadata.get("userinfo_endpoint"):
                more = provider.userinfo(token=token)
                claims = dict(more) | claims if more["sub"] == claims["sub"] else claims
            user = _user(claims, settings)
        except Exception as error:
            return failed(error, "Signing in did not succeed.", 400)
        if not _is_allowed(user, settings):
            return _notice(f"{user.name} is not among this server's users.", 403)
        page = session.get("next", "")
        session.clear()
        session["key"] = site.sessions.issue(user)
        return redirect(f"{request.script_root}/{page}")

    @server.post("/_sign-out")
    def sign_out() -> Any:
        site.sessions.revoke(g.user, digest(session.pop("key")))
        return redirect(url_for("signed_out"), 303)

    @server.get("/_signed-out")
    def signed_out() -> Any:
        return _notice("You have signed out.", 200)
