"""Makes a fitted estimator of a model file."""

from os import PathLike

from ebm_engine.estimators.classifier import ExplainableBoostingClassifier
from ebm_engine.estimators.regressor import ExplainableBoostingRegressor
from ebm_engine.model import read_model


def load_model(
    path: str | PathLike[str],
) -> ExplainableBoostingClassifier | ExplainableBoostingRegressor:
    """The fitted estimator in a file from `save`, `ebm train` or the dashboard.

    Raises ModelFileError if the file is damaged, or is from a newer release.
    """
    model = read_model(path)
    kind = ExplainableBoostingRegressor if model.classes is None else ExplainableBoostingClassifier
    estimator = kind()
    known = estimator.get_params()
    estimator.set_params(**{name: value for name, value in model.settings.items() if name in known})
    estimator._model = model
    return estimator
