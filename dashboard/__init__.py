"""The EBM Workbench web app, and `show` for scripts and notebooks."""

from typing import Any

from dashboard.charts.explorer import show

__all__ = ["create_server", "show"]


def create_server() -> Any:
    """Make the WSGI application for a server such as gunicorn, from the EBM_* variables."""
    from dashboard.settings import ServerSettings
    from dashboard.ui.app import create_app

    (settings := ServerSettings.read({})).check_exposure()
    return create_app(settings).server
