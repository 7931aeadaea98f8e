"""A fitted model: lookup tables and how to add them up. It knows nothing of training."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints, Labels
from ebm_engine.errors import ParameterError
from ebm_engine.model.edits import Revision
from ebm_engine.model.features import Feature
from ebm_engine.model.findings import Finding
from ebm_engine.model.losses.loss import Loss
from ebm_engine.model.terms import Bins, Term

_BATCH_ROWS = 1 << 14  # a batch's lookups stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Model:
    """`link(expected target) = intercept + the sum of the terms`.

    Methods take a frame whose columns are the features, in order. `classes` is None for
    regression. With two classes the score is the log-odds of the second.
    """

    features: tuple[Feature, ...]
    terms: tuple[Term, ...]
    intercept: Floats
    loss: Loss
    classes: Labels | None = None
    cutoff: float = 0.5
    target_name: str | None = None
    named_columns: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)
    recipe: Mapping[str, Any] | None = None
    test_metrics: Mapping[str, Any] | None = None
    findings: tuple[Finding, ...] | None = None
    revisions: tuple[Revision, ...] = ()
    purpose: str = ""

    @property
    def is_multiclass(self) -> bool:
        return len(self.intercept) > 1

    @property
    def is_binary(self) -> bool:
        return self.classes is not None and not self.is_multiclass

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(
            " & ".join(self.features[i].name for i in term.features) for term in self.terms
        )

    @cached_property
    def used_features(self) -> tuple[int, ...]:
        return tuple(sorted({feature for term in self.terms for feature in term.features}))

    def importances(self, klass: int | None = None) -> Floats:
        """Each term's importance for one class, or averaged over the classes."""
        table = np.array([term.class_importances() for term in self.terms])
        table = table.reshape(len(self.terms), len(self.intercept))
        return np.asarray(table.mean(axis=1) if klass is None else table[:, klass])

    def main_term(self, feature: int) -> Term | None:
        return next((term for term in self.terms if term.features == (feature,)), None)

    def bins(self, frame: pd.DataFrame) -> dict[int, Ints]:
        return {i: self.features[i].bins(frame.iloc[:, i]) for i in self.used_features}

    def contributions(self, bins: Bins, rows: int) -> Floats:
        """Shape (rows, terms, classes)."""
        table = np.empty((rows, len(self.terms), len(self.intercept)))
        for batch in _batches(rows):
            for position, term in enumerate(self.terms):
                table[batch, position] = term.contributions(bins, batch)
        return table

    def scores(self, bins: Bins, rows: int) -> Floats:
        """Shape (rows, classes). Terms are added in order, so a row's batch does not matter."""
        total = np.tile(self.intercept, (rows, 1))
        for batch in _batches(rows):
            batch_bins = {feature: found[batch].astype(np.intp) for feature, found in bins.items()}
            for term in self.terms:
                total[batch] += term.contributions(batch_bins)
        return total

    def probabilities(self, scores: Floats) -> Floats:
        """A column for each class."""
        return self.loss.link.inverse(
            scores if self.is_multiclass else np.hstack([-scores, scores])
        )

    def predicted_classes(self, scores: Floats) -> Ints:
        """Positions in `classes`."""
        if self.is_multiclass:
            return np.asarray(scores.argmax(axis=1))
        return (self.loss.link.inverse(scores[:, 0]) > self.cutoff).astype(np.intp)

    def predictions(self, scores: Floats) -> Labels:
        if self.classes is None:
            return self.loss.link.inverse(scores[:, 0])
        return self.classes[self.predicted_classes(scores)]


def checked_cutoff(model: Model, cutoff: Any) -> float:
    if not model.is_binary:
        raise ParameterError("Only a model of two classes has a cut-off.")
    if not (isinstance(cutoff, float | int | np.number) and 0 <= cutoff <= 1):
        raise ParameterError(f"The cut-off must be a probability from 0 to 1, not {cutoff!r}.")
    return float(cutoff)


def _batches(rows: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH_ROWS) for start in range(0, rows, _BATCH_ROWS))


# Keys that are true in a model's test metrics if these were measured on an earlier model.
BEFORE_EDITS, BEFORE_REFIT = "before_edits", "before_refit"
