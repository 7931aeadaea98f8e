"""The best way to join a row of cells into a few bands, from the cells' sums alone."""

from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats, Ints

TINY = 1e-12


class Sums(NamedTuple):
    """Sums hold each cell's `rows`, and three totals of shape (cells, classes).

    `totals / sizes` is the score that would fit a cell best. `squares` sums the squared residuals.
    """

    rows: Floats
    totals: Floats
    sizes: Floats
    squares: Floats

    def take(self, cells: Ints) -> "Sums":
        return Sums(*(part[cells] for part in self))

    def joined(self, groups: Ints) -> "Sums":
        """Add up the cells of each group."""
        parts = [np.zeros((groups.max() + 1, *part.shape[1:])) for part in self]
        for joined, part in zip(parts, self, strict=True):
            np.add.at(joined, groups, part)
        return Sums(*parts)

    @property
    def means(self) -> Floats:
        return np.asarray(self.totals / (self.sizes + TINY))

    @property
    def departures(self) -> Floats:
        """Return each cell's total, less what the overall mean would give it."""
        mean = self.totals.sum(axis=0) / (self.sizes.sum(axis=0) + TINY)
        return np.asarray(self.totals - self.sizes * mean)

    @property
    def gain(self) -> float:
        """Return the fall in deviance from giving each cell a score of its own."""
        return float((self.departures**2 / (self.sizes + TINY)).sum())

    def chi_squared(self, noise: float) -> float:
        """Return the gain in units of chance. A cell's own scatter counts, where that is larger."""
        scatter = np.maximum(noise * self.sizes, self.squares)
        return float((self.departures**2 / (scatter + TINY)).sum())


def best_bands(
    cells: Sums, prices: Floats, most: int, least_rows: float, direction: int
) -> tuple[Ints, float]:
    """Give each cell its band, and return what the bands gain after their prices.

    `prices` has one for an edge before each cell but the first. With a `direction`, edges lie only
    between the steps of the best monotone fit, so any choice of them is monotone too.
    """
    bounds = np.arange(len(cells.rows) + 1)
    if direction:
        weights = cells.sizes[:, 0] + TINY
        from scipy.optimize import isotonic_regression  # slow to import

        fit = isotonic_regression(cells.means[:, 0], weights=weights, increasing=direction > 0)
        bounds = fit.blocks

    def by_span(values: Floats) -> Floats:
        running = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])[bounds]
        return np.asarray(running[None] - running[:, None])

    gains = (by_span(cells.departures) ** 2 / (np.abs(by_span(cells.sizes)) + TINY)).sum(axis=-1)
    gains[1:-1] -= prices[bounds[1:-1] - 1, None]
    gains[by_span(cells.rows) < max(least_rows, 1)] = -np.inf
    best, starts, totals = gains[0], [], [0.0]
    for _ in range(min(most, len(bounds) - 1) - 1):
        options = best[:, None] + gains
        starts.append(options.argmax(axis=0))
        best = options.max(axis=0)
        totals.append(best[-1])
    bands, end = np.zeros(len(cells.rows), np.int64), len(bounds) - 1
    for start in reversed(starts[: int(np.argmax(totals))]):
        end = start[end]
        bands[bounds[end] :] += 1
    return bands, float(max(totals))
