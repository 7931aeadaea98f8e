"""Whole points for each band, and what they give a row."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.export.bands import Bands, means
from ebm_engine.export.points.scale import check_main_effects, chosen_scale
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    Bins,
    Model,
    PointScale,
    SquaredError,
    Term,
    band_axis,
    class_outcome,
)
from ebm_engine.text import number_text

USUAL_REASONS, _LEAST_SHARE_OF_BEST = 4, 0.02
_CLASS_WEIGHTS = (
    "The model was trained with class weights, so the points rank rows rightly but the odds that "
    "they stand for are not the true ones. Train it without class weights for true odds."
)


@dataclass(frozen=True, eq=False)
class Characteristic:
    """A Characteristic is one feature of a scorecard. Each array has an entry for each band.

    `position` is the feature's in the model. `neutral` are the points of an average row, and `good`
    and `bad` the training rows' weight in the first class and in the second.
    """

    position: int
    bands: Bands
    points: Ints
    neutral: int
    rows: Ints
    good: Floats
    bad: Floats

    @property
    def name(self) -> str:
        return self.bands.feature.name

    @property
    def rows_of_best(self) -> int:
        """Return the least rows of a band that others are set against. Fewer may be lucky."""
        return int(min(math.ceil(_LEAST_SHARE_OF_BEST * self.rows.sum()), self.rows.max()))

    @property
    def best(self) -> int:
        return int(self.points[self.rows >= self.rows_of_best].max())

    def over_neutral(self) -> Floats:
        """Return each bin's points, less the neutral points."""
        return (self.points[self.bands.line_of_bin[:-1]] - self.neutral).astype(np.float64)

    def table(self) -> pd.DataFrame:
        sizes = self.good + self.bad
        # Half a row of each class keeps the evidence of a pure band finite.
        half_row = np.nan_to_num(means(sizes, 2 * self.rows.astype(np.float64))) * (
            self.good * self.bad == 0
        )
        good, bad = (means(one + half_row, one.sum()) for one in (self.good, self.bad))
        evidence = np.log(means(good, bad))
        columns = {
            "feature": self.name,
            "band": self.bands.labels,
            "rows": self.rows,
            "observed": means(self.bad, sizes),
            "points": self.points,
            "weight_of_evidence": evidence,
            "information_value": (good - bad) * evidence,
        }
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class PointsCard:
    """A PointsCard gives each row the sum of its bands' points, and nothing besides."""

    model: Model
    scale: PointScale
    characteristics: tuple[Characteristic, ...]

    def table(self, *, all_bands: bool = False) -> pd.DataFrame:
        table = pd.concat([one.table() for one in self.characteristics], ignore_index=True)
        return table if all_bands else table[table["rows"] > 0].reset_index(drop=True)

    def by_feature(self, bins: Bins) -> Ints:
        """Return the points in shape (rows, characteristics)."""
        return np.column_stack(
            [one.points[one.bands.line_of_bin][bins[one.position]] for one in self.characteristics]
        )

    def totals(self, bins: Bins) -> Ints:
        return np.asarray(self.by_feature(bins).sum(axis=1))

    def chances(self, points: Ints) -> Floats:
        """Return the chance of the second class that the scale gives these totals."""
        doublings = (points - self.scale.base_points) / self.scale.pdo
        return np.asarray(expit(-math.log(self.scale.base_odds) - doublings * math.log(2)))

    @cached_property
    def reasons(self) -> dict[str, list[int]]:
        """Map each reason's wording to its characteristics. Those worded alike are one reason."""
        found: dict[str, list[int]] = {}
        for at, one in enumerate(self.characteristics):
            wording = self.scale.reasons.get(one.name) or self.model.title(one.name)
            found.setdefault(wording, []).append(at)
        return found

    def points_lost(self, points: Ints) -> Ints:
        """Turn the points by feature into those lost, in shape (rows, reasons)."""
        lost = np.maximum([one.best for one in self.characteristics] - points, 0)
        return np.column_stack([lost[:, own].sum(axis=1) for own in self.reasons.values()])

    def added_columns(self, bins: Bins, reasons: int = USUAL_REASONS) -> pd.DataFrame:
        """Give each row's total, and the reasons that lost it the most. A tie goes to the first."""
        if isinstance(reasons, bool) or not isinstance(reasons, int | np.integer) or reasons < 0:
            raise ParameterError(
                f"The number of adverse reasons must be 0 or more, and whole, not {reasons!r:.40}."
            )
        lost = self.points_lost(points := self.by_feature(bins))
        added: dict[str, Any] = {"points": points.sum(axis=1)}
        wording = np.array(list(self.reasons), object)
        for rank, chosen in enumerate(np.argsort(-lost, axis=1, kind="stable").T[:reasons], 1):
            amounts = lost[np.arange(len(lost)), chosen]
            said = pd.Series(wording[chosen], dtype="str")
            added[f"adverse_reason_{rank}"] = said.where(amounts > 0)
            added[f"points_lost_{rank}"] = pd.Series(amounts, dtype="Int64").where(amounts > 0)
        return pd.DataFrame(added)

    def as_model(self) -> Model:
        """Restate the card as a model that predicts the total, for the exports.

        An unseen level adds zero to any model, so the neutral points are in the intercept.
        """
        terms = tuple(
            replace(term, scores=one.over_neutral()[:, None])
            for term, one in zip(self.model.terms, self.characteristics, strict=True)
        )
        intercept = np.array([sum(one.neutral for one in self.characteristics)], np.float64)
        return replace(
            self.model, terms=terms, intercept=intercept, loss=SquaredError(), classes=None
        )

    @property
    def bad_outcome(self) -> str:
        return class_outcome(self.model, 1)

    @property
    def scale_sentence(self) -> str:
        points, odds, pdo = map(
            number_text, (self.scale.base_points, self.scale.base_odds, self.scale.pdo)
        )
        return (
            f"At {points} points the odds against {self.bad_outcome} are {odds} to 1, and every "
            f"{pdo} points more double them."
        )

    @property
    def doubts(self) -> list[str]:
        """Say why the odds are not what the scale states, if they are not."""
        is_reweighted = self.model.settings.get("class_weight") is not None
        lacks_part = self.model.schema.needs_init_score
        return [_CLASS_WEIGHTS] * is_reweighted + [WITHOUT_INIT_SCORE] * lacks_part


def points_card(
    model: Model, base_points: Any = None, base_odds: Any = None, pdo: Any = None
) -> PointsCard:
    """Restate a model in points. What is None comes from the model's own scale."""
    scale = chosen_scale(model, base_points, base_odds, pdo)
    check_main_effects(model)
    per_log_odds = scale.pdo / math.log(2)
    base = scale.base_points - per_log_odds * (math.log(scale.base_odds) + model.intercept[0])
    # Equal shares would all be rounded the same way, so all but the first are whole.
    each, spare = divmod(round(base), len(model.terms))
    shares = each + (np.arange(len(model.terms)) < spare).astype(np.float64)
    shares[0] += base - round(base)
    characteristics = (
        _characteristic(model, term, share, per_log_odds)
        for term, share in zip(model.terms, shares.tolist(), strict=True)
    )
    return PointsCard(model, scale, tuple(characteristics))


def _characteristic(model: Model, term: Term, share: float, per_log_odds: float) -> Characteristic:
    feature, points = model.features[term.features[0]], np.rint(share - per_log_odds * term.scores)
    bands = Bands.of(model, feature, band_axis(feature, replace(term, scores=points)))
    assert term.observed is not None
    sizes, rates = term.cell_exposures, term.observed[:, 0].clip(0, 1)
    return Characteristic(
        term.features[0],
        bands,
        bands.shared(points[:, 0], round(share)).astype(np.int64),
        round(share),
        bands.totals(term.counts).astype(np.int64),
        bands.totals(sizes * (1 - rates)),
        bands.totals(sizes * rates),
    )
