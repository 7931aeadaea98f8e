"""The regressor."""

from typing import Any

import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from ebm_engine.arrays import Flags, Floats, Labels
from ebm_engine.data import finite_numbers
from ebm_engine.estimators.base import SHARED_PARAMETERS, BaseEBM
from ebm_engine.training import TrainingSettings


class ExplainableBoostingRegressor(RegressorMixin, BaseEBM):  # type: ignore[misc]
    __doc__ = f"""An Explainable Boosting Machine for a numeric target.

    Parameters
    ----------{SHARED_PARAMETERS}    objective : str, default="rmse"
        "rmse", or with a log link "poisson_deviance", "gamma_deviance" or
        "tweedie_deviance:variance_power=1.5".

    Attributes
    ----------
    intercept_ : float
    term_names_, term_features_ : list
        Main effects in column order, then pairs.
    """

    def __init__(
        self,
        feature_names: Any = None,
        feature_types: Any = None,
        *,
        max_bins: int = TrainingSettings.max_bins,
        max_interaction_bins: int = TrainingSettings.max_interaction_bins,
        interactions: Any = TrainingSettings.interactions,
        exclude: Any = None,
        validation_size: float = TrainingSettings.validation_size,
        outer_bags: int = TrainingSettings.outer_bags,
        learning_rate: float | None = None,
        max_rounds: int = TrainingSettings.max_rounds,
        early_stopping_rounds: int = TrainingSettings.early_stopping_rounds,
        early_stopping_tolerance: float = TrainingSettings.early_stopping_tolerance,
        min_samples_leaf: int = TrainingSettings.min_samples_leaf,
        max_leaves: int = TrainingSettings.max_leaves,
        monotone_constraints: Any = None,
        binning: str = TrainingSettings.binning,
        schedule: str = TrainingSettings.schedule,
        callback: Any = None,
        n_jobs: int | None = TrainingSettings.n_jobs,
        random_state: Any = TrainingSettings.random_state,
        objective: str = "rmse",
    ) -> None:
        self._store(locals())

    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        return kept, finite_numbers(y, "y" if y.name is None else str(y.name))[kept], None

    def score(self, X: Any, y: Any, sample_weight: Any = None, init_score: Any = None) -> float:
        """Give the R² of `predict`."""
        return float(r2_score(y, self.predict(X, init_score), sample_weight=sample_weight))

    @property
    def intercept_(self) -> float:
        return float(self._fitted.intercept[0])
