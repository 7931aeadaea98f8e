"""The base rate, and a table of relativities for each term."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.errors import EBMError, ParameterError
from ebm_engine.export.bands import Bands, means
from ebm_engine.export.rating.base_levels import BaseBins, base_bins, feature_bands
from ebm_engine.model import Model, Term, outcome_name, term_position

BASE_RATE = "(base rate)"
SAME = 1e-12  # two rates within this share of each other differ only by rounding errors
_ROUND_DIGITS = 10


def has_rating_table(model: Model) -> bool:
    return model.classes is None and model.loss.link.inverse_name == "exp"


def tidied(values: Floats) -> Floats:
    """Give back a round number, such as 1.2, that has been through log and exp."""
    short = np.array([float(f"{one:.{_ROUND_DIGITS}g}") for one in values.ravel().tolist()])
    short = short.reshape(values.shape)
    return np.where(np.isclose(short, values, SAME, 0), short, values)


@dataclass(frozen=True, eq=False)
class Factor:
    """A Factor holds one term's relativities, with an axis for each of its features' `sides`.

    The cell at `base` is 1. `observed` is the training rows' target per unit of exposure, and
    `expected` their total prediction, if the model knows those.
    """

    name: str
    term: Term
    sides: tuple[Bands, ...]
    base: tuple[int, ...]
    relativities: Floats
    exposures: Floats
    rows: Ints
    observed: Floats
    expected: Floats | None

    @cached_property
    def is_unseen(self) -> Flags:
        """Mark the cells of unseen levels. They have the average relativity, and cannot be set."""
        found = np.zeros(self.relativities.shape, bool)
        for at, side in enumerate(self.sides):
            if side.unseen is not None:
                found.swapaxes(0, at)[side.unseen] = True
        return found

    @cached_property
    def labels(self) -> list[str]:
        """Label the cells in flattened order."""
        return list(map(" & ".join, product(*(side.labels for side in self.sides))))

    def term_scores(self) -> Floats:
        """Return the logs of the relativities, in the cells of the model's own term."""
        lines = (
            side.line_of_bin[np.unique(axis, return_index=True)[1]]
            for side, axis in zip(self.sides, self.term.axes, strict=True)
        )
        return np.log(self.relativities[np.ix_(*lines)])

    def with_relativities(self, wanted: Floats) -> Self:
        """Take these in place of the own, except for unseen levels and rounding errors."""
        is_new = ~self.is_unseen & ~np.isclose(wanted, self.relativities, SAME, 0)
        if not is_new.any():
            return self
        changed = replace(self, relativities=np.where(is_new, wanted, self.relativities))
        average = math.exp(np.average(changed.term_scores(), weights=self.term.cell_weights))
        return replace(self, relativities=np.where(self.is_unseen, average, changed.relativities))

    def table(self) -> pd.DataFrame:
        is_base = np.zeros(self.relativities.shape, bool)
        is_base[self.base] = True
        columns = {
            "exposure": self.exposures,
            "relativity": self.relativities,
            "rows": self.rows,
            "observed": self.observed,
            "is_base": is_base,
        }
        flat = {name: column.ravel() for name, column in columns.items()}
        return pd.DataFrame({"feature": self.name, "band": self.labels, **flat})


@dataclass(frozen=True, eq=False)
class RatingTable:
    """A RatingTable predicts `base_rate` × a relativity from each factor × the row's exposure.

    `model` is the one that it was made of, even if its rates have since been changed.
    """

    model: Model
    bases: BaseBins
    base_rate: float
    factors: tuple[Factor, ...]

    def table(self, *, all_bands: bool = False) -> pd.DataFrame:
        tables = [factor.table() for factor in self.factors]
        whole = tables[0]
        first = {
            "feature": BASE_RATE,
            "band": "",
            "exposure": (exposure := whole["exposure"].sum()),
            "relativity": self.base_rate,
            "rows": whole["rows"].sum(),
            "observed": (whole["observed"] * whole["exposure"]).sum(min_count=1) / exposure,
            "is_base": False,
        }
        table = pd.concat([pd.DataFrame([first]), *tables], ignore_index=True)
        is_shown = (table["rows"] > 0) | table["is_base"] | all_bands
        return table[is_shown].reset_index(drop=True)

    def two_way(self, pair: Any, values: str = "relativity") -> pd.DataFrame:
        factor = self.factors[term_position(self.model, pair)]
        if len(factor.sides) < 2:
            raise ParameterError(f"{pair!r} is not a pair. Its relativities are in rating_table().")
        tables = {"relativity": factor.relativities, "exposure": factor.exposures}
        if values not in tables:
            raise ParameterError(f"values must be 'relativity' or 'exposure', not {values!r}.")
        down, across = (pd.Index(side.labels, name=side.feature.name) for side in factor.sides)
        return pd.DataFrame(tables[values], down, across)

    def as_model(self) -> Model:
        """Return a model that predicts by these rates, with an average effect for unseen levels."""
        terms, intercept = [], math.log(self.base_rate)
        for factor in self.factors:
            unseen = factor.relativities[factor.is_unseen]
            level = math.log(unseen[0]) if len(unseen) else 0.0
            terms.append(replace(factor.term, scores=factor.term_scores()[..., None] - level))
            intercept += level
        return replace(self.model, terms=tuple(terms), intercept=np.array([intercept]))

    def base_label(self, position: int) -> str:
        bands, _ = feature_bands(self.model, position)
        return bands.labels[int(bands.line_of_bin[self.bases[position]])]

    @property
    def exposure_name(self) -> str:
        """Name what the `exposure` column adds up."""
        if self.model.is_rate:
            return "Exposure"
        return "Rows" if self.model.terms[0].weights is None else "Weight"

    @property
    def formula(self) -> str:
        exposure = self.model.schema.exposure
        times = f" × {exposure.name}" if exposure else " × the exposure" * self.model.is_rate
        return (
            f"Predicted {outcome_name(self.model)} = the base rate × one relativity from each "
            f"table{times}."
        )


def fingerprint(model: Model) -> tuple[str, str]:
    """Return a hash of the model's bins, which all its versions share, and one of its rates."""
    bins = [(one.name, one.levels, one.cuts.tolist()) for one in model.features]
    rates = [model.intercept.tolist(), [(t.features, t.scores.tolist()) for t in model.terms]]
    first, second = (hashlib.sha256(ascii(part).encode()).hexdigest() for part in (bins, rates))
    return first[:10], second[:10]


def rating_table(model: Model, base_levels: Any = None) -> RatingTable:
    """Restate a model against base levels: by feature, a value or the label of a band."""
    check_log_link(model)
    return table_against(model, base_bins(model, base_levels))


def check_log_link(model: Model) -> None:
    if not has_rating_table(model):
        hint = " A model of two classes has a scorecard instead." * model.is_binary
        raise EBMError(
            "A rating table multiplies, so it needs a regression with a log link. Train with the "
            f"Poisson, gamma or Tweedie objective.{hint}"
        )
    if not model.terms:
        raise EBMError("This model has no term, so it has no relativities.")


def table_against(model: Model, bases: BaseBins) -> RatingTable:
    factors, score = [], float(model.intercept[0])
    for name, term in zip(model.term_names, model.terms, strict=True):
        cell = tuple(axis[bases[at]] for at, axis in zip(term.features, term.axes, strict=True))
        score += (base_score := float(term.scores[cell][0]))
        factors.append(_factor(model, name, term, bases, base_score))
    return RatingTable(model, bases, float(tidied(np.exp([score]))[0]), tuple(factors))


def _factor(model: Model, name: str, term: Term, bases: BaseBins, base_score: float) -> Factor:
    if term.is_pair:
        features = (model.features[at] for at in term.features)
        sides = tuple(Bands.of(model, *both) for both in zip(features, term.axes, strict=True))
    else:
        sides = (feature_bands(model, term.features[0])[0],)

    def totals(table: Floats | Ints) -> Floats:
        if not term.is_pair:
            return sides[0].totals(table)
        return np.pad(table, (0, 1))[np.ix_(*(one.positions for one in sides))].astype(np.float64)

    def amounts(rates: Floats | None) -> Floats | None:
        return None if rates is None else totals(rates[..., 0] * term.cell_exposures)

    by_cell = term.scores[..., 0]
    scores = totals(by_cell) if term.is_pair else sides[0].shared(by_cell, 0.0)
    exposures, observed = totals(term.cell_exposures), amounts(term.observed)
    return Factor(
        name,
        term,
        sides,
        tuple(int(s.line_of_bin[bases[at]]) for s, at in zip(sides, term.features, strict=True)),
        tidied(np.exp(scores - base_score)),
        exposures,
        totals(term.counts).astype(np.int64),
        means(exposures * np.nan if observed is None else observed, exposures),
        amounts(term.predicted),
    )
