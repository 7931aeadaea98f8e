"""The public question of which features move together."""

from ebm_engine.arrays import TableLike
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.evaluation import related_features


def suggest_groups(ebm: BaseEBM, X: TableLike) -> dict[str, list[str]]:
    """Find features that move together, and so are best explained as one.

    A group has at most eight features, numbers or categories, of which every two are associated at
    0.75 or more. A latitude and its longitude are a group, and so are the features of a
    `cancelling` finding that the model keeps.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    X : DataFrame, array or list of rows
        The rows. Named columns are matched by name, and extra ones are ignored.

    Returns
    -------
    dict
        Each group's features, strongest first, by a name for it. `set_groups` takes it as it is.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor, suggest_groups
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> sorted(map(sorted, suggest_groups(ebm, X).values()))
    [['s1', 's2'], ['s3', 's4']]
    """
    model = fitted_model(ebm)
    return related_features(model, model.bins(ebm._frame(X)))
