"""Between models and fitted estimators."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from ebm_engine.data import assumed_event
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.classifier import ExplainableBoostingClassifier
from ebm_engine.estimators.regressor import ExplainableBoostingRegressor
from ebm_engine.estimators.survival import ExplainableBoostingSurvival
from ebm_engine.model import Model, read_model
from ebm_engine.text import listing
from ebm_engine.training import DeclaredTypes

Estimator = (
    ExplainableBoostingClassifier | ExplainableBoostingRegressor | ExplainableBoostingSurvival
)


def load_model(path: str | PathLike[str], sort_classes: bool = False) -> Estimator:
    """Load the fitted estimator in a file from `save`, `ebm train` or the dashboard.

    Parameters
    ----------
    path : str or path-like
        The model file.
    sort_classes : bool, default=False
        A model with a chosen positive class, or with ordered classes, keeps them in that order,
        and warns if scikit-learn would sort them otherwise. With True, `classes_`,
        `predict_proba`, `decision_function`, `eval_terms` and `intercept_` follow the sorted
        order. The cut-off, explanations, edits and files keep the model's positive class.

    Returns
    -------
    ExplainableBoostingClassifier, ExplainableBoostingRegressor or ExplainableBoostingSurvival
        The estimator, with the parameters that it was fitted with.

    Raises
    ------
    ModelFileError
        If the file is damaged, or is from a newer release.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, load_model
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> ebm.save("model.json")
    >>> bool((load_model("model.json").predict(X) == ebm.predict(X)).all())
    True
    """
    return estimator_of(read_model(path), sort_classes, "load_model(path, sort_classes=True)")


def estimator_of(model: Model, sort_classes: bool, how_to_sort: str) -> Estimator:
    classes, parameters = model.classes, dict(model.settings)
    of_numbers = ExplainableBoostingSurvival if model.is_survival else ExplainableBoostingRegressor
    estimator = of_numbers() if classes is None else ExplainableBoostingClassifier()
    if model.schema.training_file and isinstance(parameters.get("feature_types"), Mapping):
        parameters["feature_types"] = DeclaredTypes(parameters["feature_types"])
    known = estimator.get_params()
    estimator.set_params(**{name: value for name, value in parameters.items() if name in known})
    if (
        model.is_survival
        and assumed_event([level := model.schema.target.event_level or ""]) is None
    ):
        estimator.set_params(event_value=level)
    estimator._model = model
    if classes is not None and (classes != np.sort(classes)).any():
        estimator._sorts_classes = bool(sort_classes)
        if not sort_classes:
            warn(
                f"The classes are in the order {listing(classes.tolist())}, which is not sorted, "
                "so scikit-learn's scorers and calibration would misread the probabilities. "
                f"For those, use {how_to_sort}."
            )
    return estimator


def fitted_model(estimator: Any) -> Model:
    if not isinstance(estimator, BaseEBM):
        raise ParameterError(
            "The first argument must be a fitted ExplainableBoostingClassifier or "
            f"ExplainableBoostingRegressor, not a {type(estimator).__name__}."
        )
    return estimator._fitted
