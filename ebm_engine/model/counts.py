"""How the training rows were spread over a feature, as far as the model's counts tell."""

import numpy as np

from ebm_engine.arrays import Ints
from ebm_engine.model.model import Model


def training_counts(model: Model) -> dict[int, tuple[Ints, Ints]]:
    """By feature: each bin's position, and the training rows at each position.

    A feature without a main effect has only the coarser axis of a pair.
    """
    found: dict[int, tuple[Ints, Ints]] = {}
    for term in sorted(model.terms, key=lambda term: term.is_pair):
        for side, (feature, axis) in enumerate(zip(term.features, term.axes, strict=True)):
            counts = term.counts.sum(axis=1 - side) if term.is_pair else term.counts
            found.setdefault(feature, (axis, counts.astype(np.int64)))
    return found
