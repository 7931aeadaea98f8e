"""The part of `Performance` that asks where a model is off, and how well it ranks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import Flags, Floats, Label
from ebm_engine.data import Rows, find_column, matching_column, one_per_row
from ebm_engine.errors import ParameterError, warn
from ebm_engine.evaluation.performance.expectations import (
    double_lift_table,
    expectation_table,
    lift_table,
)
from ebm_engine.evaluation.performance.experience import Experience, experience_of
from ebm_engine.evaluation.performance.lorenz import ranking_table
from ebm_engine.evaluation.performance.segments import ordered_segments
from ebm_engine.model import Model, as_numbers, class_names, label_position
from ebm_engine.scoring import score_rows
from ebm_engine.text import count

if TYPE_CHECKING:  # slow to import
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class GivenRows:
    """GivenRows are all the rows as the user gave them, with every column.

    `predict(estimator, class_name)` gives another estimator's prediction for each.
    """

    table: pd.DataFrame
    predict: Callable[[Any, str | None], Floats]


class Judging:
    def __init__(
        self, model: Model, rows: Rows, _kept: Flags | None = None, _given: GivenRows | None = None
    ) -> None:
        self._model, self._rows, self._outputs = model, rows, score_rows(model, rows)
        self._kept = np.full(len(rows), True) if _kept is None else _kept  # of the user's rows
        self._given = _given

    def _klass(self, label: Any) -> int:
        if self._model.classes is None:
            raise ParameterError("That needs a classifier, and this model predicts a number.")
        if label is None:
            return 0 if self._model.is_multiclass else 1
        return label_position(self._model, label)

    def _any_klass(self, label: Any) -> int:
        return 0 if self._model.classes is None and label is None else self._klass(label)

    def _experience(self, label: Any) -> Experience:
        return experience_of(self._rows, self._outputs, self._any_klass(label))

    def _column(self, column: Any, argument: str = "column") -> pd.Series:
        """Find a feature or another of the user's columns by name, or take a value for each row."""
        if not isinstance(column, str):
            return one_per_row(column, argument, len(self._kept))[self._kept]
        features, used = self._rows.features, self._model.used_features
        names = [] if self._given is None else [str(name) for name in self._given.table.columns]
        found = find_column(column, dict.fromkeys([*features.columns, *names]))
        is_used = any(self._model.features[at].name == found for at in used)
        if self._given is None or is_used or matching_column(found, names) is None:
            return features[found]
        return self._given.table.iloc[self._kept, names.index(find_column(found, names))]

    def actual_vs_expected(
        self,
        column: str | ArrayLike,
        second: str | ArrayLike | None = None,
        *,
        class_label: Label | None = None,
        ranges: int = 10,
    ) -> pd.DataFrame:
        """Set what happened against what was predicted, by one column or two.

        Parameters
        ----------
        column : str or array-like of shape (rows,)
            A column of `X`, in the model or not, or a value for each row.
        second : str or array-like of shape (rows,), optional
            Another, to cross with the first.
        class_label : label, optional
            The class that is counted: the positive one of two, or the first of more.
        ranges : int, default=10
            Numbers and dates with many values are cut into so many ranges of about equal rows.

        Returns
        -------
        DataFrame
            For each `group`, and any `second_group`: its `rows`; the weighted totals `exposure`,
            `actual` and `expected`; and `ratio`, which is actual over expected. `ratio` and
            `actual` have `_lower` and `_upper` ends. Without an exposure, each row has 1.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor, evaluate
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
        >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
        >>> table = evaluate(ebm, X[300:], y[300:]).actual_vs_expected("sex")
        >>> len(table), bool(table["actual"].sum() == y[300:].sum())
        (2, True)
        """
        if isinstance(ranges, bool) or not isinstance(ranges, int | np.integer) or ranges < 1:
            raise ParameterError(f"ranges must be a whole number of 1 or more, not {ranges!r}.")
        columns = [self._column(column)]
        columns += [] if second is None else [self._column(second, "second")]
        groups = [ordered_segments(one, int(ranges)) for one in columns]
        return expectation_table(self._experience(class_label), groups)

    def lift(self, bands: int = 10, *, class_label: Label | None = None) -> pd.DataFrame:
        """Set actual against expected in bands of equal exposure, by predicted rate.

        Parameters
        ----------
        bands : int, default=10
            The number of bands. Rows are never split, so few rows may give fewer.
        class_label : label, optional
            The class that is counted: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            Each `band` from the lowest, the predicted rates that it runs `from` and `to`, and the
            figures of `actual_vs_expected`.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor, evaluate
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
        >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
        >>> evaluate(ebm, X[300:], y[300:]).lift(2)["rows"].tolist()
        [71, 71]
        """
        return lift_table(self._experience(class_label), bands)

    def double_lift(
        self,
        other: "BaseEstimator | str | ArrayLike",
        bands: int = 10,
        *,
        class_label: Label | None = None,
        rebase: bool = False,
    ) -> pd.DataFrame:
        """See which of two predictions is nearer what happened, where they disagree.

        Parameters
        ----------
        other : fitted estimator, str or array-like of shape (rows,)
            Another model, a column of `X`, or a prediction for each row, at the row's own exposure.
            An EBM that was fitted with an exposure or an `init_score` gets the rows' own.
        bands : int, default=10
            The number of bands of equal exposure.
        class_label : label, optional
            The class that is counted: the positive one of two, or the first of more.
        rebase : bool, default=False
            Scale `other` to this model's total first, as prices need if they hold a margin.

        Returns
        -------
        DataFrame
            As `lift`, with the `other` total, and `other_ratio`, which is actual over that. The
            bands go by this model's prediction over the other, or less it if either is negative.
        """
        rows, names = self._experience(class_label), class_names(self._model)
        if hasattr(other, "predict") and not isinstance(other, pd.Series):
            if self._given is None:
                raise ParameterError("Give the other model's prediction for each row.")
            other = self._given.predict(other, names[self._klass(class_label)] if names else None)
        values = as_numbers(self._column(other, "other"), "other")
        table = double_lift_table(rows, values, bands, rebase)
        if absent := len(rows) - int(table["rows"].sum()):
            warn(f"The double lift leaves out {count(absent, 'row')} without the other prediction.")
        return table

    def ranking(self, class_label: Label | None = None) -> pd.DataFrame:
        """Measure how well the predictions put the rows in order.

        Parameters
        ----------
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            A line for `gini` and one for `ks`, laid out as in `metrics`.
        """
        return ranking_table(self._experience(class_label))

    def gini(self, class_label: Label | None = None) -> float:
        """Measure the ranking by the area between the Lorenz curve and chance, doubled.

        The curve is the share of the actual total against the share of the exposure, from the
        lowest predicted rate. A class's figure is scaled so that 1 is perfect, which is 2 AUC - 1.

        Parameters
        ----------
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        float
            0 for chance, and NaN if the target can be negative.
        """
        return float(self.ranking(class_label)["value"]["gini"])

    def ks(self, class_label: Label | None = None) -> float:
        """Measure the ranking by the widest gap between the Lorenz curve and chance.

        For a class, it is the widest gap between its rows' share and the others' above a cut-off.

        Parameters
        ----------
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        float
            The Kolmogorov-Smirnov statistic, from 0 to 1, and NaN if the target can be negative.
        """
        return float(self.ranking(class_label)["value"]["ks"])
