"""The one description of a model that every format is written from."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import EBMError
from ebm_engine.export.inputs import Input, InputColumn, Operand, read_inputs
from ebm_engine.model import (
    INTERVAL_NAMES,
    Link,
    Model,
    Term,
    baseline_hazard,
    class_names,
    survival_name,
    width_model,
)
from ebm_engine.scoring import Predictions
from ebm_engine.text import listing

LARGEST_EXPONENT = 700  # exp() of more, or of less than minus this, is an error in some targets


@dataclass(frozen=True, eq=False)
class Lookup:
    """A Lookup is a term as the exports see it.

    `inputs` are positions among the scorecard's inputs, and `scores` ends in a class axis. A main
    effect has a row of `scores` for each bin. For a pair, `axes` map each input's bins to a row and
    a column. Unseen levels lead to zeros, so no format needs a rule for them.
    """

    name: str
    inputs: tuple[int, ...]
    axes: tuple[Ints, ...]
    scores: Floats

    @property
    def is_pair(self) -> bool:
        return len(self.inputs) == 2

    @property
    def cell_scores(self) -> Floats:
        """Return the scores in shape (cells, classes)."""
        return self.scores.reshape(-1, self.scores.shape[-1])

    @property
    def cell_offsets(self) -> tuple[Ints, Ints]:
        """Return two arrays whose sum, each taken at its input's bin, is a pair's cell."""
        return self.axes[0] * self.scores.shape[1], self.axes[1]


@dataclass(frozen=True, eq=False)
class Scorecard:
    model: Model
    inputs: tuple[Input, ...]
    lookups: tuple[Lookup, ...]
    exposure: InputColumn | None
    widths: tuple[Lookup, ...] = ()  # the exp of their sum multiplies an interval's reach

    @cached_property
    def readings(self) -> list[Operand]:
        """List all that is read from columns: for their own features first, then for formulas."""
        inputs = sorted(self.inputs, key=lambda item: item.formula is not None)
        return [reading for item in inputs for reading in item.readings]

    @cached_property
    def columns(self) -> tuple[InputColumn, ...]:
        used = [reading.column for reading in self.readings]
        return tuple(dict.fromkeys([*used, self.exposure] if self.exposure else used))

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def link(self) -> Link:
        return self.model.loss.link

    @property
    def exponentiates(self) -> bool:
        """Say whether a regression predicts exp(score), and not the score itself."""
        return self.link.inverse_name == "exp"

    @property
    def output_names(self) -> list[str]:
        return [
            "prediction",
            *self.more_names,
            *(f"probability_{n}" for n in class_names(self.model)),
        ]

    @property
    def more_names(self) -> list[str]:
        """Name the ends of an interval, or the chance of no event by the horizon."""
        if self.model.is_survival:
            return [survival_name(self.model)]
        return list(INTERVAL_NAMES) if self.model.spread else []

    @property
    def hazard(self) -> float:
        """Return the baseline's cumulative hazard at the horizon."""
        baseline = baseline_hazard(self.model)
        return float(baseline.by(baseline.horizon))

    @cached_property
    def threshold(self) -> float:
        """Return the highest score that gives the first of two classes.

        Comparing scores keeps a row on the cut-off from depending on the target's exp().
        """
        low, high = -1e300, 1e300
        while low < (middle := (low + high) / 2) < high:
            is_second = Predictions(self.model, np.array([[middle]])).class_positions[0]
            low, high = (low, middle) if is_second else (middle, high)
        return low


def make_scorecard(model: Model) -> Scorecard:
    _refuse_unknown_link(model)
    inputs, exposure = read_inputs(model)
    terms = zip(model.term_names, model.terms, strict=True)
    lookups = tuple(_lookup(name, term, inputs) for name, term in terms)
    width = width_model(model) if model.spread else replace(model, terms=())
    widths = map(partial(_lookup, inputs=inputs), width.term_names, width.terms)
    return Scorecard(model, tuple(inputs.values()), lookups, exposure, tuple(widths))


def _refuse_unknown_link(model: Model) -> None:
    """Refuse a link whose inverse the formats do not write for this kind of model."""
    if model.classes is not None:
        written = ["softmax" if model.is_multiclass else "logistic"]
    elif model.is_survival:
        written = ["risk"]
    else:
        written = ["exp"] if model.schema.exposure else ["unchanged", "exp"]
    if (link := model.loss.link).inverse_name not in written:
        raise EBMError(
            f"The {link.name} link cannot be exported: it is undone by {link.inverse_name!r}, and "
            f"for this model the formats write only {listing(written)}."
        )


def _lookup(name: str, term: Term, inputs: dict[int, Input]) -> Lookup:
    axes = tuple(
        np.append(axis, size)[inputs[feature].model_bins]
        for feature, axis, size in zip(term.features, term.axes, term.counts.shape, strict=True)
    )
    padded = np.pad(term.scores, [*[(0, 1)] * len(axes), (0, 0)])
    positions = tuple(map(list(inputs).index, term.features))
    if term.is_pair:
        return Lookup(name, positions, axes, padded[: axes[0].max() + 1, : axes[1].max() + 1])
    return Lookup(name, positions, (), padded[axes[0]])


def check_limit(target: str, what: str, needed: int, limit: int) -> None:
    if needed > limit:
        raise EBMError(
            f"{target} allows {limit:,} {what}, and this model needs {needed:,}. "
            "Make the model smaller, or choose another format."
        )
