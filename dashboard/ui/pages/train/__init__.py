"""Train: say what to predict, start a run, and watch it."""

from dashboard.ui.pages.train.page import layout, register

__all__ = ["layout", "register"]
