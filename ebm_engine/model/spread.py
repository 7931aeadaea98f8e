"""How far off a regression's predictions tend to be, from which any interval follows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model.terms import Term

USUAL_LEVEL = 0.9
ERROR_SHARES = ndtr(np.linspace(-3.6, 3.6, 73))
DOWN_TO_THE_FLOOR = -1e30


@dataclass(frozen=True, eq=False)
class Spread:
    """A row's error is a standard error times `sizes[band] * exp(power * score + the terms)`.

    `cuts` part the scores, with any offset, into bands. Each has a share of `zeros` among its
    targets, and is in one of the `groups`, which has standard `errors` at the ERROR_SHARES.
    `version` is that of the model that was measured, and `level` that of the interval to give.
    """

    terms: tuple[Term, ...]
    power: float
    cuts: Floats
    sizes: Floats
    groups: Ints
    errors: Floats
    zeros: Floats
    is_never_negative: bool
    version: int
    level: float = USUAL_LEVEL

    def bands(self, scores: Floats) -> Ints:
        return np.searchsorted(self.cuts, scores, side="right")

    def reaches(self) -> Floats:
        """Return each band's distances from the prediction to the two ends, in shape (bands, 2).

        Where zero is too common to leave out, the upper end takes all the misses.
        """
        tail, ends = (1 - self.level) / 2, []
        for errors, zeros in zip(self.errors[self.groups], self.zeros, strict=True):
            low, high, alone = np.interp([tail, 1 - tail, self.level], ERROR_SHARES, errors)
            ends.append((DOWN_TO_THE_FLOOR, alone) if zeros > tail else (low, high))
        return np.asarray(np.array(ends) * self.sizes[:, None])
