"""`score`, the one function from rows to predictions, and the record of outputs that it gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints, Labels
from ebm_engine.data import Rows, exposure_offset
from ebm_engine.model import (
    INTERVAL_NAMES,
    Bins,
    Breakdown,
    Model,
    break_down,
    checked_cutoff,
    class_names,
    interval_ends,
    survival_name,
)
from ebm_engine.scoring.novelty import Novelty


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions are what a model makes of its scores.

    `scores` have shape (rows, classes) and include any offset.
    """

    model: Model
    scores: Floats

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def expected(self) -> Floats:
        """Return the mean target or the probability that each score stands for."""
        with np.errstate(over="ignore"):
            return self.model.loss.link.inverse(self.scores)

    @cached_property
    def probabilities(self) -> Floats:
        """Return the probabilities, with a column for each class."""
        if self.model.is_multiclass:
            return self.expected
        return np.hstack([self.model.loss.link.inverse(-self.scores), self.expected])

    @cached_property
    def class_positions(self) -> Ints:
        """Return the position of each row's predicted class in `model.classes`."""
        if self.model.is_multiclass:
            return np.asarray(self.scores.argmax(axis=1))
        return (self.expected[:, 0] > self.model.cutoff).astype(np.intp)

    @property
    def values(self) -> Labels:
        """Return each row's number, class or risk. A row without a usable exposure has NaN."""
        if self.model.classes is None:
            return self.expected[:, 0]
        return self.model.classes[self.class_positions]

    def at_cutoff(self, cutoff: float) -> "Predictions":
        model = replace(self.model, cutoff=checked_cutoff(self.model, cutoff))
        return Predictions(model, self.scores)

    def take(self, chosen: Flags | Ints) -> "Predictions":
        return Predictions(self.model, self.scores[chosen])


@dataclass(frozen=True, eq=False)
class Outputs(Predictions):
    """Outputs hold all that a model says of some rows. `scores` is `term_scores + offset`."""

    frame: pd.DataFrame
    bins: Bins
    term_scores: Floats
    offset: Floats | None

    def reported(self) -> dict[str, Labels]:
        """List what files and HTTP answers give for each row, beside any probabilities."""
        if self.model.is_survival:
            return {"prediction": self.scores[:, 0], survival_name(self.model): 1 - self.values}
        ends = dict(zip(INTERVAL_NAMES, self.interval.T, strict=True)) if self.model.spread else {}
        return {"prediction": self.values, **ends}

    @cached_property
    def interval(self) -> Floats:
        """Return the ends of each row's prediction interval, in shape (rows, 2)."""
        return interval_ends(self.model, self.bins, self.scores, self.expected)

    def by_class(self) -> dict[str, Floats]:
        """Give each class's probabilities under its name, or nothing for a regression."""
        names = class_names(self.model)
        return dict(zip(names, self.probabilities.T, strict=True)) if names else {}

    def column(self, feature: int) -> pd.Series:
        return self.frame[self.model.features[feature].name]

    def contributions(self, rows: slice = slice(None)) -> Floats:
        """Give each term's part of the scores, of shape (rows, terms, classes)."""
        bins = {feature: found[rows] for feature, found in self.bins.items()}
        return self.model.contributions(bins, len(self.scores[rows]))

    def break_down(self, by: str, scale: str, klass: int | None = None) -> Breakdown:
        """Account for each row, by "term", "feature" or "group", on the "score" or "outcome" scale.

        `klass` is a position on the class axis. By default it is each row's predicted one.
        """
        classes = self.scores.argmax(axis=1) if klass is None else np.full(len(self), klass)
        return break_down(self.model, self.bins, self.offset, classes, by, scale)

    def novelty(self, feature: int) -> Novelty:
        return Novelty(self.model, feature, self.column(feature), self.bins[feature])


def score(model: Model, frame: pd.DataFrame, offset: Floats | None = None) -> Outputs:
    """Score rows whose columns are as the schema means them, and named as the features are.

    The offset, of shape (rows, classes), is by default the log of the exposure in the frame.
    """
    exposure = model.schema.exposure
    if offset is None and exposure is not None and exposure.name in frame.columns:
        offset = exposure_offset(frame[exposure.name])
    bins = model.bins(frame)
    term_scores = model.sum_terms(bins, len(frame))
    scores = term_scores if offset is None else term_scores + offset
    return Outputs(model, scores, frame, bins, term_scores, offset)


def score_rows(model: Model, rows: Rows) -> Outputs:
    return score(model, rows.features, rows.offset)
