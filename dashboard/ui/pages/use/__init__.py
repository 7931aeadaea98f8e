"""Use: score new data, and hand the model over."""

from dashboard.ui.pages.use.page import layout, register

__all__ = ["layout", "register"]
