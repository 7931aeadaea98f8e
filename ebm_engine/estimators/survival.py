"""The estimator of a time to an event."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from ebm_engine.arrays import Flags, Floats, InitScore, Label, Labels, TableLike
from ebm_engine.data import checked_weights, finite_numbers
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.follow_up import refuse_unknown_times, signed_target
from ebm_engine.estimators.parameters import SHARED_PARAMETERS, Bands, ByColumn, FeatureType, Terms
from ebm_engine.evaluation import concordance
from ebm_engine.model import (
    StepFunction,
    Target,
    baseline_hazard,
    hazard_ratios,
    is_for_survival,
    outdated_remarks,
    survival_curves,
)
from ebm_engine.text import number_text
from ebm_engine.training import TrainingSettings


class ExplainableBoostingSurvival(BaseEBM):
    __doc__ = f"""An Explainable Boosting Machine for a time to an event, by Cox's likelihood.

    `y` is scikit-survival's structured array of (event, time), or a frame of those two columns.
    Ties follow Breslow.

    Parameters
    ----------{SHARED_PARAMETERS}    objective : str, default="cox"
        The only one.
    horizon : float or timedelta, optional
        The time by which explanations and scored files give the risk. By default it is a round
        time by which about half of the events have come.
    event_value : optional
        The value that stands for the event, if it is not 1 or True.

    Attributes
    ----------
    unique_times_ : ndarray
        The times at which training rows had the event.
    horizon_ : float

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from ebm_engine import ExplainableBoostingSurvival
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({{"age": rng.uniform(40, 90, 1000)}})
    >>> years = rng.exponential(np.exp((90 - X["age"]) / 15))
    >>> y = pd.DataFrame({{"died": years < 8, "years": np.minimum(years, 8)}})
    >>> ebm = ExplainableBoostingSurvival().fit(X, y)
    >>> ebm.predict_survival(X, [1, 5]).shape, ebm.score(X, y) > 0.7
    ((1000, 2), True)
    """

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
        objective: str = "cox",
        outliers: str = TrainingSettings.outliers,
        formulas: Mapping[str, str] | str | None = None,
        smoothness: ByColumn[float | None] | None = None,
        bands: ByColumn[Bands] | None = None,
        special: ByColumn[Sequence[float] | None] | None = None,
        horizon: float | timedelta | None = None,
        event_value: Label | None = None,
    ) -> None:
        self._store(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _target_cells(self, y: Any, rows: int) -> tuple[pd.Series, Target | None]:
        return signed_target(y, rows, event_value=self.event_value)

    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        if not is_for_survival(self.objective):
            raise ParameterError(f"objective must be 'cox', not {self.objective!r}.")
        refuse_unknown_times(y)
        return kept, y.to_numpy()[kept], None

    def predict(self, X: TableLike, init_score: InitScore | None = None) -> Floats:
        """Give each row's log hazard ratio, against the average training row. Higher is sooner.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`.

        Returns
        -------
        ndarray of shape (rows,)
            The scores.
        """
        return self._outputs(X, init_score).scores[:, 0]

    def predict_survival(
        self, X: TableLike, times: ArrayLike, init_score: InitScore | None = None
    ) -> Floats:
        """Give each row's chance of not having had the event by each time.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows.
        times : float or array-like
            In the unit of the training times. Beyond the longest of those, the curve stays level.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`.

        Returns
        -------
        ndarray of shape (rows, times)
            The chances.
        """
        wanted = finite_numbers(pd.Series(np.ravel(times)), "times")
        if (wanted < 0).any():
            raise ParameterError(f"times must be 0 or more, not {wanted.min():g}.")
        if (wanted > (longest := baseline_hazard(self._fitted).longest)).any():
            warn(
                f"No training row was followed beyond {number_text(longest)}, so later chances "
                "are too high: they are those of that time."
            )
        for remark in outdated_remarks(self._model):
            warn(remark)
        return survival_curves(self._model, self._outputs(X, init_score).scores, wanted)

    def predict_survival_function(
        self, X: TableLike, return_array: bool = False, init_score: InitScore | None = None
    ) -> Labels:
        """Give each row's survival curve, as scikit-survival does.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows.
        return_array : bool, default=False
            Give the values at `unique_times_`, in place of functions.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`.

        Returns
        -------
        ndarray
            For each row a step function of time, which has its steps as `x` and `y`.
        """
        return self._curves(
            self.predict_survival(X, self.unique_times_, init_score), 1.0, return_array
        )

    def predict_cumulative_hazard_function(
        self, X: TableLike, return_array: bool = False, init_score: InitScore | None = None
    ) -> Labels:
        """Give each row's cumulative hazard, as scikit-survival does.

        Parameters
        ----------
        X, return_array, init_score
            As in `predict_survival_function`.

        Returns
        -------
        ndarray
            For each row a step function of time.
        """
        hazards = np.outer(
            hazard_ratios(self.predict(X, init_score)), baseline_hazard(self._fitted).cumulative
        )
        return self._curves(hazards, 0.0, return_array)

    def _curves(self, values: Floats, start: float, return_array: bool) -> Labels:
        if return_array:
            return values
        return np.array([StepFunction(self.unique_times_, row, start) for row in values], object)

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
    ) -> float:
        """Measure Harrell's concordance.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows.
        y : structured array or DataFrame
            Their events and times.
        sample_weight : array-like of shape (rows,), optional
            A pair of rows counts by the product of their weights.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`.

        Returns
        -------
        float
            Of the pairs where one row is known to have had the event first, the share in which it
            has the higher score. Equal scores count half.
        """
        scores = self.predict(X, init_score)
        signed, _ = signed_target(y, len(scores), self._model.schema.target)
        refuse_unknown_times(signed)
        weights = checked_weights(sample_weight, len(scores))
        weights = np.ones(len(scores)) if weights is None else weights
        return float(concordance(signed.to_numpy(), scores, weights[None])[0])

    @property
    def unique_times_(self) -> Floats:
        return baseline_hazard(self._fitted).times.copy()

    @property
    def horizon_(self) -> float:
        return baseline_hazard(self._fitted).horizon

    @property
    def intercept_(self) -> float:
        return float(self._fitted.intercept[0])
