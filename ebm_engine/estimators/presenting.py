"""The methods that say how a fitted estimator is explained: its groups and its captions."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import Floats, InitScore, Label, TableLike
from ebm_engine.data import scoring_frame
from ebm_engine.errors import DataError
from ebm_engine.estimators.edits import Editable
from ebm_engine.estimators.row_weights import row_weights
from ebm_engine.model import Model, with_captions, with_groups, with_influences


def _measured(
    model: Model, frame: pd.DataFrame, weights: Floats | None, offset: Floats | None
) -> Model:
    """Measure the importances that the model lacks, on the rows that training could have used."""
    usable = np.ones(len(frame), bool) if weights is None else weights > 0
    usable &= True if offset is None else np.isfinite(offset).all(axis=1)
    if not usable.any():
        raise DataError("X has no row with a weight and an exposure above zero.")
    weights, offset = (None if one is None else one[usable] for one in (weights, offset))
    new = with_influences(model, model.bins(frame[usable]), int(usable.sum()), weights, offset)
    known = {one.features: one for one in model.influences}
    return replace(model, influences=tuple(known.get(one.features, one) for one in new.influences))


class Presentable(Editable):
    """These choices are kept in the model file. They change no prediction, and `fit` drops them."""

    @abstractmethod
    def _own_offset(self, X: Any, rows: int, init_score: Any) -> Floats | None: ...

    def set_groups(
        self,
        groups: Mapping[str, Iterable[str]],
        X: TableLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
    ) -> Self:
        """Name groups of features that are explained as one, in place of any earlier groups.

        Parameters
        ----------
        groups : dict
            Each group's features, by its name. A feature in no group stands for itself.
        X : DataFrame, array or list of rows, optional
            Rows to measure the groups' importance on. Without them, charts give a group the sum of
            its members' importances, and mark that as an upper bound.
        sample_weight : array-like of shape (rows,), optional
            The rows' weights. A model of a table finds its own in X.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        self
            This estimator, which is changed.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
        >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
        >>> ebm = ebm.set_groups({"blood": ["s1", "s2", "s3", "s4", "s5", "s6"]}, X[:300])
        >>> ebm.contributions(X, by="group").columns.tolist()
        ['baseline', 'age', 'sex', 'bmi', 'bp', 'blood']
        """
        model = with_groups(self._fitted, groups)
        if X is not None:
            frame = scoring_frame(model, X, type(self).__name__, literal=True)
            weights = row_weights(model, X, len(frame), sample_weight, warns=True)
            model = _measured(model, frame, weights, self._own_offset(X, len(frame), init_score))
        self._model = model
        return self

    @property
    def groups_(self) -> dict[str, list[str]]:
        return {name: list(members) for name, members in self._fitted.schema.groups.items()}

    def set_captions(
        self,
        names: Mapping[str, str | None] | None = None,
        units: Mapping[str, str | None] | None = None,
        labels: Mapping[str, Mapping[Label, str] | None] | None = None,
    ) -> Self:
        """Say how charts, sentences and the report show columns. Tables keep the columns' names.

        Each dict goes by column name, and is laid over what was set before. None takes an entry
        away. A target without a name is "y".

        Parameters
        ----------
        names : dict, optional
            Display names.
        units : dict, optional
            Units, such as "$" or "rides".
        labels : dict, optional
            For each column, a dict of its codes' labels.

        Returns
        -------
        self
            This estimator, which is changed.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True, scaled=False)
        >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
        >>> ebm.set_captions({"bp": "Blood pressure"}, {"bp": "mmHg"}).captions_
        {'bp': {'name': 'Blood pressure', 'unit': 'mmHg', 'labels': {}}}
        """
        self._model = with_captions(self._fitted, names, units, labels)
        return self

    @property
    def captions_(self) -> dict[str, dict[str, Any]]:
        return {name: asdict(one) for name, one in self._fitted.schema.captions.items()}
