"""The public question of what would change one row's prediction."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ebm_engine.arrays import InitScore, Label, TableLike
from ebm_engine.data import changeable_frame, find_column
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.explain import Counterfactual, find_counterfactuals


def counterfactuals(
    ebm: BaseEBM,
    row: TableLike | pd.Series,
    goal: Label | None = None,
    *,
    features: Sequence[str] | None = None,
    locked: Sequence[str] = (),
    directions: Mapping[str, str] | None = None,
    data: TableLike | None = None,
    most: int = 5,
    init_score: InitScore | None = None,
) -> list[Counterfactual]:
    """Find small changes, to values that many training rows have, that bring one row to a goal.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    row : table of one row, or Series
        The row.
    goal : label or float, optional
        A class (by default the other of two), a probability of the positive class, or a number.
    features : list of str, optional
        The features that may change; all by default. At most four change at once. A formula
        follows its columns, and here and in `locked` it stands for them.
    locked : list of str, optional
        The features that may not change.
    directions : dict, optional
        "up" or "down" for each number, date or ordered feature that may go only one way.
    data : DataFrame, array or list of rows, optional
        Real rows, such as the training rows. No answer then combines two common values that they
        never have together, such as "no internet" and "online backup". A column that only formulas
        use can change only if these are given.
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
    >>> found = counterfactuals(ebm, X[1:2], 150, locked=["age", "sex"], directions={"bmi": "down"})
    >>> any("age" in one.changes for one in found)
    False
    """
    model, scorer = fitted_model(ebm), type(ebm).__name__
    frame = changeable_frame(model, row.to_frame().T if isinstance(row, pd.Series) else row, scorer)
    if len(frame) != 1:
        raise DataError(f"row must be a table of one row, but it has {len(frame):,}.")
    if not isinstance(directions, Mapping | None):
        raise ParameterError(
            f"directions must be a dict such as {{'age': 'up'}}, not {directions!r:.60}."
        )

    def columns(names: Iterable[str] | None) -> list[str]:
        listed = [names] if isinstance(names, str) else () if names is None else names
        return [find_column(name, frame.columns) for name in listed]

    def sources(names: Iterable[str] | None) -> list[str]:
        formulas = model.schema.formulas
        found = (formulas[name].columns if name in formulas else [name] for name in columns(names))
        return [name for own in found for name in own]

    ways = dict(zip(columns(directions or {}), (directions or {}).values(), strict=True))
    free, fixed = frame.columns if features is None else sources(features), sources(locked)
    allowed = {name: ways.get(name) for name in free if name not in fixed}
    offset = ebm._offset(row, 1, init_score)
    seen = None if data is None else changeable_frame(model, data, scorer)
    return find_counterfactuals(model, frame, goal, allowed, most, offset, seen)
