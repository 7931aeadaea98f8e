"""Terms while they are being trained: each row's cell, and every bag's table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ebm_engine.arrays import Codes, Floats, Floats32, Ints
from ebm_engine.kernels import WIDTH, lane_array


@dataclass(frozen=True, eq=False)
class Axis:
    """An Axis is one feature as a term sees it: a position for each bin, and so for each row."""

    feature: int
    positions: Ints
    codes: Codes
    size: int
    direction: int = 0  # of a monotone constraint
    apart: int = 0  # the last positions, such as special codes, which have no place in the order

    @property
    def in_order(self) -> Ints:
        """List the positions along which a monotone constraint lets the scores only rise."""
        return np.arange(1, self.size - self.apart)[:: self.direction]


def make_axis(feature: int, positions: Ints, bins: Ints, direction: int = 0) -> Axis:
    """Make an axis, and check its row codes. Kernels trust them, so they are made only here."""
    if bins.min() < 0 or positions.min() < 0 or positions.max() > np.iinfo(np.uint16).max:
        raise ValueError("A bin lies outside its table.")
    codes = positions.astype(np.uint16).take(bins)
    return Axis(feature, positions, codes, int(positions.max()) + 1, direction)


@dataclass(eq=False)
class BoostedTerm:
    """A BoostedTerm is a term in training. `scores` has shape (classes, blocks, cells, 16).

    `trees` counts those grown for each class in the stages that have ended. A term that
    `is_banded`, or that has the `basis` of a smooth curve, is stepped without trees.
    """

    axes: tuple[Axis, ...]
    unordered: bool = False
    is_banded: bool = False
    basis: Floats | None = None
    scores: Floats32 = field(init=False)
    trees: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.shape = tuple(axis.size for axis in self.axes)
        self.cells = math.prod(self.shape)
        self.is_pair = len(self.axes) == 2
        self.width = self.shape[1] if self.is_pair else 0
        self._allowed: dict[int, Ints] = {}
        self.address = (self.axes[0].codes, self.axes[-1].codes, self.width)

    @property
    def features(self) -> tuple[int, ...]:
        return tuple(axis.feature for axis in self.axes)

    @property
    def has_free_shape(self) -> bool:
        """Say whether any effect can be moved into this term without bending what was asked."""
        return not (self.is_pair or self.axes[0].direction) and self.basis is None

    @property
    def has_cuts(self) -> bool:
        return not (self.unordered or self.is_banded) and self.basis is None

    @property
    def row_cells(self) -> Codes:
        first, second, width = self.address
        return first * np.uint16(width) + second if self.is_pair else first

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.row_cells, minlength=self.cells).astype(np.int64, copy=False)

    def allowed_quadrants(self, min_rows: int) -> Ints:
        """Return, for the cuts after each cell, a bit for each quadrant that has enough rows."""
        if min_rows not in self._allowed:
            self._allowed[min_rows] = self._quadrants_with(min_rows)
        return self._allowed[min_rows]

    def _quadrants_with(self, min_rows: int) -> Ints:
        if min_rows == 1:  # an empty quadrant has no residual, and so gets no value anyway
            return np.full(self.cells, 0b1111, np.uint8)
        corner = self.counts.reshape(self.shape).cumsum(axis=0).cumsum(axis=1)
        low_first, low_second, total = corner[:, -1:], corner[-1:], corner[-1, -1]
        beside = low_second - corner
        quadrants = np.array([corner, low_first - corner, beside, total - low_first - beside])
        return np.packbits(quadrants >= min_rows, axis=0, bitorder="little").ravel()

    def monotone_lines(self) -> list[Ints]:
        """List, for each constrained axis, rows of cells along which the scores must not fall."""
        cells = np.arange(self.cells, dtype=np.int64).reshape(self.shape)
        return [
            np.array(
                np.moveaxis(cells, side, -1).reshape(-1, axis.size)[:, axis.in_order],
                order="C",
            )
            for side, axis in enumerate(self.axes)
            if axis.direction
        ]

    def bag_scores(self, bags: int) -> Floats:
        """Return every bag's scores, of shape (cells, classes, bags)."""
        by_cell = self.scores.transpose(2, 0, 1, 3).reshape(self.cells, len(self.scores), -1)
        return by_cell[:, :, :bags].astype(np.float64)

    def mean_scores(self, bags: int) -> Floats:
        return np.asarray(self.bag_scores(bags) @ np.full(bags, 1 / bags))


def allocate_scores(terms: Sequence[BoostedTerm], classes: int, blocks: int) -> None:
    together = lane_array(classes * blocks * sum(term.cells for term in terms))
    start = 0
    for term in terms:
        stop = start + classes * blocks * term.cells
        term.scores = together[start:stop].reshape(classes, blocks, term.cells, WIDTH)
        term.trees = [0] * classes
        start = stop
