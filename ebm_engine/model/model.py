"""A fitted model: lookup tables and how to add them up. It knows nothing of training."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints, Labels
from ebm_engine.errors import ParameterError
from ebm_engine.model.columns import lone_row
from ebm_engine.model.edits import Revision
from ebm_engine.model.features import Feature
from ebm_engine.model.findings import Finding
from ebm_engine.model.formulas.combinations import Arithmetic, as_arithmetic, levels_of_parts
from ebm_engine.model.formulas.steps import Formula
from ebm_engine.model.holdout import HoldoutMetrics
from ebm_engine.model.influences import Influence
from ebm_engine.model.losses.loss import Loss
from ebm_engine.model.point_scale import PointScale
from ebm_engine.model.provenance import Provenance
from ebm_engine.model.recipe import Recipe
from ebm_engine.model.schema import Column, DerivedColumn, Schema, part_name
from ebm_engine.model.spread import Spread
from ebm_engine.model.terms import Bins, Term
from ebm_engine.model.trials import Trials

_BATCH_ROWS = 1 << 14  # a batch's lookups stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Model:
    """A Model predicts by `link(expected target) = intercept + the sum of the terms`.

    `classes` is None for regression. With two classes the score is the log-odds of the second.
    `settings` are the estimator's parameters, and the `recipe` is kept for training it again.
    `kept_terms` names the features of each term that was taken from an earlier model, unchanged.
    A regression with a `spread` gives prediction intervals.
    """

    features: tuple[Feature, ...]
    terms: tuple[Term, ...]
    intercept: Floats
    loss: Loss
    schema: Schema
    classes: Labels | None = None
    cutoff: float = 0.5
    settings: Mapping[str, Any] = field(default_factory=dict)
    recipe: Recipe | None = None
    test_metrics: HoldoutMetrics | None = None
    findings: tuple[Finding, ...] | None = None
    revisions: tuple[Revision, ...] = ()
    purpose: str = ""
    influences: tuple[Influence, ...] = ()
    kept_terms: tuple[tuple[str, ...], ...] = ()
    point_scale: PointScale | None = None
    provenance: Provenance | None = None
    spread: Spread | None = None
    trials: Trials | None = None

    @property
    def target_name(self) -> str | None:
        return self.schema.target.name

    @property
    def version(self) -> int:
        """A model as it was trained is version 1, and each saved set of edits adds one."""
        return len(self.revisions) + 1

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

    def title(self, name: str) -> str:
        """Return what readers call a column or a feature: its display name, if it has one."""
        if own := self.schema.caption(name).name:
            return own
        derived = self.schema.derived_by_name.get(name)
        if derived and derived.part:
            return part_name(self.title(derived.source), derived.part)
        return name

    @cached_property
    def term_titles(self) -> tuple[str, ...]:
        return tuple(
            " & ".join(self.title(self.features[i].name) for i in term.features)
            for term in self.terms
        )

    @property
    def is_rate(self) -> bool:
        """Say whether predictions are multiplied by an exposure, or by exp(init_score)."""
        has_offset = self.schema.exposure is not None or self.schema.needs_init_score
        return has_offset and self.classes is None and self.loss.link.inverse_name == "exp"

    @property
    def is_survival(self) -> bool:
        return self.loss.is_survival

    @property
    def predicts_chances(self) -> bool:
        """Say whether predictions are probabilities: of classes, or of an event by some time."""
        return self.classes is not None or self.is_survival

    @cached_property
    def used_features(self) -> tuple[int, ...]:
        return tuple(sorted({feature for term in self.terms for feature in term.features}))

    @cached_property
    def needed_columns(self) -> tuple[Column, ...]:
        """List the user's columns behind the features in use, and any exposure."""
        names = (self.features[at].name for at in self.used_features)
        columns = [column for name in names for column in self.schema.sources_of(name)]
        return tuple(dict.fromkeys(filter(None, [*columns, self.schema.exposure])))

    @cached_property
    def used_formulas(self) -> dict[str, Formula]:
        names, formulas = (
            (self.features[at].name for at in self.used_features),
            self.schema.formulas,
        )
        return {name: formulas[name] for name in names if name in formulas}

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """Name the columns of X: the features but for formulas, and then what only those use."""
        formulas = self.schema.formulas
        own = (feature.name for feature in self.features if feature.name not in formulas)
        return tuple(dict.fromkeys([*own, *(n for one in formulas.values() for n in one.columns)]))

    @cached_property
    def training_counts(self) -> dict[int, tuple[Ints, Ints]]:
        """Give each feature in use a position for each bin, and the training rows at each position.

        A feature without a main effect has only the coarser axis of a pair.
        """
        found: dict[int, tuple[Ints, Ints]] = {}
        for term in sorted(self.terms, key=lambda term: term.is_pair):
            for side, (feature, axis) in enumerate(zip(term.features, term.axes, strict=True)):
                counts = term.counts.sum(axis=1 - side) if term.is_pair else term.counts
                found.setdefault(feature, (axis, counts.astype(np.int64)))
        return found

    @cached_property
    def levels_by_name(self) -> dict[str, tuple[str, ...]]:
        """Return the levels as training spelled them, for the features and for the target.

        A column that is combined has its levels here even if it is no feature.
        """
        levels = {self.target_name or "": tuple(self.schema.target.class_of_level)}
        levels |= {feature.name: feature.levels for feature in self.features}
        for name, columns in self.schema.combinations.items():
            for column, own in zip(columns, levels_of_parts(levels.get(name, ())), strict=True):
                levels[column] = tuple(dict.fromkeys([*levels.get(column, ()), *own]))
        return levels

    @cached_property
    def combined_features(self) -> dict[str, Feature]:
        """Give each column that is combined as a feature, which matches values to its levels."""
        names = (name for columns in self.schema.combinations.values() for name in columns)
        return {name: Feature(name, "nominal", levels=self.levels_by_name[name]) for name in names}

    @cached_property
    def arithmetic(self) -> dict[int, Arithmetic]:
        """Give each formula in use as steps on numbers, by its feature's position."""
        return {
            at: as_arithmetic(formula, self.features[at], self.levels_by_name)
            for at in self.used_features
            if (formula := self.schema.formulas.get(self.features[at].name))
        }

    def derived_from(self, column: Column) -> list[DerivedColumn]:
        """List the features in use that are parts of this column's dates."""
        used = (self.features[position].name for position in self.used_features)
        derived = map(self.schema.derived_by_name.get, used if self.schema.derived else ())
        return [one for one in derived if one and one.part and one.source == column.name]

    def importances(self, klass: int | None = None) -> Floats:
        """Return each term's importance for one class, or averaged over the classes."""
        table = np.array([term.class_importances() for term in self.terms])
        table = table.reshape(len(self.terms), len(self.intercept))
        return np.asarray(table.mean(axis=1) if klass is None else table[:, klass])

    def feature_names(self, term: Term) -> tuple[str, ...]:
        return tuple(self.features[position].name for position in term.features)

    def main_term(self, feature: int) -> Term | None:
        return next((term for term in self.terms if term.features == (feature,)), None)

    def bins(self, frame: pd.DataFrame) -> dict[int, Ints]:
        # Taking a column out of a frame costs far more than binning its only cell.
        cells, found = lone_row(frame), {}
        for at in self.used_features:
            plain = (feature := self.features[at]).bin_of_plain(cells.get(feature.name))
            is_plain = plain is not None
            found[at] = (
                np.array([plain], np.int32) if is_plain else feature.bins(frame[feature.name])
            )
        return found

    def contributions(self, bins: Bins, rows: int) -> Floats:
        """Return each term's contribution, of shape (rows, terms, classes)."""
        table = np.empty((rows, len(self.terms), len(self.intercept)))
        for batch in _batches(rows):
            for position, term in enumerate(self.terms):
                table[batch, position] = term.contributions(bins, batch)
        return table

    def sum_terms(self, bins: Bins, rows: int) -> Floats:
        """Return the intercept plus the terms, of shape (rows, classes).

        Terms are added in order, so a row's batch does not matter.
        """
        total = np.tile(self.intercept, (rows, 1))
        for batch in _batches(rows):
            batch_bins = {feature: found[batch].astype(np.intp) for feature, found in bins.items()}
            for term in self.terms:
                total[batch] += term.contributions(batch_bins)
        return total


def checked_cutoff(model: Model, cutoff: Any) -> float:
    if not model.is_binary:
        raise ParameterError("Only a model of two classes has a cut-off.")
    if not (isinstance(cutoff, float | int | np.number) and 0 <= cutoff <= 1):
        raise ParameterError(f"The cut-off must be a probability from 0 to 1, not {cutoff!r}.")
    return float(cutoff)


def _batches(rows: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH_ROWS) for start in range(0, rows, _BATCH_ROWS))
