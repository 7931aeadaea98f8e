"""How much a feature, or a group of them, moves the training rows' predictions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Influence:
    """An Influence is the mean size of some features' summed contribution, for each class.

    Effects that offset each other in a row do not count, so it takes rows to measure one.
    """

    features: tuple[str, ...]
    on_score: tuple[float, ...]
    on_outcome: tuple[float, ...]
