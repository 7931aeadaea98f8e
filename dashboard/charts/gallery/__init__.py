"""The main shapes side by side on one scale. `paper` saves them; it loads matplotlib."""

from dashboard.charts.gallery.panels import ABOUT_GALLERY, SHAPES
from dashboard.charts.gallery.screen import gallery_figure

__all__ = ["ABOUT_GALLERY", "SHAPES", "gallery_figure"]
