"""Quick fits on the same rows and bags, whose out-of-bag losses can be compared row by row."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.model import Loss
from ebm_engine.training.bags import validation_share, with_group_codes
from ebm_engine.training.class_weights import training_weights
from ebm_engine.training.compiling import make_ready
from ebm_engine.training.extremes import extreme_targets
from ebm_engine.training.fit import Fit, fit_model
from ebm_engine.training.outliers import with_limited_weights
from ebm_engine.training.progress import CHOOSING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings

_MOST_ROWS, _MOST_FOR_MANY_CLASSES, _ROWS_OF_EVERY_CLASS = 10_000, 4000, 5
_TOLERANCE = 1e-3


class Trial:
    """A Trial fits a sample of the rows with the user's terms and limits.

    It takes the usual pace and stops a little sooner, as nobody can watch it or keep it halfway.
    """

    def __init__(
        self, rows: Rows, loss: Loss, settings: TrainingSettings, observer: Observer | None
    ) -> None:
        if settings.outliers == "auto":
            rows = with_limited_weights(rows, loss, warns=False)
        some = replace(rows, weights=training_weights(rows, settings)).take(_sample(rows))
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

    def _drop_isolated_targets(self, loss: Loss) -> None:
        """One mistyped target would outweigh any difference between two fits."""
        plain = self.fit(loss, with_pairs=False)
        if len(wild := extreme_targets(self.rows, plain.model, plain.out_of_bag).isolated):
            others = self.rows.take(np.delete(np.arange(len(self.rows)), wild))
            self.rows, self._fits = with_group_codes(others), {}

    def fit(
        self, loss: Loss, added: Mapping[str, Floats] | None = None, *, with_pairs: bool = True
    ) -> Fit:
        """Fit with the `added` features too. Each such fit is made once."""
        features, added = self.rows.features, added or {}
        if (key := (loss.objective, with_pairs, *added)) not in self._fits:
            make_ready(loss, self._observer)
            self._tell()
            more = pd.concat([features, pd.DataFrame(added, features.index)], axis=1)
            settings = self.settings.padded(features.shape[1], len(added))
            settings = settings if with_pairs else replace(settings, interactions=0)
            rows = replace(self.rows, features=more)
            self._fits[key] = fit_model(rows, loss, settings, lambda *_: self.stopped, {})
        return self._fits[key]

    def _tell(self) -> None:
        if self._observer is not None and self._observer(Progress(CHOOSING, 0), dict):
            self.stopped = True

    def certainty(self, before: Floats, after: Floats, fit: Fit) -> float:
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


def _sample(rows: Rows) -> Ints:
    is_many = rows.classes is not None and len(rows.classes) > 2
    order = np.random.default_rng(0).permutation(len(rows))
    chosen = order[: _MOST_FOR_MANY_CLASSES if is_many else _MOST_ROWS]
    # Training needs every class, and a log link needs some target above zero.
    kinds = rows.values > 0 if rows.classes is None else rows.codes
    few = pd.Series(order).groupby(kinds[order]).head(_ROWS_OF_EVERY_CLASS)
    return np.union1d(chosen, few)
