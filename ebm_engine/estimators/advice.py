"""The public question of what would change one row's prediction."""

from collections.abc import Sequence

import pandas as pd

from ebm_engine.arrays import InitScore, Label, TableLike
from ebm_engine.data import find_column
from ebm_engine.errors import DataError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.explain import Counterfactual, find_counterfactuals


def counterfactuals(
    ebm: BaseEBM,
    row: TableLike | pd.Series,
    goal: Label | None = None,
    *,
    features: Sequence[str] | None = None,
    most: int = 5,
    init_score: InitScore | None = None,
) -> list[Counterfactual]:
    """Find small changes, to values that training saw, that bring one row to a goal.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    row : table of one row, or Series
        The row.
    goal : label or float, optional
        A class (by default the other of two), a probability of the positive class, or a number.
    features : list of str, optional
        The features that may change; all by default. At most four change at once.
    most : int, default=5
        The most answers to give.
    init_score : array-like or fitted estimator, optional
        The known part of each row's score, as in `fit`. It takes the place of any exposure.

    Returns
    -------
    list of Counterfactual
        The smallest first. The list is empty if nothing works.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, counterfactuals
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> counterfactuals(ebm, X[1:2], goal=150)[0].prediction > 150
    True
    """
    model = fitted_model(ebm)
    frame = ebm._frame(row.to_frame().T if isinstance(row, pd.Series) else row)
    if len(frame) != 1:
        raise DataError(f"row must be a table of one row, but it has {len(frame):,}.")
    named = [features] if isinstance(features, str) else features
    allowed = (
        list(frame.columns)
        if named is None
        else [find_column(name, frame.columns) for name in named]
    )
    return find_counterfactuals(model, frame, goal, allowed, most, ebm._offset(row, 1, init_score))
