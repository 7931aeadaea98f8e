"""Workspace: rename, share and delete what is stored."""

from dashboard.ui.pages.stored.page import layout, register

__all__ = ["layout", "register"]
