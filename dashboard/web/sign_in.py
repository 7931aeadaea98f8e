"""Sign-in through OpenID Connect. Every route but the health check needs a user."""

import logging
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from authlib.common.urls import add_params_to_uri
from authlib.integrations.flask_client import OAuth
from flask import Flask, g, redirect, render_template_string, request, session, url_for

from dashboard.settings import ServerSettings
from dashboard.storage.credentials import Credential, User, digest
from dashboard.storage.site import SESSION_SECONDS, Site
from dashboard.web import admission

_OPEN = ("health", "finish_sign_in", "signed_out")
_NOTICE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>EBM Workbench</title>
<link rel="icon" href="data:,"><meta name="color-scheme" content="light dark">
<main style="margin: 20vh auto; max-width: 30em; font: 16px system-ui"><h1>EBM Workbench</h1>
<p>{{ words }}</p><p><a href="{{ link[1] }}">{{ link[0] }}</a></p></main></html>"""
_HOW = "Sign in, or send a token from the Workspace page as `Authorization: Bearer`."
_CAUSES = {
    "access_denied": "The provider does not let this account use this app, or it was declined.",
    "invalid_client": "The provider refused --oidc-client-id or --oidc-client-secret.",
    "mismatching_state": "It took too long, or began at another address than --public-url.",
    "invalid_claim": "The ID token does not match --oidc-issuer or --oidc-client-id.",
    "mismatching_issuer": (
        "The provider gives another name than --oidc-issuer. Entra needs the tenant's id there, "
        "not common."
    ),
    "expired_token": "The ID token has expired. Check this server's clock.",
}


def _notice(words: str, status: int, link: tuple[str, str] | None = None) -> tuple[str, int]:
    link = link or ("Sign in", f"{request.script_root}/")
    return render_template_string(_NOTICE, words=words, link=link), status


def _log(error: Exception) -> None:
    logging.getLogger(__name__).warning(
        "The sign-in provider failed: %s: %r", type(error).__name__, str(error)[:200]
    )


def _is_page() -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _id_token_checks(provider: Any) -> dict[str, Any] | None:
    """Google spells its name in two ways."""
    is_google = provider.load_server_metadata().get("issuer") in admission.GOOGLE_ISSUERS
    return {"iss": {"values": list(admission.GOOGLE_ISSUERS)}} if is_google else None


def _claims(provider: Any, token: dict[str, Any], settings: ServerSettings) -> admission.Claims:
    claims = dict(token["userinfo"])
    if admission.is_complete(claims) or not provider.server_metadata.get("userinfo_endpoint"):
        return claims
    try:
        return admission.with_user_info(claims, provider.userinfo(token=token))
    except Exception as error:
        if "email" not in claims or (settings.allowed_users and not settings.trust_emails):
            raise
        _log(error)  # and go on, as nothing that admits the user depends on it
        return claims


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

    def why_denied(user: User) -> str | None:
        if not settings.denied_users:
            return None
        return admission.why_denied(user, site.addresses(user), settings)

    def why_refused(credential: Credential) -> str | None:
        if credential.has_expired:
            return "This token has expired. Make another on the Workspace page."
        return why_denied(credential.user) or admission.why_not_allowed(credential.user, settings)

    @server.before_request
    def require_user() -> Any:
        if request.endpoint in _OPEN:
            return None
        is_api = request.path.startswith("/api/")
        if is_api and request.authorization:
            credential = site.tokens.find(request.authorization.token or "")
        else:
            credential = site.sessions.find(session.get("key", ""))
        why = why_refused(credential) if credential else _HOW
        if credential and not why:
            g.user, g.credential = credential.user, credential
            site.collect_shares(credential.user)
            return None
        if is_api or request.method != "GET" or not _is_page():
            return {"error": why}, 401, {"WWW-Authenticate": "Bearer"}
        page = quote(request.path.rpartition("/")[2])
        session["next"] = f"{page}?{request.query_string.decode(errors='replace')}"[:1000].rstrip(
            "?"
        )
        try:
            return provider.authorize_redirect(url_for("finish_sign_in", _external=True))
        except Exception as error:
            _log(error)
            unreached = "The sign-in provider, which --oidc-issuer names, cannot be reached."
            return _notice(_CAUSES.get(getattr(error, "error", ""), unreached), 503)

    @server.get("/_sign-in/callback")
    def finish_sign_in() -> Any:
        try:
            token = provider.authorize_access_token(claims_options=_id_token_checks(provider))
            claims = _claims(provider, token, settings)
            user = admission.user_of(claims, settings)
        except Exception as error:
            _log(error)
            cause = _CAUSES.get(getattr(error, "error", ""), "The server's log has the cause.")
            return _notice(f"Signing in did not succeed. {cause}", 400)
        if why := admission.why_not_allowed(user, settings):
            return _notice(why if user.email else f"{why} {admission.why_unverified(claims)}", 403)
        site.note_addresses(user, admission.claimed_addresses(claims))
        if why := why_denied(user):
            return _notice(why, 403)
        page = session.get("next", "")
        session.clear()
        session["key"] = site.sessions.issue(user, id_token=token["id_token"])
        return redirect(f"{request.script_root}/{page}")

    def end_session_address(id_token: str | None) -> str | None:
        try:
            endpoint = id_token and provider.load_server_metadata().get("end_session_endpoint")
        except Exception as error:
            _log(error)
            return None
        asked = {
            "id_token_hint": id_token,
            "client_id": settings.oidc_client_id,
            "post_logout_redirect_uri": url_for("signed_out", _external=True),
        }
        return add_params_to_uri(endpoint, asked) if endpoint else None

    @server.post("/_sign-out")
    def sign_out() -> Any:
        site.sessions.revoke(g.user, digest(session.pop("key")))
        if not (address := end_session_address(g.credential.id_token)):
            return redirect(url_for("signed_out", provider="stays"), 303)
        if not _is_page():
            return redirect(address, 303)
        # Under the content security policy, a browser follows no form's redirect to another site.
        onward = _notice("Signing you out at your provider too…", 200, ("Go on", address))
        return *onward, {"Refresh": f"0; url={address}"}

    @server.get("/_signed-out")
    def signed_out() -> Any:
        more = " You may still be signed in at your provider." * ("provider" in request.args)
        return _notice(f"You have signed out.{more}", 200)
