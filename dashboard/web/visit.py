"""Whose request this is."""

from flask import current_app, g

from dashboard.storage.keys import User
from dashboard.storage.site import Site


def current_user() -> User | None:
    """None on a server without sign-in. On one with it, a request without a user is a fault."""
    user: User | None = g.user if current_app.config["EBM_SIGN_IN"] else None
    return user


def current_site() -> Site:
    site: Site = current_app.config["EBM_SITE"]
    return site
