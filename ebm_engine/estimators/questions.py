"""The public questions about a fitted estimator. None of them changes it."""

from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import InitScore, TableLike
from ebm_engine.data import Rows, draw_folds, one_per_row, time_ranks
from ebm_engine.errors import ParameterError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.labelled_rows import labelled_rows, rows_for_refit
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.estimators.splitting import own_times
from ebm_engine.evaluation import DataCheck, Performance, best_cutoff, check_frame, find_all
from ebm_engine.model import Finding, Target, checked_cutoff
from ebm_engine.scoring import Predictions
from ebm_engine.studies import (
    Comparison,
    Reshaping,
    Tuning,
    compare_learners,
    search_settings,
    simplify_by_steps,
    train_again,
)
from ebm_engine.training import TrainingSettings


def _studied(ebm: BaseEBM, times: Any, X: Any, *arrays: Any) -> tuple[Rows, TrainingSettings]:
    """Give the rows and settings for a refit, with the times that its folds must follow."""
    rows, settings, usable = rows_for_refit(ebm, X, *arrays)
    if (times := own_times(fitted_model(ebm), X) if times is None else times) is not None:
        rows = replace(
            rows, times=time_ranks(one_per_row(times, "times", len(usable)), "times")[usable]
        )
    return rows, settings


def diagnose(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
) -> list[Finding]:
    """Find what looks wrong in the training rows or the model.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    sample_weight, init_score : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    list of Finding
        The most serious first.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, diagnose
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> filled = X.assign(bmi=X["bmi"].mask(X.index % 10 == 0, -999))
    >>> finding = diagnose(ebm.fit(filled, y), filled, y)[0]
    >>> finding.kind, finding.feature, finding.value
    ('suspicious_value', 'bmi', -999.0)
    """
    rows, _ = labelled_rows(ebm, X, y, sample_weight, init_score, for_metrics=False)
    rows = rows.take(rows.weights_or_ones > 0)
    if (name := getattr(y, "name", None)) is not None:
        rows = replace(rows, schema=replace(rows.schema, target=Target.of(str(name), rows.classes)))
    return find_all(fitted_model(ebm), rows)


def evaluate(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
) -> Performance:
    """Measure an estimator on rows that it was not trained on.

    A model from `train_table`, `ebm train` or the dashboard measures as `ebm predict` does: `y` may
    hold the file's own levels, and rows that cannot be measured are left out with a warning.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    Performance
        Metrics, curves, slices and groups.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, evaluate
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> evaluate(ebm, X[300:], y[300:]).metrics().index.tolist()
    ['rmse', 'mae', 'r2']
    """
    return Performance(
        fitted_model(ebm), *labelled_rows(ebm, X, y, sample_weight, init_score, groups)
    )


def check_data(ebm: BaseEBM, X: TableLike) -> DataCheck:
    """Compare new rows with the training rows, as the model remembers them.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.

    Returns
    -------
    DataCheck
        The drift, unseen levels, new gaps and values out of range.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, check_data
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> check_data(ebm, X.assign(bmi=X["bmi"] + 0.1)).drift["feature"][0]
    'bmi'
    """
    return check_frame(fitted_model(ebm), X)


def suggest_cutoff(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    costs: tuple[float, float] | None = None,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
) -> float:
    """Choose a cut-off by the out-of-bag predictions of a refit on the training rows.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    costs : (float, float), optional
        The costs of a false positive and of a false negative. Without them, F1 decides.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    float
        A probability for `set_cutoff`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ebm_engine import ExplainableBoostingClassifier, suggest_cutoff
    >>> X, y = load_breast_cancer(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingClassifier(interactions=0).fit(X[:400], y[:400])
    >>> suggest_cutoff(ebm, X[:400], y[:400], costs=(1, 20)) < 0.5
    True
    """
    checked_cutoff(own := fitted_model(ebm), 0.5)
    rows, settings, _ = rows_for_refit(ebm, X, y, sample_weight, init_score, groups)
    scores = train_again(own, rows, settings, Reshaping())[1].out_of_bag(rows)
    if scores is None:
        raise ParameterError(
            "A cut-off needs out-of-bag predictions, so validation_size must be above 0."
        )
    return best_cutoff(
        rows.codes == 1, Predictions(own, scores).probabilities[:, 1], rows.weights_or_ones, costs
    )


def compare(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    folds: int = 5,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> Comparison:
    """Cross-validate the estimator's settings, with and without pairs, beside other learners.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    folds : int, default=5
        The number of folds.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight, exposure and group in `X`.
    times : array-like of shape (rows,), optional
        Dates or numbers, with which folds move forward in time. A model of a table that was split
        by time finds its own in `X`.

    Returns
    -------
    Comparison
        Each learner's metrics, and a verdict.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, compare
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> compare(ebm, X, y, folds=2).table["learner"][:3].tolist()
    ['EBM', 'EBM without pairs', 'Linear regression']
    """
    rows, settings = _studied(ebm, times, X, y, sample_weight, init_score, groups)
    return compare_learners(rows, settings, draw_folds(rows, folds), lambda _: None)


def tune(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    seconds: float = 60,
    trials: int | None = None,
    folds: int = 3,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> Tuning:
    """Search with Optuna for settings with a lower cross-validated loss.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    seconds : float, default=60
        The time limit.
    trials : int, optional
        The most trials.
    folds : int, default=3
        The number of folds.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight, exposure and group in `X`.
    times : array-like of shape (rows,), optional
        Dates or numbers, with which folds move forward in time. A model of a table that was split
        by time finds its own in `X`.

    Returns
    -------
    Tuning
        The trials, and the best parameters.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, tune
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> len(tune(ebm, X, y, trials=3).trials)
    3
    """
    rows, settings = _studied(ebm, times, X, y, sample_weight, init_score, groups)
    return search_settings(rows, settings, seconds, trials, lambda _: False, folds)


def simplify(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> pd.DataFrame:
    """Fit ever smaller models, and measure each out of bag or, with times, on later rows.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight, exposure and group in `X`.
    times : array-like of shape (rows,), optional
        Dates or numbers, with which folds move forward in time. A model of a table that was split
        by time finds its own in `X`.

    Returns
    -------
    DataFrame
        A line for each size. Pass its `params` to `set_params` and fit, to get that model.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, simplify
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> simplify(ebm, X, y)["terms"].tolist()
    [10, 8, 6, 4, 3, 2, 1]
    """
    rows, settings = _studied(ebm, times, X, y, sample_weight, init_score, groups)
    return simplify_by_steps(rows, settings, lambda _: False)
