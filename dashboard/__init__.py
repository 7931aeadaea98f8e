"""The EBM Workbench web app, and `show` for scripts and notebooks."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard.charts.explorer import show

__all__ = ["create_server", "show"]


def _show_on_demand(name: str) -> Any:
    """The command lives in this package too, and must not wait for the charts to load."""
    if name != "show":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dashboard.charts.explorer import show

    return show


if not TYPE_CHECKING:  # a type checker would then accept any name
    __getattr__ = _show_on_demand


def create_server() -> Any:
    """Make the WSGI application for a server such as gunicorn, from the EBM_* variables."""
    from dashboard.settings import ServerSettings
    from dashboard.ui.app import create_app

    (settings := ServerSettings.read({})).check_exposure()
    return create_app(settings).server
