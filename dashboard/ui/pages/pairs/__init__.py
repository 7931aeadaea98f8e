"""Pairs: what two features do together, and a map if they are a latitude and a longitude."""

from dashboard.ui.pages.pairs.page import layout, register

__all__ = ["layout", "register"]
