"""Features: how a column's values map to bins. Bin 0 always holds the missing values."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.kernels import find_bins
from ebm_engine.model.columns import as_levels, as_positions
from ebm_engine.model.spellings import level_aliases

MISSING = 0
UNSEEN = -1
MAX_BINS = 65_535  # kernels hold a bin in 16 bits
FEATURE_KINDS = ("continuous", "date", "time", "duration", "nominal", "ordinal")
_ROWS_WORTH_A_KERNEL = 20_000  # below this, scoring need not wait for numba to load


def _no_numbers() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Feature:
    """A Feature holds a column's bins.

    Numbers, and the seconds of dates, times and durations: bin k holds
    `cuts[k - 2] <= value < cuts[k - 1]`, so a value on a cut goes up.
    `lowest` and `highest` give each value bin's extremes in training.
    Categories: bin k holds `levels[k - 1]`.

    `bands` gives each bin's band, if the bins were fitted in bands. Each of the `special` codes has
    a bin of its own, and their bands come last.
    """

    name: str
    kind: str
    cuts: Floats = field(default_factory=_no_numbers)
    lowest: Floats = field(default_factory=_no_numbers)
    highest: Floats = field(default_factory=_no_numbers)
    levels: tuple[str, ...] = ()
    bands: Ints | None = None
    special: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.cuts, self.lowest, self.highest, self.bands):
            if array is not None:
                array.flags.writeable = False

    @property
    def has_levels(self) -> bool:
        return self.kind in ("nominal", "ordinal")

    @property
    def n_bins(self) -> int:
        return 1 + (len(self.levels) if self.has_levels else len(self.cuts) + 1)

    @cached_property
    def _bin_of_level(self) -> dict[str, int]:
        bins = {level: position + 1 for position, level in enumerate(self.levels)}
        return bins | {alias: bins[level] for alias, level in level_aliases(self.levels).items()}

    def numbers(self, column: pd.Series) -> Floats:
        return as_positions(column, self.name, self.kind)

    def bins(self, column: pd.Series) -> Ints:
        """Return each row's bin, or UNSEEN for a level that training did not see."""
        if not self.has_levels:
            return bins_of_numbers(self.numbers(column), self.cuts)
        codes, names = as_levels(column)
        known = [self._bin_of_level.get(name, UNSEEN) for name in names]
        return np.array([*known, MISSING], dtype=np.int32)[codes]

    def spelled(self, name: str) -> str:
        """Give the level that a value's name stands for, or the name itself if it is unseen."""
        return self.levels[found - 1] if (found := self._bin_of_level.get(name)) else name

    def bin_of_plain(self, cell: object) -> int | None:
        """Give the bin of a known level's name or of an ordinary number, and None for any other."""
        if self.has_levels:
            return self._bin_of_level.get(cell) if type(cell) is str and cell.strip() else None
        if self.kind != "continuous" or not (type(cell) is float or type(cell) is int):
            return None
        return int(self.cuts.searchsorted(float(cell), "right")) + 1 if abs(cell) < 1e300 else None


def bins_of_numbers(values: Floats, cuts: Floats) -> Ints:
    if len(values) >= _ROWS_WORTH_A_KERNEL:
        return find_bins(values, cuts)
    bins = np.searchsorted(cuts, values, side="right").astype(np.int32) + 1
    bins[np.isnan(values)] = MISSING
    return bins
