"""The regressor."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from ebm_engine.arrays import Flags, Floats, InitScore, Labels, TableLike
from ebm_engine.data import finite_numbers
from ebm_engine.errors import warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.parameters import SHARED_PARAMETERS, Bands, ByColumn, FeatureType, Terms
from ebm_engine.explain import width_factors
from ebm_engine.model import USUAL_LEVEL, at_level, outdated_remarks
from ebm_engine.scoring import Outputs, score, warn_of_novelty
from ebm_engine.training import TrainingSettings


class ExplainableBoostingRegressor(RegressorMixin, BaseEBM):  # type: ignore[misc]
    __doc__ = f"""An Explainable Boosting Machine for a numeric target.

    Parameters
    ----------{SHARED_PARAMETERS}    objective : str, default="rmse"
        For the mean: "rmse", or with a log link "poisson_deviance", "gamma_deviance" or
        "tweedie_deviance:variance_power=1.5". For a typical value: "pseudo_huber", which takes a
        `delta`, or "rmse_log". For a percentile: "quantile:alpha=0.9". "auto" takes
        "poisson_deviance" if its out-of-bag RMSE is clearly lower, and else "rmse"; see `link_`.
    intervals : bool, default=False
        Also learn how far off each prediction tends to be, for `predict_interval`.

    Attributes
    ----------
    intercept_ : float
    term_names_, term_features_ : list
        Main effects in column order, then pairs.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> ebm.term_names_[:3]
    ['age', 'sex', 'bmi']
    >>> ebm.score(X[300:], y[300:]) > 0.3
    True
    """

    intervals = False  # the first release's pickles lack it

    def __init__(
        self,
        feature_names: Sequence[str] | None = None,
        feature_types: ByColumn[FeatureType] | None = None,
        *,
        max_bins: int = TrainingSettings.max_bins,
        max_interaction_bins: int = TrainingSettings.max_interaction_bins,
        interactions: float | str | Terms | None = TrainingSettings.interactions,
        exclude: str | Terms | None = None,
        validation_size: float = TrainingSettings.validation_size,
        outer_bags: int = TrainingSettings.outer_bags,
        learning_rate: float | None = None,
        max_rounds: int = TrainingSettings.max_rounds,
        early_stopping_rounds: int = TrainingSettings.early_stopping_rounds,
        early_stopping_tolerance: float = TrainingSettings.early_stopping_tolerance,
        min_samples_leaf: int = TrainingSettings.min_samples_leaf,
        max_leaves: int = TrainingSettings.max_leaves,
        monotone_constraints: ByColumn[int] | None = None,
        binning: str = TrainingSettings.binning,
        schedule: str = TrainingSettings.schedule,
        callback: Callable[..., bool | None] | None = None,
        n_jobs: int | None = TrainingSettings.n_jobs,
        random_state: int
        | np.random.Generator
        | np.random.RandomState
        | None = TrainingSettings.random_state,
        objective: str = "rmse",
        outliers: str = TrainingSettings.outliers,
        formulas: Mapping[str, str] | str | None = None,
        smoothness: ByColumn[float | None] | None = None,
        bands: ByColumn[Bands] | None = None,
        special: ByColumn[Sequence[float] | None] | None = None,
        intervals: bool = False,
    ) -> None:
        self._store(locals())

    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        return kept, finite_numbers(y, "y" if y.name is None else str(y.name))[kept], None

    def predict_interval(
        self, X: TableLike, level: float = USUAL_LEVEL, init_score: InitScore | None = None
    ) -> Floats:
        """Give the range that each row's target should fall in. It needs `intervals=True`.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. A model of a table finds its own exposure here.
        level : float, default=0.9
            The share of such rows whose target lies in their range.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        ndarray of shape (rows, 2)
            The low and the high end.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X, y = load_diabetes(return_X_y=True)
        >>> ebm = ExplainableBoostingRegressor(intervals=True).fit(X[:300], y[:300])
        >>> low, high = ebm.predict_interval(X[300:]).T
        >>> bool(0.8 < ((low <= y[300:]) & (y[300:] <= high)).mean() < 0.97)
        True
        """
        return self._with_intervals(X, level, init_score).interval

    def interval_widths(
        self, X: TableLike, level: float = USUAL_LEVEL, init_score: InitScore | None = None
    ) -> pd.DataFrame:
        """Say why each row's interval is as wide as it is.

        Parameters
        ----------
        X, level, init_score
            As in `predict_interval`.

        Returns
        -------
        DataFrame
            `baseline`, the width that is usual for such a prediction, and then the factor by which
            each feature multiplies it. The product is the width, before any cut at zero.
        """
        factors = width_factors(self._with_intervals(X, level, init_score))
        return factors.set_axis(X.index) if isinstance(X, pd.DataFrame) else factors

    def _with_intervals(self, X: Any, level: Any, init_score: Any) -> Outputs:
        model, frame = at_level(self._fitted, level), self._frame(X)
        outputs = score(model, frame, self._own_offset(X, len(frame), init_score))
        warn_of_novelty(model, frame, outputs.bins)
        for remark in outdated_remarks(model):
            warn(remark)
        return outputs

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
    ) -> float:
        """Measure the R² of `predict`.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        y : array-like of shape (rows,)
            The target.
        sample_weight : array-like of shape (rows,), optional
            The weight of each row.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        float
            The share of the target's variance that is explained.
        """
        return float(r2_score(y, self.predict(X, init_score), sample_weight=sample_weight))

    @property
    def intercept_(self) -> float:
        return float(self._fitted.intercept[0])
