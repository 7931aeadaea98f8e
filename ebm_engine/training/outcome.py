"""What training knows about each row besides its features."""

from dataclasses import dataclass, replace

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Loss

_NEWTON_STEPS = 25


@dataclass(frozen=True)
class Outcome:
    """`target` and `offset` have shape (rows, classes). Weights are above zero."""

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

    @property
    def classifying(self) -> bool:
        return self.loss.objective == "log_loss"

    def strata(self) -> Ints | None:
        if not self.classifying:
            return None
        labels = self.target[:, 0] if self.classes == 1 else self.target.argmax(axis=1)
        return np.asarray(labels, dtype=np.int16)

    def weighted_derivatives(
        self, scores: Floats, rows: slice = slice(None)
    ) -> tuple[Floats, Floats]:
        residual, curvature = self.loss.derivatives(self.target[rows], scores)
        if self.weights is None:
            return residual, curvature
        return residual * self.weights[rows, None], curvature * self.weights[rows, None]

    def baseline(self) -> Floats:
        """The best constant to add to the offset."""
        score = self.loss.apply_link(np.average(self.target, axis=0, weights=self.weights))
        if self.offset is None:
            return np.asarray(score)
        score = score - self.offset.mean(axis=0)
        damping = 1.0 if self.classes == 1 else 0.5  # every class moves at once
        for _ in range(_NEWTON_STEPS):
            residual, curvature = self.weighted_derivatives(self.offset + score)
            step = residual.sum(axis=0) / (curvature.sum(axis=0) + 1e-12)
            score += damping * np.clip(step, -1, 1)
            if np.abs(step).max() < 1e-9:
                break
        return np.asarray(score)


@dataclass(frozen=True)
class Units:
    """From training's scale back to the user's: `score * stretch + shift`; see `Loss.reported`."""

    shift: float
    stretch: float
    target_unit: float


def standardise(outcome: Outcome) -> tuple[Outcome, Units]:
    """The same problem in numbers that suit float32, with weights that average 1."""
    target, offset, weights = outcome.target, outcome.offset, outcome.weights
    if weights is not None:
        relative = weights / weights.max()
        # Rounding makes the weights the same, bit for bit, whatever factor they all carried.
        weights = (
            np.maximum(relative / relative.mean(), 1e-30).astype(np.float32).astype(np.float64)
        )
    additive = outcome.loss.link == "identity"
    if additive and offset is not None:
        target, offset = target - offset, None
    scaling = outcome.loss.scaling(target)
    if not outcome.classifying:
        target = (target - scaling.centre) / scaling.unit
    shift, stretch = (scaling.centre, scaling.unit) if additive else (np.log(scaling.unit), 1.0)
    standard = replace(outcome, target=target, offset=offset, weights=weights)
    return standard, Units(float(shift), stretch, scaling.unit)
