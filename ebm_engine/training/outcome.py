"""What training knows about each row besides its features."""

from dataclasses import dataclass, replace

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Loss


@dataclass(frozen=True)
class Outcome:
    """An Outcome is what training knows about each row besides its features.

    `target` and `offset` have shape (rows, classes). Weights are above zero.
    """

    loss: Loss
    target: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    groups: Ints | None = None

    @property
    def rows(self) -> int:
        return len(self.target)

    @property
    def classes(self) -> int:
        return int(self.target.shape[1])

    def strata(self) -> Ints | None:
        if self.loss.is_survival:
            return (self.target[:, 0] >= 0).astype(np.int16)
        if not self.loss.classifies:
            return None
        labels = self.target[:, 0] if self.classes == 1 else self.target.argmax(axis=1)
        return np.asarray(labels, dtype=np.int16)


@dataclass(frozen=True)
class Units:
    """Units lead from training's scale back to the user's, as `score * stretch + shift`.

    See `Loss.reported` for `target_unit`.
    """

    shift: float
    stretch: float
    target_unit: float

    def scores(self, standard: Floats, original: Outcome) -> Floats:
        """Restate training's scores for the rows, which may lack the offset, as the user's."""
        scores = standard * self.stretch + self.shift
        if original.offset is not None and original.loss.link.is_additive:
            return scores + original.offset
        return scores


def standardise(outcome: Outcome) -> tuple[Outcome, Units]:
    """Restate the same problem in numbers that suit float32, with weights that average 1."""
    target, offset, weights = outcome.target, outcome.offset, outcome.weights
    if weights is not None:
        relative = weights / weights.max()
        # Rounding makes the weights the same, bit for bit, whatever factor they all carried.
        weights = (
            np.maximum(relative / relative.mean(), 1e-30).astype(np.float32).astype(np.float64)
        )
    additive = outcome.loss.link.is_additive
    if additive and offset is not None:
        target, offset = target - offset, None
    scaling = outcome.loss.scaling(target)
    if not outcome.loss.classifies:
        target = (target - scaling.centre) / scaling.unit
    shift, stretch = (scaling.centre, scaling.unit) if additive else (np.log(scaling.unit), 1.0)
    loss = outcome.loss.in_units(scaling.unit)
    standard = replace(outcome, loss=loss, target=target, offset=offset, weights=weights)
    return standard, Units(float(shift), stretch, scaling.unit)
