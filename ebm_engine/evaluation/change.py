"""Why the mean prediction differs between two sets of rows, in the outcome's units."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Label
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.evaluation.performance.experience import is_exposure
from ebm_engine.model import (
    BAND_WIDTH,
    OUTCOME,
    SCORE,
    Model,
    Part,
    as_numbers,
    label_position,
    parts_of,
)
from ebm_engine.scoring import Outputs

UNEXPLAINED, INIT_SCORE = "unexplained", "init_score"
# The columns of a Ledger, and so a Side's sums. All but the two counts of rows are weighted.
_ROWS, _KNOWN_ROWS, _WEIGHT, _EXPOSURE, _BASELINE = range(5)
# These cover the rows with a known outcome. The last three are weighted twice, for a variance.
_KNOWN_WEIGHT, _ACTUAL, _MISS, _WEIGHT_TWICE, _MISS_TWICE, _SQUARED_MISS_TWICE = range(5, 11)
_EFFECTS = 11  # each part's in the outcome's units, and then each one's on the score
_OWN_SHARE = 0.2  # of a step, below which a part's own change is not its cause


@dataclass(frozen=True)
class Question:
    """A Question says how to split a change. `klass` is a position in the model's classes."""

    model: Model
    by: str
    klass: int = 0


def question_of(model: Model, by: str, class_label: Label | None) -> Question:
    """Ask about the given class, or else the positive one of two, or the first of more."""
    if class_label is None:
        return Question(model, by, int(model.is_binary))
    if model.classes is None:
        raise ParameterError("A class needs a classifier, and this model predicts a number.")
    return Question(model, by, label_position(model, class_label))


@dataclass(frozen=True, eq=False)
class Side:
    """A Side holds the weighted sums of some rows, so the Sides of a file's chunks add up."""

    sums: Floats
    has_offset: bool = False

    def __add__(self, other: "Side") -> "Side":
        return replace(self, sums=self.sums + other.sums)

    @property
    def rows(self) -> int:
        return int(self.sums[_ROWS])

    @property
    def known_rows(self) -> int:
        return int(self.sums[_KNOWN_ROWS])

    @property
    def exposure(self) -> float:
        return float(self.sums[_EXPOSURE] / self.sums[_WEIGHT])

    @property
    def baseline(self) -> float:
        return float(self.sums[_BASELINE] / self.sums[_WEIGHT])

    @property
    def effects(self) -> Floats:
        return np.asarray(np.split(self.sums[_EFFECTS:], 2)[0] / self.sums[_WEIGHT])

    @property
    def scores(self) -> Floats:
        return np.asarray(np.split(self.sums[_EFFECTS:], 2)[1] / self.sums[_WEIGHT])

    @property
    def predicted(self) -> float:
        return self.baseline + float(self.effects.sum())

    @property
    def actual(self) -> float:
        """Return the mean outcome of the rows that have one, or NaN."""
        return self._known_mean(_ACTUAL)

    @property
    def miss(self) -> float:
        """Return the mean of actual less predicted, over the rows that have an outcome, or NaN."""
        return self._known_mean(_MISS)

    @property
    def miss_variance(self) -> float:
        """Return the variance of `miss`, for independent rows."""
        if self.known_rows < 2:
            return np.nan
        weights, misses, squares = self.sums[_WEIGHT_TWICE:_EFFECTS]
        scatter = max(squares - 2 * self.miss * misses + self.miss**2 * weights, 0)
        correction = self.known_rows / (self.known_rows - 1)
        return float(correction * scatter / self.sums[_KNOWN_WEIGHT] ** 2)

    def _known_mean(self, column: int) -> float:
        return float(self.sums[column] / self.sums[_KNOWN_WEIGHT]) if self.known_rows else np.nan


@dataclass(frozen=True, eq=False)
class Ledger:
    """A Ledger has each row's part of a Side's sums. A row that cannot be used has zeros."""

    lines: Floats
    has_offset: bool

    def side(self, chosen: Flags | None = None) -> Side:
        counted = np.ones(len(self.lines)) if chosen is None else chosen.astype(np.float64)
        return Side(counted @ self.lines, self.has_offset)


def ledger_of(
    question: Question, outputs: Outputs, weights: Floats | None, values: Floats | None
) -> Ledger:
    """Account for each row. `values` are its outcome as a number or a class's position, or NaN.

    A row without a prediction or a weight above zero is not used.
    """
    model, size = question.model, len(outputs)
    found, on_score = (
        outputs.break_down(question.by, scale, question.klass * model.is_multiclass)
        for scale in (OUTCOME, SCORE)
    )
    if model.is_binary and question.klass == 0:
        found, on_score = found.of_first_class(), on_score.of_first_class()
    weights = np.ones(size) if weights is None else weights
    values = np.full(size, np.nan) if values is None else values
    known = np.isfinite(values) & model.loss.fits_mean  # or no outcome is what it predicts
    actual = np.where(known, values if model.classes is None else values == question.klass, 0)
    lines = np.ones((size, _EFFECTS + 2 * len(found.parts)), order="F")
    with np.errstate(all="ignore"):
        if outputs.offset is not None and is_exposure(model, outputs.offset):
            lines[:, _EXPOSURE] = np.exp(outputs.offset[:, 0])
        misses = known * (actual - found.baseline - found.effects.sum(axis=1))
        lines[:, _KNOWN_ROWS], lines[:, _BASELINE] = known, found.baseline
        lines[:, _KNOWN_WEIGHT:_WEIGHT_TWICE] = np.column_stack([known, actual, misses])
        twice = np.column_stack([known, misses, misses**2]) * weights[:, None]
        lines[:, _WEIGHT_TWICE:_EFFECTS] = twice
        lines[:, _EFFECTS:] = np.hstack([found.effects, on_score.effects])
        lines[:, _WEIGHT:] *= weights[:, None]
    lines[np.isnan(found.baseline) | ~(np.isfinite(weights) & (weights > 0))] = 0
    return Ledger(lines, outputs.offset is not None)


def table_weights(model: Model, frame: pd.DataFrame) -> Floats | None:
    """Give the rows' weights, if the model has a column for them and the frame holds it."""
    weight = model.schema.weight
    return as_numbers(frame[weight.name], weight.name) if weight and weight.name in frame else None


def training_side(question: Question) -> Side | None:
    """Sum up the training rows from the model alone, which only an additive model allows."""
    model = question.model
    if not (model.loss.link.is_additive and model.terms) or model.schema.needs_init_score:
        return None
    sums = np.zeros(_EFFECTS)
    sums[[_ROWS, _WEIGHT, _EXPOSURE]] = model.terms[0].counts.sum(), 1, 1
    sums[_BASELINE] = model.intercept[0]
    effects = [
        sum(share * model.terms[at].mean[0] for at, share in part.shares.items())
        for part in parts_of(model, question.by)
    ]
    return Side(np.concatenate([sums, effects, effects]))  # its scores are its outcome's units


@dataclass(frozen=True)
class Change:
    """A Change leads from the mean prediction `before` to that `after`, exactly."""

    question: Question
    before: Side
    after: Side

    def __post_init__(self) -> None:
        for name, side in (("before", self.before), ("after", self.after)):
            if not side.rows:
                raise DataError(f"No row of {name!r} can be used.")
        if self.before.has_offset != self.after.has_offset:
            raise DataError(f"{self.offset_name!r} is needed both before and after, or in neither.")

    @property
    def parts(self) -> list[Part]:
        return parts_of(self.question.model, self.question.by)

    @property
    def offset_name(self) -> str:
        exposure = self.question.model.schema.exposure
        return exposure.name if exposure else INIT_SCORE

    @property
    def unexplained(self) -> float:
        """Return the actual change less the predicted, among rows with an outcome, or NaN."""
        return self.after.miss - self.before.miss

    @property
    def unexplained_margin(self) -> float:
        """Return how far chance alone takes `unexplained` from zero, 19 times in 20."""
        return float(BAND_WIDTH * np.sqrt(self.before.miss_variance + self.after.miss_variance))

    def steps(self) -> pd.Series:
        """Give each part's share of the change, and then that of any exposure or `init_score`.

        A mean prediction is the mean exposure times the exposure-weighted rate. The change in each
        is multiplied by the other's midpoint, so going back gives the same figures reversed.
        """
        sides, names = (self.before, self.after), [part.name for part in self.parts]
        # Rows without any exposure have no rate, so they are taken to have the other side's.
        first, last = ((one if one.exposure else other) for one, other in (sides, sides[::-1]))
        rates = [one.effects / (one.exposure or 1) for one in (first, last)]
        steps = (rates[1] - rates[0]) * (self.before.exposure + self.after.exposure) / 2
        if not self.before.has_offset:
            return pd.Series(steps, names, dtype=float)
        rate = sum(one.predicted / (one.exposure or 1) for one in (first, last)) / 2
        baselines = [one.baseline / (one.exposure or 1) for one in (first, last)]
        own = (self.after.exposure - self.before.exposure) * rate
        own += (baselines[1] - baselines[0]) * (self.before.exposure + self.after.exposure) / 2
        return pd.Series([*steps, own], [*names, self.offset_name], dtype=float)

    def carried_along(self) -> set[str]:
        """Name the parts that hardly changed themselves, and whose step comes from the others'."""
        model, sides = self.question.model, (self.before, self.after)
        if model.loss.link.is_additive or model.is_multiclass:
            return set()
        middle, link = np.array(sum(one.predicted for one in sides) / 2), model.loss.link
        with np.errstate(all="ignore"):
            own = link.inverse(link.apply(middle) + self.after.scores - self.before.scores) - middle
        steps = self.steps().to_numpy()[: len(own)]
        is_carried = own * np.sign(steps) < _OWN_SHARE * np.abs(steps)
        return {part.title for part, is_so in zip(self.parts, is_carried, strict=True) if is_so}

    def titled_steps(self) -> pd.Series:
        """Give the steps under their display names, the largest first."""
        titles = [part.title for part in self.parts] + [self.question.model.title(self.offset_name)]
        steps = self.steps()
        return steps.set_axis(titles[: len(steps)]).sort_values(
            key=np.abs, ascending=False, kind="stable"
        )
