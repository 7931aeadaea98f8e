"""Compare: with black boxes, with another model, with other settings, and with fewer terms."""

from dashboard.ui.pages.compare.page import layout, register

__all__ = ["layout", "register"]
