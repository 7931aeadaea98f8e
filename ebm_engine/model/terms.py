"""A term, which is one lookup table of a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints

BAND_WIDTH = 1.96  # standard errors on each side of a 95% band
Bins = Mapping[int, Ints]  # each row's bin, by feature position


@dataclass(frozen=True, eq=False)
class Term:
    """A Term is one lookup table, with an axis per feature.

    `axes[i]` maps the bins of feature `features[i]` to positions on axis i; position 0 is for
    missing values alone. `scores` and their `standard_errors` have a trailing class axis, of length
    1 for regression and for two classes. `counts` holds training rows, and `weights` their weight
    if they had any. `edited` marks the scores that were changed by hand.

    `observed` is each cell's mean target and `predicted` the whole model's mean prediction there,
    both by class and per unit of `exposures`. An edit outdates `predicted`, and drops it.
    `bag_differences`, of shape (bins, classes, bags), holds each bag's main effect less the mean,
    scaled so that its root mean square over the bags is a standard error. A model of the first
    release has none of these, but for a main effect's `observed`, which is per row.
    """

    features: tuple[int, ...]
    axes: tuple[Ints, ...]
    scores: Floats
    standard_errors: Floats
    counts: Ints
    observed: Floats | None = None
    weights: Floats | None = None
    edited: Flags | None = None
    predicted: Floats | None = None
    exposures: Floats | None = None
    bag_differences: Floats | None = None

    def __post_init__(self) -> None:
        for array in (
            *self.axes,
            self.scores,
            self.standard_errors,
            self.counts,
            self.observed,
            self.weights,
            self.edited,
            self.predicted,
            self.exposures,
            self.bag_differences,
        ):
            if array is not None:
                array.flags.writeable = False

    @property
    def is_pair(self) -> bool:
        return len(self.features) == 2

    @property
    def cell_weights(self) -> Floats:
        return self.counts.astype(np.float64) if self.weights is None else self.weights

    @property
    def cell_exposures(self) -> Floats:
        """Return what `observed` and `predicted` are means over: rows, weight or exposure."""
        return self.cell_weights if self.exposures is None else self.exposures

    @property
    def mean(self) -> Floats:
        """Return the weighted mean score over the training rows, for each class."""
        return np.asarray(
            np.tensordot(self.cell_weights, self.scores, self.cell_weights.ndim)
            / self.cell_weights.sum()
        )

    @property
    def trend(self) -> float:
        """Return the covariance of a main effect with its feature's rank, in training."""
        sizes = self.cell_weights[1:]
        return float((sizes * (sizes.cumsum() - sizes / 2 - sizes.sum() / 2)) @ self.scores[1:, 0])

    def class_importances(self) -> Floats:
        """Return each class's weighted mean absolute contribution over the training rows."""
        return self._class_importances.copy()

    @cached_property
    def _class_importances(self) -> Floats:
        shares = self.cell_weights.ravel() / self.cell_weights.sum()
        return np.asarray(shares @ np.abs(self.scores).reshape(len(shares), -1))

    @cached_property
    def _steps(self) -> list[Ints]:
        """Give how far into the flat table each bin of each feature leads. UNSEEN is the last."""
        strides = (self.counts.shape[1], 1) if self.is_pair else (1,)
        return [
            np.concatenate((axis * stride, (self.counts.size,)))
            for axis, stride in zip(self.axes, strides, strict=True)
        ]

    def cells(self, bins: Bins, rows: slice = slice(None)) -> Ints:
        """Return each row's cell in the flattened table. An unseen level lands beyond its end."""
        found = self._steps[0].take(bins[self.features[0]][rows])
        if self.is_pair:
            found += self._steps[1].take(bins[self.features[1]][rows])
        return found

    def contributions(self, bins: Bins, rows: slice = slice(None)) -> Floats:
        """Return each row's contribution, of shape (rows, classes). An unseen level gets zero."""
        flat = self.scores.reshape(self.counts.size, -1)
        padded = np.concatenate((flat, np.zeros((1, flat.shape[1]))))
        if self.is_pair:
            return padded.take(self.cells(bins, rows), 0, mode="clip")
        return padded.take(self._steps[0], 0).take(bins[self.features[0]][rows], 0)


def rounded(table: Floats, digits: int) -> Floats:
    """Keep so many digits of the largest entry, which keeps a table short in the model file."""
    largest = np.abs(table).max(initial=0)
    if not 1e-200 < largest < np.inf:
        return table
    return np.round(table, digits - 1 - int(np.floor(np.log10(largest))))
