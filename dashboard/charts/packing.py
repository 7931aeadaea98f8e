"""A report's figures, in little room. `assets/report-charts.html` unpacks them.

Each chart is its first class's figure, and then what every other class changes in that. The cells
of heatmaps, which are most of the numbers, go beside the figures as bytes.
"""

import base64
import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from dashboard.charts.theme import CONFIG, Figure
from ebm_engine.arrays import Floats

Path = tuple[str | int, ...]
_FITS_FOUR_BYTES = 1e-20, 1e30  # the largest of a table's sizes
_GZIP_LEVEL = 3  # higher ones are slower, and the figures are a small part of the file

_keeps_cells = ContextVar("keeps_cells", default=False)


class Cells:
    """Cells stands in a figure for a line or a table of numbers, until it is packed."""

    def __init__(self, values: Floats) -> None:
        self.values = values


@contextmanager
def drawing_to_pack() -> Iterator[None]:
    """Draw figures that only `packed` can read."""
    token = _keeps_cells.set(True)
    try:
        yield
    finally:
        _keeps_cells.reset(token)


def cells(values: Floats) -> Any:
    """Put an array into a figure, as lists in which None takes the place of NaN."""
    if _keeps_cells.get():
        return Cells(values)
    return np.where(np.isnan(values), np.array(None), values).tolist()


@dataclass
class _Numbers:
    """_Numbers gathers the bytes of all `Cells`, and leaves in each one's place where they are."""

    content: bytearray = field(default_factory=bytearray)

    def plain(self, value: Any) -> Any:
        if not isinstance(value, Cells):
            return value.tolist()  # NumPy's own numbers
        largest = np.fmax.reduce(np.abs(value.values), axis=None, initial=0)
        # Four bytes hold seven digits, and hover text shows five.
        width = 4 if not largest or _FITS_FOUR_BYTES[0] < largest < _FITS_FOUR_BYTES[1] else 8
        start = len(self.content)
        self.content += value.values.astype(f"<f{width}").tobytes()
        return {"packedAt": start, "width": width, "shape": value.values.shape}


def packed(charts: Sequence[Sequence[Figure]]) -> dict[str, str]:
    """Give the `figures` and their `numbers` in base 64, which is safe anywhere in a page."""
    listed = [[first, *(_changes(first, one) for one in others)] for first, *others in charts]
    content, numbers = {"charts": listed, "config": CONFIG}, _Numbers()
    try:
        text = msgspec.json.encode(content, enc_hook=numbers.plain)
    except UnicodeEncodeError:  # a name with a lone surrogate, which only the slower writer takes
        from plotly.io.json import to_json_plotly

        numbers = _Numbers()
        text = to_json_plotly(msgspec.to_builtins(content, enc_hook=numbers.plain)).encode()
    return {
        "figures": base64.b64encode(gzip.compress(text, _GZIP_LEVEL, mtime=0)).decode(),
        "numbers": base64.b64encode(numbers.content).decode(),
    }


def _changes(first: Any, other: Any, path: Path = ()) -> list[tuple[Path, Any]]:
    """List the paths at which `other` differs from `first`, each with its value in `other`."""
    keys: Any
    if type(first) is type(other) is dict and first.keys() == other.keys():
        keys = first
    elif type(first) is type(other) is list and _are_matching_parts(first, other):
        keys = range(len(first))
    else:
        return [(path, other)]
    found = []
    for key in keys:
        if first[key] is not other[key] and first[key] != other[key]:
            found += _changes(first[key], other[key], (*path, key))
    return found


def _are_matching_parts(first: list[Any], other: list[Any]) -> bool:
    """Traces and annotations are compared one by one, while a list of values goes as a whole."""
    return len(first) == len(other) > 0 and isinstance(first[0], dict)
