"""Rows: find a row, and see how its prediction adds up."""

from dashboard.ui.pages.rows.page import layout, register

__all__ = ["layout", "register"]
