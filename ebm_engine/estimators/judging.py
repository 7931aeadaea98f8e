"""Two questions about an estimator's predictions: where they are off, and why their mean moved."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import Floats, InitScore, Label, TableLike
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.labelled_rows import labelled_rows
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.estimators.row_weights import row_weights
from ebm_engine.evaluation import (
    UNEXPLAINED,
    Change,
    GivenRows,
    Performance,
    Question,
    Side,
    ledger_of,
    of_class,
    question_of,
    rival_predictions,
)
from ebm_engine.model import as_frame
from ebm_engine.scoring import score, score_rows, warn_of_novelty
from ebm_engine.text import count, level_name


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
        The rows. Named columns are matched by name. Extra ones can be used to group the rows.
    y : array-like of shape (rows,)
        The target.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    Performance
        Metrics, curves, actual against expected, lift, slices and groups.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, evaluate
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> evaluate(ebm, X[300:], y[300:]).metrics().index.tolist()
    ['rmse', 'mae', 'r2']
    """
    rows, kept = labelled_rows(ebm, X, y, sample_weight, init_score, groups)
    table, is_named = as_frame(X)
    given = GivenRows(
        table.iloc[:, : None if is_named else 0], partial(_predictions, X, init_score)
    )
    return Performance(fitted_model(ebm), rows, kept, given)


def _predictions(X: Any, init_score: Any, other: Any, class_name: str | None) -> Floats:
    """Give another estimator's amount for each row, or its probability of the class."""
    if isinstance(other, BaseEBM):
        model, frame = fitted_model(other), other._frame(X, literal=False)
        takes_offset = model.schema.needs_init_score or model.schema.exposure
        offset = other._own_offset(X, len(frame), init_score if takes_offset else None)
        return rival_predictions(score(model, frame, offset), class_name)
    wanted = list(getattr(other, "feature_names_in_", ()))
    table = X[wanted] if wanted and set(wanted) <= set(getattr(X, "columns", ())) else X
    names = [level_name(label) for label in getattr(other, "classes_", ())]
    if names and not hasattr(other, "predict_proba"):
        raise ParameterError("The other model gives no probabilities.")
    found = other.predict_proba(table) if names else other.predict(table)
    return of_class(np.asarray(found), names, class_name)


def explain_change(
    ebm: BaseEBM,
    before: TableLike,
    after: TableLike,
    by: str = "feature",
    *,
    y: tuple[ArrayLike, ArrayLike] | None = None,
    class_label: Label | None = None,
    sample_weight: tuple[ArrayLike, ArrayLike] | None = None,
    init_score: tuple[InitScore, InitScore] | None = None,
) -> pd.Series:
    """Split the change in the mean prediction between two sets of rows, in the outcome's units.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    before, after : DataFrame, array or list of rows
        Two files, periods or groups. A model of a table finds its own weight and exposure here.
    by : {"feature", "group", "term"}, default="feature"
        As in `contributions`.
    y : (array-like, array-like), optional
        The actual values before and after. They add the entry `unexplained`, and the entries then
        add up to the change in the actual mean.
    class_label : label, optional
        The class whose probability is explained: the positive one of two, or the first of more.
    sample_weight, init_score : (array-like, array-like), optional
        As in `fit`, before and after.

    Returns
    -------
    Series
        The change in each feature's mean contribution, which add up to the change in the mean
        prediction. Predictions are at each row's own exposure, which has an entry under its
        column's name, or else as `init_score`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, explain_change
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    >>> later = X.assign(bmi=X["bmi"] + 0.02)
    >>> change = explain_change(ebm, X, later)
    >>> change.idxmax()
    'bmi'
    >>> bool(abs(change.sum() - (ebm.predict(later) - ebm.predict(X)).mean()) < 1e-9)
    True
    """
    question = question_of(fitted_model(ebm), by, class_label)
    pairs = {"y": y, "sample_weight": sample_weight, "init_score": init_score}
    given = zip(*(_both(name, pair) for name, pair in pairs.items()), strict=True)
    sides = [
        _side(ebm, question, name, X, *own)
        for name, X, own in zip(("before", "after"), (before, after), given, strict=True)
    ]
    change = Change(question, *sides)
    steps = change.steps()
    if y is not None:
        steps = pd.concat([steps, pd.Series({UNEXPLAINED: change.unexplained})])
    return steps.rename("change").rename_axis(by)


def _both(name: str, pair: Any) -> tuple[Any, Any]:
    if pair is None or (name == "init_score" and hasattr(pair, "predict")):
        return pair, pair
    if not isinstance(pair, tuple | list) or len(pair) != 2 or any(one is None for one in pair):
        raise ParameterError(f"{name} must be a pair: one for before, and one for after.")
    return pair[0], pair[1]


def _side(
    ebm: BaseEBM, question: Question, name: str, X: Any, y: Any, weights: Any, init_score: Any
) -> Side:
    model = question.model
    if not len(as_frame(X)[0]):
        raise DataError(f"{name} has no rows.")
    if y is not None:
        rows, _ = labelled_rows(ebm, X, y, weights, init_score)
        return ledger_of(question, score_rows(model, rows), rows.weights, rows.values).side()
    frame = ebm._frame(X, literal=False)
    outputs = score(model, frame, ebm._own_offset(X, len(frame), init_score))
    warn_of_novelty(model, frame, outputs.bins)
    own_weights = row_weights(model, X, len(frame), weights, warns=True)
    side = ledger_of(question, outputs, own_weights, None).side()
    if weights is None and 0 < side.rows < len(frame):
        left_out = count(len(frame) - side.rows, "row")
        warn(f"The change leaves out {left_out} of {name} without a usable exposure or weight.")
    return side
