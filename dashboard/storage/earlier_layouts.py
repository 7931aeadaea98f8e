"""Keeping a data set's rows and names when it is read again by a reader that knows more layouts."""

from dataclasses import replace
from pathlib import Path

from ebm_engine import DataError
from ebm_engine.data import Limits, Reading, read_cells
from ebm_engine.model import ReadOptions

_LAYOUT = ("sheet", "separator", "header_row", "footer_rows")  # each bears on those after it
_AFRESH = (
    "The layout was kept as first read. A new upload would have other rows or names. For that "
    "reading, set the sheet, separator, header lines and foot rows to Auto."
)


def as_first_laid_out(
    earlier: Reading, original: Path, options: ReadOptions
) -> tuple[ReadOptions, list[str]]:
    """Give the options that keep the earlier layout, and the doubt that says so.

    What the user has chosen since stands.
    """
    kept = options
    for name in _LAYOUT if earlier.form.has_layout else ():
        if (chosen := getattr(options, name)) != getattr(earlier.options, name):
            break
        if chosen is None:
            kept = replace(kept, **{name: getattr(earlier.form, name)})
    if kept == options or _outline(original, kept) in (None, _outline(original, options)):
        return options, []
    return kept, [_AFRESH]


def _outline(original: Path, options: ReadOptions) -> tuple[list[str], int] | None:
    try:
        cells = read_cells(original, options, Limits.from_environment())
    except DataError:
        return None
    return cells.names, cells.rows
