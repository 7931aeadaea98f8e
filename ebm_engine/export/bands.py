"""The lines in which a scorecard or a rating table shows one feature."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import MISSING, Feature, Model, band_labels, bins_by_position, reading_order

UNSEEN_LABEL = "(not seen in training)"


@dataclass(frozen=True, eq=False)
class Bands:
    """Bands are a feature's lines: those of its values, then missing, then any for unseen levels.

    `line_of_bin` ends in an entry for unseen levels, so UNSEEN finds it too. `positions` gives
    each line's place on the axis that the bands were made of, where unseen levels come last.
    """

    feature: Feature
    labels: tuple[str, ...]
    line_of_bin: Ints
    positions: Ints

    @classmethod
    def of(cls, model: Model, feature: Feature, axis: Ints) -> Self:
        labels = [*band_labels(model, feature, axis), UNSEEN_LABEL]
        unseen = len(labels) - 1
        values = list(range(1, unseen))
        if feature.kind == "nominal" and feature.bands is None:
            keys = [reading_order(level) for level in feature.levels]
            groups = bins_by_position(axis)
            values.sort(key=lambda at: min(keys[one - 1] for one in groups[at]))
        positions = np.array([*values, MISSING, *[unseen] * feature.has_levels])
        lines = np.argsort(positions)[np.append(axis, positions[-1])]
        return cls(feature, tuple(labels[at] for at in positions), lines, positions)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def unseen(self) -> int | None:
        """Return the line for levels that training did not see. Numbers have none."""
        return len(self) - 1 if self.feature.has_levels else None

    def totals(self, by_bin: Floats | Ints) -> Floats:
        return np.bincount(self.line_of_bin[:-1], by_bin, len(self)).astype(np.float64)

    def shared(self, by_bin: Floats, unseen: float) -> Floats:
        """Give each line the value that all its bins have."""
        found = np.full(len(self), unseen, np.float64)
        found[self.line_of_bin[:-1]] = by_bin
        return found


def means(totals: Floats, sizes: Floats) -> Floats:
    """Divide, with NaN where there is nothing to divide by."""
    return np.asarray(totals / np.where(sizes > 0, sizes, np.nan))
