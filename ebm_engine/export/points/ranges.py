"""How a scorecard does on rows with a known outcome: by range of points, and at each cut-off."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows, one_or_more
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.export.bands import means
from ebm_engine.export.checks import checked_number
from ebm_engine.export.points.card import PointsCard

_MOST_RANGES = 16


@dataclass(frozen=True, eq=False)
class Applicants:
    """Applicants are rows with their points and their outcome. Rates are weighted."""

    card: PointsCard
    points: Ints
    is_bad: Flags
    weights: Floats

    @classmethod
    def of(cls, card: PointsCard, rows: Rows) -> Self:
        if not len(rows):
            raise DataError("Score ranges need some rows with a known outcome.")
        points = card.totals(card.model.bins(rows.features))
        return cls(card, points, rows.codes == 1, rows.weights_or_ones)

    @property
    def bad_rate(self) -> float:
        return float(np.average(self.is_bad, weights=self.weights))

    def round_cutoffs(self) -> list[int]:
        """Divide all but the outermost rows into a few ranges of one round width."""
        low, high = np.quantile(self.points, [0.01, 0.99]).tolist()
        widths = (step * 10**power for power in count() for step in (1, 2, 5))
        width = next(one for one in widths if high - low <= one * (_MOST_RANGES - 2))
        edges = range(math.ceil(low / width) * width, math.floor(high) + 1, width)
        return [edge for edge in edges if edge > self.points.min()]

    def ranges(self, cutoffs: Any = None) -> pd.DataFrame:
        """Give a line for each range, the highest first, and what approving from it up would do."""
        edges = self.round_cutoffs() if cutoffs is None else _checked(one_or_more(cutoffs))
        found = len(edges) - np.searchsorted(edges, self.points, side="right")

        def totals(values: Floats | None) -> Floats:
            return np.bincount(found, values, len(edges) + 1).astype(np.float64)

        sizes, bad = totals(self.weights), totals(self.weights * self.is_bad)
        approved, bad_approved = sizes.cumsum(), bad.cumsum()
        columns = {
            "range": _labels(edges)[::-1],
            "cutoff": pd.array([*edges[::-1], None], "Int64"),
            "rows": totals(None).astype(np.int64),
            "observed": means(bad, sizes),
            "expected": means(totals(self.weights * self.card.chances(self.points)), sizes),
            "approval_rate": approved / approved[-1],
            "bad_rate_approved": means(bad_approved, approved),
            "bad_rate_declined": means(bad_approved[-1] - bad_approved, approved[-1] - approved),
            "bads_declined": 1 - means(bad_approved, bad_approved[-1]),
        }
        return pd.DataFrame(columns)

    def separation(self) -> tuple[float, float]:
        """Return the points' Gini and Kolmogorov-Smirnov figures, or NaN with a single class."""
        _, found = np.unique(self.points, return_inverse=True)
        sums = (np.bincount(found, self.weights * one) for one in (self.is_bad, ~self.is_bad))
        bad, good = (means(one.astype(np.float64), np.asarray(one.sum())) for one in sums)
        gini = good @ (2 * bad.cumsum() - bad) - 1
        return float(gini), float(np.abs(bad.cumsum() - good.cumsum()).max())


def _checked(cutoffs: Iterable[Any]) -> list[int]:
    numbers = [checked_number("A cut-off", one, -1e9, 1e9) for one in cutoffs]
    if fractions := [one for one in numbers if not one.is_integer()]:
        raise ParameterError(f"A cut-off is a whole number of points, not {fractions[0]:g}.")
    return sorted(set(map(int, numbers)))


def _labels(edges: list[int]) -> list[str]:
    if not edges:
        return ["any"]
    between = [f"{low}" + f" to {high - 1}" * (high > low + 1) for low, high in pairwise(edges)]
    return [f"under {edges[0]}", *between, f"{edges[-1]} or more"]
