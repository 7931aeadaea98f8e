"""Data: add a file, check how it was read, and correct that."""

from dashboard.ui.pages.data.page import layout, register

__all__ = ["layout", "register"]
