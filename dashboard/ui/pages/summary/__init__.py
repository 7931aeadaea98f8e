"""Summary: the verdict, the findings, what matters most, and the model's names and groups."""

from dashboard.ui.pages.summary.page import layout, register

__all__ = ["layout", "register"]
