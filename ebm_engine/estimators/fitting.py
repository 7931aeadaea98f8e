"""Between estimators and `Rows`, in both directions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.data import (
    Rows,
    checked_bins,
    checked_offset,
    checked_weights,
    class_labels,
    finite_numbers,
    group_codes,
    one_per_row,
)
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.classifier import ExplainableBoostingClassifier
from ebm_engine.estimators.regressor import ExplainableBoostingRegressor
from ebm_engine.model import Model, class_names
from ebm_engine.text import level_name, listing
from ebm_engine.training import Fit, Observer


def fit_rows(rows: Rows, parameters: Mapping[str, Any], observer: Observer | None = None) -> Fit:
    """The model's classes keep the order that they have in `rows`."""
    if rows.classes is None:
        estimator: Any = ExplainableBoostingRegressor(**parameters)
        labels = rows.values
    else:
        sizes = np.bincount(rows.codes, minlength=len(rows.classes))
        if absent := rows.classes[sizes == 0].tolist():
            raise DataError(
                f"No training row has {rows.name or 'y'} = {listing(absent)}. Choose another test "
                "split, group that level with others, or leave its rows out."
            )
        estimator = ExplainableBoostingClassifier(**parameters)
        estimator._class_order, labels = rows.classes.tolist(), rows.classes[rows.codes]
    target = pd.Series(labels, name=rows.name)
    fit: Fit = estimator._train(
        rows.features, target, rows.weights, rows.offset, rows.groups, observer
    )
    return fit


def fitted_model(estimator: Any) -> Model:
    if not isinstance(estimator, BaseEBM):
        raise ParameterError(
            "The first argument must be a fitted ExplainableBoostingClassifier or "
            f"ExplainableBoostingRegressor, not a {type(estimator).__name__}."
        )
    return estimator._fitted


def rows_for(
    estimator: Any, X: Any, y: Any, weights: Any = None, init_score: Any = None, groups: Any = None
) -> Rows:
    """A user's arrays, lined up with a fitted estimator."""
    model = fitted_model(estimator)
    features = estimator._frame(X).reset_index(drop=True)
    checked_bins(model, features)  # for its warnings
    target = one_per_row(y, "y", len(features))
    if model.classes is None:
        values = finite_numbers(target, "y")
    else:
        codes, labels = pd.factorize(class_labels(target))
        known, names = class_names(model), [level_name(label) for label in labels]
        if unknown := [name for name in names if name not in known]:
            raise DataError(f"y has {listing(unknown)}, but the classes are {listing(known, 20)}.")
        values = np.array([known.index(name) for name in names], np.float64)[codes]
    return Rows(
        features,
        model.target_name,
        values,
        model.classes,
        checked_weights(weights, len(target)),
        checked_offset(init_score, X, (len(target), len(model.intercept)), model.loss),
        None if groups is None else group_codes(one_per_row(groups, "groups", len(target))),
    )
