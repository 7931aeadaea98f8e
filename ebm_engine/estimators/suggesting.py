"""The public question of which formulas a model would gain by."""

import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import InitScore, TableLike
from ebm_engine.errors import ParameterError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.labelled_rows import rows_for_refit
from ebm_engine.training import make_choices


def suggest_formulas(
    ebm: BaseEBM,
    X: TableLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Find ratios, products, sums, differences and combinations of features that lower the loss.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier, ExplainableBoostingRegressor or ExplainableBoostingSurvival
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The training rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight, exposure and group in `X`.

    Returns
    -------
    DataFrame
        Each one's `name` and `formula`, as the `formulas` parameter takes them, and its `gain`: the
        share by which it alone lowered the out-of-bag loss. The best is first. There may be none.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from ebm_engine import ExplainableBoostingRegressor, suggest_formulas
    >>> X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (500, 2)), columns=["a", "b"])
    >>> y = X["a"] + np.sin(5 * (X["a"] + X["b"]))
    >>> found = suggest_formulas(ExplainableBoostingRegressor().fit(X, y), X, y)
    >>> found["formula"][0]
    'a + b'
    """
    rows, settings, _ = rows_for_refit(ebm, X, y, sample_weight, init_score, groups)
    if not settings.validation_size:
        raise ParameterError("Formulas are judged out of bag, so validation_size must be above 0.")
    trials = make_choices(rows, settings, None, suggests=True)[1]
    lines = [(one.name, one.text, one.gain) for one in (trials.formulas if trials else ())]
    return pd.DataFrame(lines, columns=["name", "formula", "gain"]).astype({"gain": float})
