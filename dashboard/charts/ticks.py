"""Numbers that an axis can show."""

import numpy as np

from ebm_engine.arrays import Floats

_LARGEST_EXPONENT = 50


def as_ratio(scores: Floats | float) -> Floats:
    """Give exp(score), within bounds that keep a wild score's ratio a number."""
    return np.asarray(np.exp(np.maximum(np.minimum(scores, _LARGEST_EXPONENT), -_LARGEST_EXPONENT)))


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Choose evenly spaced round numbers between these two."""
    unit = 10 ** np.floor(np.log10(((high - low) or 1e-9) / most))
    step = next(unit * n for n in (1, 2, 5, 10, 20) if high - low < most * unit * n)
    places = np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return [float(f"{place * step:.12g}") + 0.0 for place in places]
