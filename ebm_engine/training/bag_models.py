"""The models that were averaged into one. An edit made to each of them can be validated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows
from ebm_engine.model import Model


@dataclass(frozen=True, eq=False)
class BagModels:
    """BagModels hold each bag's own model. `left_out` has shape (bags, training rows)."""

    models: tuple[Model, ...]
    left_out: Flags

    @classmethod
    def around(cls, model: Model, by_bag: list[Floats], left_out: Flags) -> "BagModels":
        """Build each bag's model from its differences from the model's intercept and terms.

        The differences have a last axis of bags.
        """
        intercepts, *tables = by_bag
        models = (
            replace(
                model,
                intercept=model.intercept + intercepts[..., bag],
                terms=tuple(
                    replace(term, scores=term.scores + table[..., bag])
                    for term, table in zip(model.terms, tables, strict=True)
                ),
            )
            for bag in range(len(left_out))
        )
        return cls(tuple(models), left_out)

    def out_of_bag(self, training: Rows) -> Floats | None:
        """Return each row's mean score from the bags that left it out, or None if no row was.

        A row that no bag left out gets the mean of them all.
        """
        if not self.left_out.any():
            return None
        judges = self.left_out | ~self.left_out.any(axis=0)
        bins = self.models[0].bins(training.features)
        total = np.zeros((len(training), len(self.models[0].intercept)))
        for model, rows in zip(self.models, map(np.flatnonzero, judges), strict=True):
            total[rows] += model.sum_terms(
                {at: found[rows] for at, found in bins.items()}, len(rows)
            )
        total /= judges.sum(axis=0)[:, None]
        return total if training.offset is None else total + training.offset

    def changed(self, change: Callable[[Model], Model]) -> "BagModels":
        return replace(self, models=tuple(map(change, self.models)))

    def write(self, model: Model, path: Path) -> None:
        """Save the bags as differences from the model, which single precision holds well enough."""
        parts = [[one.intercept, *(t.scores for t in one.terms)] for one in (model, *self.models)]
        differences = (
            (np.stack(others, axis=-1) - own[..., None]).astype(np.float32)
            for own, *others in zip(*parts, strict=True)
        )
        np.savez(path, *differences, left_out=np.packbits(self.left_out, axis=0))

    @classmethod
    def read(cls, model: Model, path: Path) -> "BagModels":
        with np.load(path) as stored:
            by_bag = [stored[f"arr_{at}"] for at in range(len(model.terms) + 1)]
            left_out = np.unpackbits(stored["left_out"], axis=0, count=by_bag[0].shape[-1])
        return cls.around(model, by_bag, left_out.astype(bool))
