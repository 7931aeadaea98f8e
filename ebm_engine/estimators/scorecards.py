"""The methods that restate a fitted classifier as a scorecard."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import Ints, TableLike
from ebm_engine.data import Rows
from ebm_engine.errors import warn
from ebm_engine.estimators.presenting import Presentable
from ebm_engine.export import (
    USUAL_REASONS,
    Applicants,
    PointsCard,
    chosen_scale,
    points_card,
    with_point_scale,
)
from ebm_engine.model import Bins
from ebm_engine.scoring import warn_of_novelty

if TYPE_CHECKING:
    from ebm_engine.estimators.base import BaseEBM


class WithScorecard(Presentable):
    """These need a model of two classes without pairs. More points mean less of the second."""

    @abstractmethod
    def _frame(self, X: Any, *, literal: bool = True) -> pd.DataFrame: ...

    def _card(self, *scale: float | None) -> PointsCard:
        card = points_card(self._fitted, *scale)
        for doubt in card.doubts:
            warn(doubt)
        return card

    def _bins(self, X: Any) -> Bins:
        frame = self._frame(X)
        warn_of_novelty(self._model, frame, bins := self._model.bins(frame))
        return bins

    def _known_rows(self, X: Any, y: Any, sample_weight: Any = None) -> Rows:
        from ebm_engine.estimators.labelled_rows import labelled_rows  # which imports this class

        return labelled_rows(cast("BaseEBM", self), X, y, sample_weight)[0]

    def set_point_scale(
        self,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
        reasons: Mapping[str, str | None] | None = None,
    ) -> Self:
        """Keep a scorecard's scale and wording with the model. What is not given stays.

        Parameters
        ----------
        base_points, base_odds, pdo : float, optional
            A row has `base_points` where the odds against the second class are `base_odds` to 1,
            and `pdo` more points double those odds. They start as 600, 50 and 20.
        reasons : dict, optional
            The wording of each feature's adverse reason. None takes one away.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        self._model = with_point_scale(
            self._fitted, base_points=base_points, base_odds=base_odds, pdo=pdo, reasons=reasons
        )
        return self

    @property
    def point_scale_(self) -> dict[str, Any]:
        if not self._fitted.is_binary:
            raise AttributeError("Only a model of two classes has a point scale.")
        return dict(vars(chosen_scale(self._fitted)))

    def points_table(
        self,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
        *,
        all_bands: bool = False,
    ) -> pd.DataFrame:
        """Give each band whole points, such that a row's total is the sum of its bands'.

        Parameters
        ----------
        base_points, base_odds, pdo : float, optional
            The scale: by default that of `set_point_scale`, which starts as 600, 50 and 20.
        all_bands : bool, default=False
            Also list the bands without training rows, such as missing and unseen values.

        Returns
        -------
        DataFrame
            `feature`, `band`, training `rows`, the `observed` share of the second class, `points`,
            `weight_of_evidence`, and the band's part of its feature's `information_value`.

        Examples
        --------
        >>> from sklearn.datasets import load_breast_cancer
        >>> from ebm_engine import ExplainableBoostingClassifier
        >>> X, y = load_breast_cancer(as_frame=True, return_X_y=True)
        >>> ebm = ExplainableBoostingClassifier(bands={"mean radius": [12, 15]}, interactions=0)
        >>> ebm.fit(X[["mean radius"]], y == 0).points_table()["band"].tolist()
        ['under 12', '12 to under 15', '15 or more']
        """
        return self._card(base_points, base_odds, pdo).table(all_bands=all_bands)

    def points(
        self,
        X: TableLike,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
    ) -> Ints:
        """Add up each row's points.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        base_points, base_odds, pdo : float, optional
            The scale, as in `points_table`.

        Returns
        -------
        ndarray of shape (rows,)
            Whole numbers.
        """
        return self._card(base_points, base_odds, pdo).totals(self._bins(X))

    def points_by_feature(
        self,
        X: TableLike,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
    ) -> pd.DataFrame:
        """Give the points that each feature adds to each row.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        base_points, base_odds, pdo : float, optional
            The scale, as in `points_table`.

        Returns
        -------
        DataFrame
            A column for each feature. A row adds up to its total.
        """
        card = self._card(base_points, base_odds, pdo)
        names = [one.name for one in card.characteristics]
        return pd.DataFrame(card.by_feature(self._bins(X)), _index(X), names)

    def adverse_reasons(
        self,
        X: TableLike,
        reasons: int = USUAL_REASONS,
        *,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
    ) -> pd.DataFrame:
        """Say where each row lost the most points, against each feature's best band.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        reasons : int, default=4
            How many at most. Features with the same wording are one reason.
        base_points, base_odds, pdo : float, optional
            The scale, as in `points_table`.

        Returns
        -------
        DataFrame
            `points`, then `adverse_reason_1`, `points_lost_1` and so on. A row that lost points
            for fewer reasons has missing values.
        """
        added = self._card(base_points, base_odds, pdo).added_columns(self._bins(X), reasons)
        return added if (index := _index(X)) is None else added.set_axis(index)

    def score_ranges(
        self,
        X: TableLike,
        y: ArrayLike,
        cutoffs: Iterable[int] | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        base_points: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
    ) -> pd.DataFrame:
        """Count rows by range of points, and say what each cut-off would approve.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            Rows that the model was not trained on.
        y : array-like of shape (rows,)
            The target.
        cutoffs : list of int, optional
            The least points to approve. By default they are round, and cover the rows.
        sample_weight : array-like of shape (rows,), optional
            The rows' weights. A model of a table finds its own in X.
        base_points, base_odds, pdo : float, optional
            The scale, as in `points_table`.

        Returns
        -------
        DataFrame
            Highest first, each `range` with its `rows`, and its `observed` and `expected` bad
            rate. For approving from its `cutoff` up: the `approval_rate`, `bad_rate_approved`,
            `bad_rate_declined`, and the share of `bads_declined`.
        """
        card = self._card(base_points, base_odds, pdo)
        return Applicants.of(card, self._known_rows(X, y, sample_weight)).ranges(cutoffs)


def _index(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame) else None
