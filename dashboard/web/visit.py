"""Whose request this is, and which server has it."""

from flask import current_app, g

from dashboard.jobs.launcher import Launcher
from dashboard.storage.credentials import User
from dashboard.storage.site import Site


def current_user() -> User | None:
    """Return None on a server without sign-in. With sign-in, every request has a user."""
    user: User | None = g.user if current_app.config["EBM_SIGN_IN"] else None
    return user


def current_site() -> Site:
    site: Site = current_app.config["EBM_SITE"]
    return site


def current_launcher() -> Launcher:
    launcher: Launcher = current_app.config["EBM_LAUNCHER"]
    return launcher
