"""The gallery as an SVG or PDF file. Plotly needs a browser for those, so matplotlib draws them."""

import io
import math
import textwrap
import threading
import warnings
from os import PathLike
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dashboard.charts.gallery.panels import (
    ABOUT_GALLERY,
    COLUMNS,
    SHAPES,
    Gallery,
    Panel,
    gallery_of,
)
from dashboard.charts.theme import GRID, INK, LINE, QUIET
from dashboard.wording import shortened
from ebm_engine import EBMError, ParameterError
from ebm_engine.files import replacing
from ebm_engine.model import Model

_WIDTH = 7.0  # inches, as on a journal's page
_ROW_HEIGHT, _SLANT_HEIGHT, _NOTE_HEIGHT = 1.9, 0.5, 0.45
_MOST_SHAPES = 30
_FIRST_FONT = "DejaVu Sans"  # it comes with matplotlib
_STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "text.parse_math": False,  # or a name with two dollar signs is read as a formula
    "text.color": INK,
    "svg.fonttype": "none",  # text stays text, which any editor can restyle
    "pdf.fonttype": 42,  # many journals refuse the default, Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": QUIET,
}
_STYLE_LOCK = threading.Lock()  # matplotlib's style belongs to the whole process


def write_gallery(
    model: Model,
    path: str | PathLike[str],
    format: str,
    klass: int = 0,
    shapes: int | None = None,
) -> None:
    """Write the most important `shapes` as "svg" or "pdf"."""
    if shapes is not None and (
        isinstance(shapes, bool) or shapes not in range(1, _MOST_SHAPES + 1)
    ):
        raise ParameterError(f"shapes must be from 1 to {_MOST_SHAPES}, not {shapes!r}.")
    if (gallery := gallery_of(model, klass, int(shapes or SHAPES))) is None:
        raise EBMError("This model has no feature with an effect of its own to draw.")
    fonts = _fonts_for(gallery) if format == "pdf" else [_FIRST_FONT, "sans-serif"]
    content = io.BytesIO()
    with _STYLE_LOCK, rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # an SVG's viewer brings its own fonts
        _drawn(gallery).savefig(content, format=format)
    with replacing(path) as draft:
        draft.write_bytes(content.getvalue())


def _fonts_for(gallery: Gallery) -> list[str]:
    """Choose installed fonts that have every letter between them, as a PDF carries its own."""
    texts = [gallery.axis_title, ABOUT_GALLERY, *gallery.ticks.labels]
    texts += [text for one in gallery.panels for text in (one.title, one.note, *one.ticks.labels)]
    lacking = {letter for letter in "".join(texts) if letter.isprintable()}
    chosen: list[str] = []
    installed = sorted(
        (font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name),
        key=lambda font: (font.name != _FIRST_FONT, "Sans" not in font.name, font.name),
    )
    regular = (font for font in installed if (font.weight, font.style) == (400, "normal"))
    for name, file in {font.name: font.fname for font in regular}.items():
        letters = font_manager.get_font(file).get_charmap()
        if found := {letter for letter in lacking if ord(letter) in letters}:
            lacking, chosen = lacking - found, [*chosen, name]
        if not lacking:
            return chosen
    raise EBMError(
        f"No font that is installed has “{min(lacking)}”, so a PDF cannot show it. Save the "
        "gallery as SVG, or give the column a display name."
    )


def _text(text: str, most: int = 90) -> str:
    """XML cannot hold control characters, and no font draws them."""
    return "".join(letter if letter.isprintable() else " " for letter in shortened(text, most))


def _drawn(gallery: Gallery) -> Figure:
    columns = min(COLUMNS, len(gallery.panels))
    rows = math.ceil(len(gallery.panels) / columns)
    row_height = _ROW_HEIGHT + _SLANT_HEIGHT * any(one.is_crowded for one in gallery.panels)
    figure = Figure((_WIDTH, rows * row_height + _NOTE_HEIGHT), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for panel, axes in zip(gallery.panels, grid, strict=False):
        _draw_panel(axes, panel, gallery)
    for unused in grid[len(gallery.panels) :]:
        unused.remove()
    figure.supylabel(textwrap.fill(_text(gallery.axis_title), 34 * rows), fontsize=8)
    figure.supxlabel(textwrap.fill(ABOUT_GALLERY, 135), fontsize=6.5, x=0.01, ha="left")
    return figure


def _draw_panel(axes: Axes, panel: Panel, gallery: Gallery) -> None:
    steps, dots = panel.steps, panel.dots
    axes.axhline(0, color=QUIET, linewidth=0.6, linestyle="--")
    axes.fill_between(steps.x, steps.lower, steps.upper, color=LINE, alpha=0.2, linewidth=0)
    axes.plot(steps.x, steps.effect, color=LINE, linewidth=1.2)
    axes.vlines(dots.x, dots.lower, dots.upper, color=LINE, linewidth=1)
    axes.plot(dots.x, dots.effect, "o", color=LINE, markersize=3.5)
    under = axes.get_xaxis_transform()
    axes.plot(panel.deciles, [0.02] * len(panel.deciles), "|", color=QUIET, transform=under)
    axes.set_title(f"{_text(panel.title, 32)}\n{_text(panel.note, 36)}", loc="left", size=8)
    axes.set_xticks(panel.ticks.places, list(map(_text, panel.ticks.labels)))
    for label in axes.get_xticklabels() if panel.is_crowded else []:
        label.set(rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(gallery.ticks.places, list(map(_text, gallery.ticks.labels)))
    axes.set(xlim=panel.ticks.ends, ylim=gallery.ticks.ends, axisbelow=True)
    axes.grid(axis="y", color=GRID)
