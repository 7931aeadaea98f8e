"""Other learners, each given the table in the form that suits it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, ensemble, impute, linear_model, pipeline, preprocessing

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows, draw_folds
from ebm_engine.model import Loss, Model, baseline_hazard, times_and_events
from ebm_engine.studies.linear_cox import linear_cox

_MOST_TREES, _PATIENCE, _RATE = 2000, 30, 0.07
_PENALTIES = (0.1, 1, 10, 100)
_FOREST_ROWS = 50_000  # drawn for each tree; more would take minutes
_LARGEST_NUMBER = 1e30  # trees hold float32


@dataclass(frozen=True)
class _Task:
    """A _Task is what a rival learner is fitted on.

    With an exposure, `y` is a rate. `watched` rows choose a penalty, or when to stop.
    """

    X: pd.DataFrame
    y: Any
    weights: Floats
    watched: Flags
    loss: Loss
    threads: int
    rows: Rows

    @property
    def kind(self) -> str:
        return "Classifier" if self.loss.classifies else "Regressor"

    def part(self, chosen: Flags) -> tuple[pd.DataFrame, Any, Floats]:
        return self.X[chosen], self.y[chosen], self.weights[chosen]


def _table(model: Model, rows: Rows, features: list[int]) -> pd.DataFrame:
    """Encode numbers, dates and ordered levels as floats, and other levels as categories."""
    columns: list[Any] = []
    for position in features:
        feature, column = model.features[position], rows.features.iloc[:, position]
        if not feature.has_levels:
            columns.append(np.clip(feature.numbers(column), -_LARGEST_NUMBER, _LARGEST_NUMBER))
            continue
        codes = np.maximum(feature.bins(column), 0)
        if feature.kind == "nominal":
            columns.append(pd.Categorical.from_codes(codes, pd.RangeIndex(feature.n_bins)))
        else:
            columns.append(np.where(codes > 0, codes, np.nan))
    return pd.DataFrame({f"x{position}": column for position, column in enumerate(columns)})


def _encoder(numbers: Any) -> Any:
    levels = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", min_frequency=5, max_categories=100
    )
    return compose.make_column_transformer(
        (levels, compose.make_column_selector(dtype_include="category")),
        remainder=numbers,
        sparse_threshold=0,
    )


def _linear(task: _Task) -> Any:
    """Fit a penalised linear model.

    Gaps get the median and a flag, and the penalty is chosen on the watched rows.
    """
    filler = impute.SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoder = _encoder(pipeline.make_pipeline(filler, preprocessing.StandardScaler())).fit(task.X)
    X = encoder.transform(task.X)
    if task.rows.schema.target.event:
        cox = linear_cox(X, task.rows, task.loss, task.watched, _PENALTIES)
        return pipeline.make_pipeline(encoder, cox)

    def fitted(penalty: float, chosen: Any) -> Any:
        if task.loss.classifies:
            learner = linear_model.LogisticRegression(C=1 / penalty, max_iter=300)
        elif not (task.loss.link.is_additive or task.loss.fits_logs):
            learner = linear_model.TweedieRegressor(
                power=task.loss.variance_power, link="log", alpha=penalty / len(X), max_iter=300
            )
        else:
            learner = linear_model.Ridge(penalty)
        return learner.fit(X[chosen], task.y[chosen], sample_weight=task.weights[chosen])

    def badness(penalty: float) -> float:
        learner, (_, y, weights) = fitted(penalty, ~task.watched), task.part(task.watched)
        if not task.loss.classifies:
            return -float(learner.score(X[task.watched], y, weights))
        given = learner.predict_proba(X[task.watched])[np.arange(len(y)), y]
        return -float(np.average(np.log(given + 1e-12), weights=weights))

    return pipeline.make_pipeline(encoder, fitted(min(_PENALTIES, key=badness), slice(None)))


def _forest(task: _Task) -> Any:
    settings: dict[str, Any] = {"max_features": "sqrt" if task.loss.classifies else 0.33}
    if (
        task.loss.variance_power and not task.loss.fits_logs
    ):  # a leaf of a few rare events would predict a rate of zero
        settings["min_samples_leaf"] = int(
            np.clip(3 / np.mean(task.y > 0), 3, len(task.y) / 10 + 3)
        )
    forest = getattr(ensemble, f"RandomForest{task.kind}")(
        200,
        n_jobs=task.threads,
        random_state=0,
        max_samples=min(len(task.y), _FOREST_ROWS),
        **{"min_samples_leaf": 3, **settings},
    )
    encoder = _encoder("passthrough").fit(task.X)
    return pipeline.make_pipeline(
        encoder, forest.fit(encoder.transform(task.X), task.y, task.weights)
    )


def _lightgbm(task: _Task) -> Any:
    import lightgbm

    learner = getattr(lightgbm, f"LGBM{task.kind}")(
        n_estimators=_MOST_TREES,
        learning_rate=_RATE,
        colsample_bytree=0.7,
        verbose=-1,
        n_jobs=task.threads,
        random_state=0,
        **task.loss.peer_settings.get("lightgbm", {}),
    )
    X, y, weights = task.part(task.watched)
    stopping = [lightgbm.early_stopping(_PATIENCE, verbose=False)]
    return learner.fit(
        *task.part(~task.watched),
        eval_X=X,
        eval_y=y,
        eval_sample_weight=[weights],
        callbacks=stopping,
    )


def _xgboost(task: _Task) -> Any:
    import xgboost

    learner = getattr(xgboost, f"XGB{task.kind}")(
        n_estimators=_MOST_TREES,
        learning_rate=_RATE,
        colsample_bytree=0.7,
        early_stopping_rounds=_PATIENCE,
        enable_categorical=True,
        n_jobs=task.threads,
        **task.loss.peer_settings.get("xgboost", {}),
    )
    (X, y, weights), watched = task.part(~task.watched), task.part(task.watched)
    return learner.fit(
        X,
        y,
        sample_weight=weights,
        eval_set=[watched[:2]],
        sample_weight_eval_set=[watched[2]],
        verbose=False,
    )


@dataclass(frozen=True)
class Rival:
    name: str
    _fit: Callable[[_Task], Any]
    is_black_box: bool = True
    package: str = "sklearn"

    @property
    def is_installed(self) -> bool:
        try:
            return bool(import_module(self.package))
        except (ImportError, OSError, ValueError):  # the last two if OpenMP's library is absent
            return False

    def _fitted(self, task: _Task) -> tuple[Any, Floats | float]:
        """A learner that only fits means is moved to where the loss is least on unseen rows."""
        loss = task.loss
        if loss.fits_mean or not loss.link.is_additive or self.package in loss.peer_settings:
            return self._fit(task), 0.0
        X, y, weights = task.part(~task.watched)
        watched = np.arange(len(y)) % 7 == 0
        learner = self._fit(replace(task, X=X, y=y, weights=weights, watched=watched))
        X, y, weights = task.part(task.watched)
        return learner, loss.baseline((y - learner.predict(X))[:, None], weights, None)

    def fit(
        self, model: Model, rows: Rows, features: list[int], threads: int
    ) -> Callable[[Rows], Floats]:
        """Learn the model's task from these features. The result gives scores on its scale."""
        loss, link = model.loss, model.loss.link
        y, weights = rows.values if rows.classes is None else rows.codes, rows.weights_or_ones
        if model.is_survival:  # Poisson's deviance, given the EBM's baseline hazard
            offset = 0 if rows.offset is None else rows.offset[:, 0]
            times, events = times_and_events(rows.values)
            exposure = np.maximum(baseline_hazard(model).by(times) * np.exp(offset), 1e-9)
            y, weights = events / exposure, weights * exposure
        elif loss.fits_logs:
            y = np.log(y) - (0 if rows.offset is None else rows.offset[:, 0])
        elif rows.offset is not None and not link.is_additive:  # the same, as a weighted rate
            exposure = np.exp(rows.offset[:, 0])
            y, weights = y / exposure, weights * exposure ** (2 - loss.variance_power)
        elif rows.offset is not None:
            y = y - rows.offset[:, 0]
        parts = 7 if rows.groups is None else min(7, len(set(rows.groups)))
        # Shuffled, as the EBM's bags are, so that no rival is denied the latest rows.
        watched = draw_folds(replace(rows, times=None), parts)[0].held_out
        task = _Task(
            _table(model, rows, features),
            y,
            weights / weights.mean(),
            watched,
            loss,
            threads,
            rows,
        )
        learner, shift = self._fitted(task)

        def scores(other: Rows) -> Floats:
            table = _table(model, other, features)
            if task.loss.classifies:
                # A forest's votes can be unanimous, which log loss cannot forgive.
                shares = learner.predict_proba(table).astype(np.float64) + 0.1 / len(rows)
                shares /= shares.sum(axis=1, keepdims=True)
                return link.apply(shares if model.is_multiclass else shares[:, 1:])
            expected = learner.predict(table).astype(np.float64)[:, None]
            found = expected + shift
            if not (link.is_additive or loss.fits_logs):
                found = np.log(np.maximum(expected, np.average(y, weights=weights) / 1000))
            return np.asarray(found if other.offset is None else found + other.offset)

        return scores


def rivals(model: Model) -> list[Rival]:
    return [
        Rival(model.loss.link.linear_model, _linear, is_black_box=False),
        Rival("Random forest", _forest),
        Rival("LightGBM", _lightgbm, package="lightgbm"),
        Rival("XGBoost", _xgboost, package="xgboost"),
    ]
