"""Rows whose outcome is known: what models are trained on, and judged by."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints, Labels
from ebm_engine.model import (
    Bins,
    Loss,
    Model,
    Schema,
    class_columns,
    with_cell_means,
    with_influences,
)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows hold the features and the known outcomes of some rows.

    `values` are numbers, or positions in `classes`. `offset` has shape (rows, classes). `times`
    put the rows in order of time, with -1 for a row that has none.
    """

    features: pd.DataFrame
    schema: Schema
    values: Floats
    classes: Labels | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    groups: Ints | None = None
    times: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str | None:
        return self.schema.target.name

    @property
    def spans_time(self) -> bool:
        """Say whether some rows are known to be later than others."""
        return self.times is not None and len(np.unique(self.times[self.times >= 0])) > 1

    def take(self, chosen: Flags | Ints) -> "Rows":
        names = ("values", "weights", "offset", "groups", "times")
        arrays = {name: getattr(self, name) for name in names}
        taken = {name: array[chosen] for name, array in arrays.items() if array is not None}
        return replace(self, features=self.features.iloc[chosen], **taken)

    def sample(self, most: int) -> "Rows":
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    @cached_property
    def codes(self) -> Ints:
        return self.values.astype(np.intp)

    @cached_property
    def target(self) -> Floats:
        """Return the target as the losses take it, of shape (rows, classes)."""
        if self.classes is None:
            return self.values[:, None]
        return class_columns(self.codes, len(self.classes))

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def constant_scores(self, loss: Loss) -> Floats:
        """Return the scores of the best model that has no features."""
        scores = np.zeros_like(self.target) + loss.baseline(self.target, self.weights, self.offset)
        return scores if self.offset is None else scores + self.offset

    def best_shift(self, loss: Loss, scores: Floats) -> Floats:
        """Return the constant that does most good when it is added to these scores."""
        if loss.link.is_additive:
            return loss.baseline(self.target - scores, self.weights, None)
        return loss.baseline(self.target, self.weights, scores)

    def observed_by(self, model: Model, known: Bins | None = None) -> Model:
        """Return the model with these rows' means in its terms, and its features' influences.

        The `known` bins are not found again.
        """
        is_known = known is not None and known.keys() >= set(model.used_features)
        bins = known if known and is_known else model.bins(self.features)
        with np.errstate(over="ignore", invalid="ignore"):  # a wild value may overflow a mean
            model = with_cell_means(model, bins, self.target, self.weights, self.offset)
            return with_influences(model, bins, len(self), self.weights, self.offset)

    def measuring_groups(self, model: Model) -> Model:
        """Return the model with each feature's and group's influence on these rows."""
        with np.errstate(over="ignore", invalid="ignore"):
            bins = model.bins(self.features)
            return with_influences(model, bins, len(self), self.weights, self.offset)

    def losses(self, model: Model, scores: Floats) -> Floats:
        own = model.loss.weighed_losses(self.target, scores, self.weights)
        return own + model.loss.constant_part(self.target)
