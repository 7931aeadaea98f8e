"""Features: how does the prediction change with one feature?"""

from dashboard.ui.pages.features.page import layout, register

__all__ = ["layout", "register"]
