"""Performance: where the model is right and wrong, on the test rows."""

from dashboard.ui.pages.performance.page import layout, register

__all__ = ["layout", "register"]
