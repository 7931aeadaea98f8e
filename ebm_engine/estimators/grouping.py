"""The public question of which features move together."""

from ebm_engine.arrays import TableLike
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.evaluation import related_features


def suggest_groups(ebm: BaseEBM, X: TableLike) -> dict[str, list[str]]:
    """Find features that move together, for `set_groups`."""
    model = fitted_model(ebm)
    return related_features(model, model.bins(ebm._frame(X)))
