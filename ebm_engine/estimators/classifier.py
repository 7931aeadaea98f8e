"""The classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from ebm_engine.arrays import Flags, Floats, InitScore, Labels, TableLike
from ebm_engine.data import class_labels, find_classes, one_per_row, target_values
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.parameters import SHARED_PARAMETERS, Bands, ByColumn, FeatureType, Terms
from ebm_engine.model import checked_cutoff
from ebm_engine.training import TrainingSettings, ignored_classes


class ExplainableBoostingClassifier(ClassifierMixin, BaseEBM):  # type: ignore[misc]
    __doc__ = f"""An Explainable Boosting Machine for two or more classes.

    Parameters
    ----------{SHARED_PARAMETERS}    objective : "log_loss"
    class_weight : "balanced" or dict by class, optional
        Multiplies the sample weights. Probabilities then describe the reweighted rows.

    Attributes
    ----------
    classes_ : ndarray
        With two classes, a score is the log-odds of the second.
    intercept_ : ndarray of shape (1,) for two classes, else (classes,)
    term_names_, term_features_ : list
        Main effects in column order, then pairs.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ebm_engine import ExplainableBoostingClassifier
    >>> X, y = load_breast_cancer(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingClassifier(interactions=0).fit(X[:400], y[:400])
    >>> ebm.predict_proba(X[400:]).shape
    (169, 2)
    >>> ebm.score(X[400:], y[400:]) > 0.9
    True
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
        objective: str = "log_loss",
        class_weight: str | dict[Any, float] | None = None,
        outliers: str = TrainingSettings.outliers,
        formulas: Mapping[str, str] | str | None = None,
        smoothness: ByColumn[float | None] | None = None,
        bands: ByColumn[Bands] | None = None,
        special: ByColumn[Sequence[float] | None] | None = None,
    ) -> None:
        self._store(locals())

    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        labels = class_labels(y)
        if ignored := ignored_classes(self.class_weight, labels):
            kept = kept & ~np.isin(labels, ignored)
        classes, codes = find_classes(labels[kept])
        return kept, codes.astype(np.float64), classes

    def decision_function(self, X: TableLike, init_score: InitScore | None = None) -> Floats:
        """Give each row's score, before it is made a probability.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        ndarray of shape (rows,) or (rows, classes)
            The log-odds of the second of two classes, or else a score for each class.
        """
        return self._without_lone_class(self._shown(self._outputs(X, init_score).scores))

    def predict_proba(self, X: TableLike, init_score: InitScore | None = None) -> Floats:
        """Predict each row's probabilities.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        ndarray of shape (rows, classes)
            A column for each of `classes_`.
        """
        probabilities, order = self._outputs(X, init_score).probabilities, self._shown_order()
        return probabilities if order is None else probabilities[:, order]

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
    ) -> float:
        """Measure the accuracy of `predict`.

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
            The share of rows whose predicted class is right.
        """
        predicted, model = self.predict(X, init_score), self._model
        if model.schema.training_file is not None:  # y may hold the levels behind the classes
            cells = one_per_row(y, "y", len(predicted))
            y = np.nan_to_num(target_values(model.schema.target, model.classes, cells), nan=-1)
            predicted = pd.Index(np.asarray(model.classes)).get_indexer(pd.Index(predicted))
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def set_cutoff(self, cutoff: float) -> Self:
        """Predict the positive one of two classes when its probability is above a cut-off.

        Parameters
        ----------
        cutoff : float
            A probability. `fit` resets it to 0.5.

        Returns
        -------
        self
            This estimator.
        """
        self._model = replace(self._fitted, cutoff=checked_cutoff(self._fitted, cutoff))
        return self

    @property
    def cutoff_(self) -> float:
        if self._fitted.is_multiclass:
            raise AttributeError("Only a model of two classes has a cut-off.")
        return self._fitted.cutoff

    @property
    def classes_(self) -> Labels:
        classes = np.array(self._fitted.classes)
        return np.sort(classes) if self._sorts_classes else classes

    @property
    def intercept_(self) -> Floats:
        return self._shown(self._fitted.intercept).copy()
