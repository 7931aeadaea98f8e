"""The classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from ebm_engine.arrays import Flags, Floats, Labels
from ebm_engine.data import class_labels, find_classes
from ebm_engine.estimators.base import SHARED_PARAMETERS, BaseEBM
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
        objective: str = "log_loss",
        class_weight: Any = None,
    ) -> None:
        self._store(locals())

    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        labels = class_labels(y)
        if ignored := ignored_classes(self.class_weight, labels):
            kept = kept & ~np.isin(labels, ignored)
        classes, codes = find_classes(labels[kept])
        return kept, codes.astype(np.float64), classes

    def decision_function(self, X: Any, init_score: Any = None) -> Floats:
        """Log-odds of shape (rows,) for two classes, else scores of shape (rows, classes)."""
        return self._without_lone_class(self._shown(self._outputs(X, init_score).scores))

    def predict_proba(self, X: Any, init_score: Any = None) -> Floats:
        """Probabilities, with a column for each of `classes_`."""
        probabilities, order = self._outputs(X, init_score).probabilities, self._shown_order()
        return probabilities if order is None else probabilities[:, order]

    def score(self, X: Any, y: Any, sample_weight: Any = None, init_score: Any = None) -> float:
        """Give the accuracy of `predict`."""
        predicted = self.predict(X, init_score)
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def set_cutoff(self, cutoff: float) -> Self:
        """Predict the second of two classes when its probability is above this. `fit` resets it."""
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
