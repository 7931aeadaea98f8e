"""Quick fits on the same rows and bags, whose out-of-bag losses can be compared row by row."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows, checked_formulas
from ebm_engine.errors import ParameterError
from ebm_engine.model import Loss
from ebm_engine.training.bags import validation_share, with_group_codes
from ebm_engine.training.class_weights import training_weights
from ebm_engine.training.compiling import make_ready
from ebm_engine.training.extremes import extreme_targets
from ebm_engine.training.fit import Fit, fit_model
from ebm_engine.training.outliers import with_limited_weights
from ebm_engine.training.plan import Plan, plan_terms
from ebm_engine.training.progress import CHOOSING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings

_MOST_ROWS, _MOST_FOR_MANY_CLASSES, _ROWS_OF_EVERY_CLASS = 10_000, 4000, 5
_TOLERANCE = 1e-3
_CERTAIN = 2.0  # standard errors

Added = Mapping[str, Any]  # features by name, with a value for each of a trial's rows


class Comparison(NamedTuple):
    before: float
    after: float
    is_clear: bool


class Trial:
    """A Trial fits a sample of the rows with the user's terms and limits.

    It takes the usual pace and stops a little sooner, as nobody can watch it or keep it halfway.
    """

    def __init__(
        self,
        rows: Rows,
        loss: Loss,
        settings: TrainingSettings,
        observer: Observer | None,
        scale: int = 1,
    ) -> None:
        self.all_rows, self._given, self._sample = rows, settings, _sample(rows, scale)
        if settings.outliers == "auto":
            rows = with_limited_weights(rows, loss, warns=False)
        some = replace(rows, weights=training_weights(rows, settings)).take(self._sample)
        self.rows, self._observer, self.stopped = with_group_codes(some), observer, False
        usual = TrainingSettings()
        self.settings = replace(
            settings,
            schedule=usual.schedule,
            learning_rate=usual.learning_rate,
            early_stopping_rounds=usual.early_stopping_rounds,
            outer_bags=usual.outer_bags,
            validation_size=validation_share(settings.validation_size, len(rows)),
            early_stopping_tolerance=max(settings.early_stopping_tolerance, _TOLERANCE),
            random_state=int(settings.generator().integers(2**32)),
        )
        self._fits: dict[tuple[object, ...], Fit] = {}
        if settings.outliers == "auto" and settings.validation_size and rows.classes is None:
            self._drop_isolated_targets(loss)

    def enlarged(self, loss: Loss, scale: int) -> "Trial":
        """Give a trial of `scale` times as many rows, or this one if it has them all."""
        if len(self._sample) == len(self.all_rows):
            return self
        return Trial(self.all_rows, loss, self._given, self._observer, scale)

    def _drop_isolated_targets(self, loss: Loss) -> None:
        """One mistyped target would outweigh any difference between two fits."""
        plain = self.fit(loss, with_pairs=False)
        if len(wild := extreme_targets(self.rows, plain.model, plain.out_of_bag).isolated):
            others = self.rows.take(np.delete(np.arange(len(self.rows)), wild))
            self.rows, self._fits = with_group_codes(others), {}

    def fit(self, loss: Loss, added: Added | None = None, *, with_pairs: bool = True) -> Fit:
        """Fit with the `added` features too. Each such fit is made once."""
        features, added = self.rows.features, added or {}
        if (key := (loss.objective, with_pairs, *added)) not in self._fits:
            make_ready(loss, self._observer)
            self._tell()
            more = pd.concat([features, pd.DataFrame(added, features.index)], axis=1)
            settings = self.settings.padded(features.shape[1], len(added))
            settings = settings if with_pairs else replace(settings, interactions=0)
            rows = replace(self.rows, features=more)
            stopper = (lambda *_: True) if self.stopped else None  # an observer costs time
            self._fits[key] = fit_model(rows, loss, settings, stopper, {})
        return self._fits[key]

    def _tell(self) -> None:
        if self._observer is not None and self._observer(Progress(CHOOSING, 0), dict):
            self.stopped = True

    @cached_property
    def plan(self) -> Plan:
        return plan_terms(list(self.rows.features.columns), self.settings, classifying=False)

    def is_free(self, name: str) -> bool:
        """Say whether a formula may have this name."""
        schema = self.rows.schema
        taken = [*self.rows.features.columns, *schema.column_by_name, schema.target.name or ""]
        try:
            return bool(checked_formulas({name: ""}, taken))
        except ParameterError:
            return False

    def residuals(self, fit: Fit) -> tuple[Floats, Floats]:
        """Give the out-of-bag residuals, in any unit, and curvatures, in shape (classes, rows)."""
        loss, weights = fit.model.loss, self.weights(fit)
        found = loss.weighted_derivatives(self.rows.target, fit.out_of_bag, weights)
        residual, curvature = (np.ascontiguousarray(part.T) for part in found)
        return residual / (np.abs(residual).max() or 1), curvature  # squares cannot overflow

    def gain(
        self, loss: Loss, added: Added, more: Added, least: float, *, with_pairs: bool = True
    ) -> float | None:
        """Give the share by which `more` features lower the loss, if that is a clear gain."""
        before, after = (
            self.fit(loss, one, with_pairs=with_pairs) for one in (added, {**added, **more})
        )
        if self.stopped:
            return None
        old, new = (self.rows.losses(fit.model, fit.out_of_bag) for fit in (before, after))
        found = self.compare(old, new, before, loss.reported, least)
        return 1 - found.after / found.before if found.is_clear else None

    def compare(
        self, old: Floats, new: Floats, fit: Fit, reported: Callable[[float], float], least: float
    ) -> Comparison:
        """Compare two fits' losses in each row. `reported` makes a figure of their mean.

        A clear gain lowers that figure by the share `least`, and by more than chance would.
        """
        before, after = (reported(float(self.weights(fit) @ own)) for own in (old, new))
        is_clear = after < (1 - least) * before and self._certainty(old, new, fit) > _CERTAIN
        return Comparison(before, after, is_clear)

    def _certainty(self, before: Floats, after: Floats, fit: Fit) -> float:
        """Measure the fall in the left-out rows' losses, in standard errors."""
        weights = self.weights(fit)
        falls = weights * (before - after)
        scatter = falls - weights * falls.sum()
        if self.rows.groups is not None:
            scatter = np.bincount(self.rows.groups, scatter)
        return float(falls.sum() / (np.linalg.norm(scatter) or np.inf))

    def weights(self, fit: Fit) -> Floats:
        """Give the rows' weights, which add up to 1 over those that some bag left out."""
        weights = self.rows.weights_or_ones * fit.left_out.any(axis=0)
        return np.asarray(weights / (weights.sum() or 1))


def _sample(rows: Rows, scale: int) -> Ints:
    is_many = rows.classes is not None and len(rows.classes) > 2
    order = np.random.default_rng(0).permutation(len(rows))
    chosen = order[: scale * (_MOST_FOR_MANY_CLASSES if is_many else _MOST_ROWS)]
    # Training needs every class, and a log link needs some target above zero.
    kinds = rows.values > 0 if rows.classes is None else rows.codes
    few = pd.Series(order).groupby(kinds[order]).head(_ROWS_OF_EVERY_CLASS)
    return np.union1d(chosen, few)
