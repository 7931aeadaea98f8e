"""New estimators from a fitted one: in bands, or trained again on other rows."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, TypeVar

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ebm_engine.arrays import InitScore, Label, TableLike, TermKey
from ebm_engine.data import one_or_more
from ebm_engine.errors import ParameterError
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.callbacks import observer_for
from ebm_engine.estimators.labelled_rows import rows_for_refit
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.estimators.parameters import Bands
from ebm_engine.studies import (
    EITHER_WAY,
    SET_BY_BANDS,
    BandRequest,
    Reshaping,
    named_terms,
    shape_moves,
    train_again,
)

Fitted = TypeVar("Fitted", bound=BaseEBM)


def band(
    ebm: Fitted,
    X: TableLike,
    y: ArrayLike,
    max_bands: int = 6,
    max_features: int | None = None,
    special: Sequence[Label] | Mapping[str, Sequence[Label]] | None = None,
    *,
    min_share: float = 0.05,
    monotone: bool | Sequence[str] | Mapping[str, int | str] = False,
    features: str | Sequence[str] | None = None,
    bands: Mapping[str, Bands] | None = None,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
) -> Fitted:
    """Cut features into a few bands with round edges, and fit the scores again.

    A feature whose bands add no more than chance would is left out, with a warning.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The training rows. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    max_bands : int, default=6
        Most bands of a feature, besides those of missing values and special codes.
    max_features : int, optional
        Most features to keep. Each next one is that which adds most to those before it.
    special : list, or dict of lists by column, optional
        Codes that each get a band of their own.
    min_share : float, default=0.05
        The least share of the rows in a band.
    monotone : bool, list of columns, or dict by column, default=False
        Makes the scores only rise or only fall, whichever fits better. A dict gives 1, -1, "auto",
        or 0 to lift the estimator's own constraint.
    features : str or list of str, optional
        Band only these, and keep the other shapes and the pairs. By default all are banded, and the
        pairs are dropped.
    bands : dict by column, optional
        Bands of your own, as in the estimators' parameter. Alone, it bands only those features.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A new fitted estimator, whose parameter `bands` has the edges and groups.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ebm_engine import ExplainableBoostingClassifier, band
    >>> X, y = load_breast_cancer(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingClassifier(interactions=0).fit(X[:400], y[:400])
    >>> card = band(ebm, X[:400], y[:400], max_bands=4, max_features=2, monotone=True)
    >>> len(card.term_names_), card.score(X[400:], y[400:]) > 0.85
    (2, True)
    """
    given = {name: list(parts) for name, parts in (bands or {}).items() if parts is not None}
    if features is None and given and max_features is None:
        features = list(given)
    by_column = special if isinstance(special, Mapping) else {"": special}
    if not isinstance(monotone, Mapping):
        names = [""] * monotone if isinstance(monotone, bool) else one_or_more(monotone)
        monotone = dict.fromkeys(names, EITHER_WAY)
    request = BandRequest(
        max_bands,
        max_features,
        min_share,
        None if features is None else tuple(one_or_more(features)),
        monotone,
        {name: one_or_more(codes) for name, codes in by_column.items()},
        given,
    )
    banded = _again(ebm, Reshaping(bands=request), X, y, sample_weight, init_score, groups)
    banded.set_params(**{name: banded._model.settings[name] for name in SET_BY_BANDS})
    return banded


def retrain(
    ebm: Fitted,
    X: TableLike,
    y: ArrayLike,
    keep: TermKey | Iterable[TermKey] | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    init_score: InitScore | None = None,
    groups: ArrayLike | None = None,
) -> Fitted:
    """Train again with the same parameters, pairs and bands, and make the same edits.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows, new or old. Named columns are matched by name, and extra ones are ignored.
    y : array-like of shape (rows,)
        The target.
    keep : str, int or list of them, optional
        Terms that stay exactly as they are, while the others adapt to them. By default, those that
        the estimator itself was told to keep.
    sample_weight, init_score, groups : array-like, optional
        As in `fit`. A model of a table finds its own weight and exposure in `X`.

    Returns
    -------
    ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A new fitted estimator, with the same cut-off, captions and groups.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, retrain
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> new = retrain(ebm.monotonize("bmi"), X, y, keep=["bmi"])
    >>> bool((new.eval_terms(X)[:, 2] == ebm.eval_terms(X)[:, 2]).all())
    True
    """
    kept = None if keep is None else named_terms(fitted_model(ebm), one_or_more(keep))
    return _again(ebm, Reshaping(kept), X, y, sample_weight, init_score, groups)


def _again(ebm: Fitted, reshaping: Reshaping, X: Any, y: Any, *arrays: Any) -> Fitted:
    rows, settings, _ = rows_for_refit(ebm, X, y, *arrays)
    if dict(settings.formulas or {}) != {n: f.text for n, f in rows.schema.formulas.items()}:
        raise ParameterError("formulas has changed since the fit. Call fit, or set it back.")
    model, _ = train_again(fitted_model(ebm), rows, settings, reshaping, observer_for(ebm.callback))
    new: Fitted = copy(ebm).set_params(**clone(ebm).get_params())
    new._model = model if model.influences else rows.observed_by(model)
    return new


def moved_shapes(before: BaseEBM, after: BaseEBM, X: TableLike) -> pd.DataFrame:
    """Measure how far each term moved between two models, on some rows.

    Parameters
    ----------
    before, after : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        Two fitted estimators of the same outcome, such as one and its `retrain`.
    X : DataFrame, array or list of rows
        The rows to measure on, usually the newer ones.

    Returns
    -------
    DataFrame
        For each `term`, most moved first: its mean absolute effect `before` and `after`, the mean
        absolute `move` of its score, what `chance` would move it by, and whether it `has_moved`
        clearly more. A shift of the whole shape is no move, as the baseline makes up for it.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, moved_shapes, retrain
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    >>> moved_shapes(ebm, retrain(ebm, X, y + 2000 * X["age"]), X)["term"][0]
    'age'
    """
    models = fitted_model(before), fitted_model(after)
    frames = before._frame(X, literal=False), after._frame(X, literal=False)
    return shape_moves(models, frames)
