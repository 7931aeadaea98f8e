"""The classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from ebm_engine.arrays import Flags, Floats, Labels
from ebm_engine.data import class_labels, find_classes, warn_of_rare_classes, with_class_weights
from ebm_engine.estimators.base import SHARED_PARAMETERS, BaseEBM
from ebm_engine.model import checked_cutoff, class_columns, find_loss
from ebm_engine.training import Outcome, TrainingSettings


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

    _class_order: list[Any] | None = None  # set by a recipe, to make its positive class the last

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

    def _outcome(
        self, y: pd.Series, weights: Floats | None
    ) -> tuple[Outcome, Flags, Labels | None]:
        labels = class_labels(y)
        weights = with_class_weights(self.class_weight, labels, weights)
        kept = np.full(len(y), True) if weights is None else weights > 0
        classes, codes = find_classes(labels[kept])
        if self._class_order is not None:
            order = np.argsort([self._class_order.index(label) for label in classes.tolist()])
            classes, codes = classes[order], np.argsort(order)[codes]
        loss = find_loss(self.objective, len(classes))
        warn_of_rare_classes(classes, codes)
        target = class_columns(codes, len(classes))
        return Outcome(loss, target, None if weights is None else weights[kept]), kept, classes

    def decision_function(self, X: Any, init_score: Any = None) -> Floats:
        """Log-odds of shape (rows,) for two classes, else scores of shape (rows, classes)."""
        return self._without_lone_class(self._scores(X, init_score))

    def predict_proba(self, X: Any, init_score: Any = None) -> Floats:
        """Probabilities, with a column for each of `classes_`."""
        return self._fitted.probabilities(self._scores(X, init_score))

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
        return np.array(self._fitted.classes)

    @property
    def intercept_(self) -> Floats:
        return self._fitted.intercept.copy()
