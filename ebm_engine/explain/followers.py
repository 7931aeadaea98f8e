"""Formulas in a search for changes: they are never changed, but follow the columns that are."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import read_values
from ebm_engine.explain.support import RowBins, bin_rows, supported_bins
from ebm_engine.model import (
    MISSING,
    ColumnKind,
    Feature,
    Model,
    Read,
    Term,
    as_levels,
    as_positions,
)

_MOST_VALUES, _MOST_LEVELS = 256, 1000


def formula_inputs(model: Model) -> list[str]:
    """Name the columns that reach the prediction only through formulas."""
    used = {model.features[at].name for at in model.used_features}
    names = (name for formula in model.used_formulas.values() for name in formula.columns)
    return [name for name in dict.fromkeys(names) if name not in used]


def input_feature(model: Model, name: str, cells: pd.Series) -> Feature:
    """Make a feature of such a column, with the bins that these cells suggest."""
    kind = model.schema.column_by_name[name].kind
    if kind == ColumnKind.CATEGORY:
        return Feature(name, "nominal", levels=tuple(as_levels(cells)[1][:_MOST_LEVELS]))
    values = as_positions(cells, name, kind)
    values = np.sort(values[np.isfinite(values)]) if np.isfinite(values).any() else np.zeros(1)
    lowest = np.unique(values[:: 1 + len(values) // _MOST_VALUES])
    highest = values[np.append(values.searchsorted(lowest[1:]), len(values)) - 1]
    own_kind = "continuous" if kind == ColumnKind.NUMBER else kind.value
    return Feature(name, own_kind, lowest[1:], lowest, highest)


def with_inputs_as_features(model: Model, seen: pd.DataFrame) -> Model:
    """Give each such column a term that adds nothing, so that a search can change it."""
    features, terms = list(model.features), list(model.terms)
    for name in formula_inputs(model):
        feature = input_feature(model, name, seen[name])
        counts = np.bincount(np.maximum(feature.bins(seen[name]), 0), minlength=feature.n_bins)
        zeros = np.zeros((feature.n_bins, len(model.intercept)))
        terms.append(Term((len(features),), (np.arange(feature.n_bins),), zeros, zeros, counts))
        features.append(feature)
    return replace(model, features=tuple(features), terms=tuple(terms))


def bound_features(model: Model) -> set[str]:
    """Name the features that cannot change alone: formulas, and dates tied up with them."""
    schema, read = model.schema, {n for one in model.used_formulas.values() for n in one.columns}
    parts = [one for name in read for one in model.derived_from(schema.column_by_name[name])]
    tied = {name for one in parts for name in (one.name, one.source)}
    exposure = read & {schema.exposure.name} if schema.exposure else set()
    return {*schema.formulas, *tied, *exposure}


def tied_features(model: Model, name: str) -> list[str]:
    """Name the other features in use that a formula ties to this one, as they share a column."""
    schema, used = model.schema, (model.features[at].name for at in model.used_features)
    own = set(schema.sources_of(name))
    others = used if name in schema.formulas else model.used_formulas
    return [one for one in others if one != name and not own.isdisjoint(schema.sources_of(one))]


def _usual_bins(model: Model, at: int) -> Flags:
    """Mark the bins that a formula may move to. The last entry is for an unseen combination.

    Most combinations are rare, and their columns' own levels need support, so any that occurs does.
    """
    has_levels = model.features[at].has_levels
    return np.append(bin_rows(model, at) > 0 if has_levels else supported_bins(model, at), False)


class Followers:
    """Followers give the bins that one row's formulas take, as its features move between bins.

    `values` has, for each feature that may move, the value that each of its bins stands for.
    """

    def __init__(
        self, model: Model, row: pd.DataFrame, own: RowBins, values: Mapping[int, pd.Series]
    ) -> None:
        self._model, self._own = model, own
        schema, names = model.schema, {at: model.features[at].name for at in own}
        self._formulas = {at: one.formula for at, one in model.arithmetic.items()}
        self._supported = {at: _usual_bins(model, at) for at in self._formulas}
        self._movers = {names[at]: at for at in values}
        self._by_bin: dict[Read, Floats] = {}
        self._at_first: dict[Read, Floats] = {}
        for read in {read for one in self._formulas.values() for read in one.reads.values()}:
            column = schema.column_by_name[read.column]
            self._at_first[read] = read_values(schema, column, read, row[read.column])
            if (at := self._movers.get(read.column)) is not None:
                self._by_bin[read] = np.append(
                    np.nan, read_values(schema, column, read, values[at])
                )
                if own[at] >= MISSING:
                    self._by_bin[read][own[at]] = self._at_first[read][0]

    def of(self, at: int) -> list[int]:
        """List the formulas that read a feature."""
        name = self._model.features[at].name
        return [own for own, formula in self._formulas.items() if name in formula.columns]

    def bins(self, changes: Mapping[int, int | Ints], size: int = 1) -> dict[int, Ints]:
        """Give the bins of the formulas that these changes move. A change may try `size` bins."""

        def read(step: Read) -> Floats:
            if (at := self._movers.get(step.column)) is None or at not in changes:
                return self._at_first[step]
            bins = np.atleast_1d(changes[at])
            return np.where(bins == self._own[at], self._at_first[step], self._by_bin[step][bins])

        return {
            at: self._model.arithmetic[at].bins_of(
                np.broadcast_to(self._formulas[at].values(read), size).copy()
            )
            for at in {own for changed in changes for own in self.of(changed)}
        }

    def are_usual(self, changes: Mapping[int, int | Ints], size: int = 1) -> Flags:
        """Mark the changes after which each formula is where it was, or where many rows are."""
        usual = np.full(size, True)
        for at, bins in self.bins(changes, size).items():
            usual &= self._supported[at][bins] | (bins == self._own[at])
        return usual
