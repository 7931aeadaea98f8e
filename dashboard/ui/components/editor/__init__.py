"""The editor that the Features and Pairs pages share.

A page keeps its term in the "edit-term" store, and draws `preview(...)` when `redraws()` fire.
"""

from dashboard.ui.components.editor.callbacks import register
from dashboard.ui.components.editor.layout import BANDS, mode_field, panel
from dashboard.ui.components.editor.previewing import connect, preview, redraws

__all__ = ["BANDS", "connect", "mode_field", "panel", "preview", "redraws", "register"]
