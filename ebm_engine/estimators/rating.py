"""The methods that restate a fitted regressor as a rating table, and change its rates."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import InitScore, Label, TableLike, TermKey
from ebm_engine.data import one_or_more
from ebm_engine.editing import drafted
from ebm_engine.errors import warn
from ebm_engine.estimators.row_weights import row_weights
from ebm_engine.estimators.scorecards import WithScorecard
from ebm_engine.export import Adjustment, Portfolio, RateChange, rating_table, read_entries


class WithRatingTable(WithScorecard):
    """These need a log link. A prediction is the base rate × its relativities × its exposure."""

    def _portfolio(self, X: Any, sample_weight: Any, init_score: Any) -> Portfolio | None:
        if X is None:
            return None
        frame = self._frame(X)
        weights = row_weights(self._model, X, len(frame), sample_weight, warns=True)
        return Portfolio.of(
            self._model, frame, weights, self._own_offset(X, len(frame), init_score)
        )

    def _rerate(self, change: RateChange, note: str) -> RateChange:
        for remark in change.remarks:
            warn(remark)
        if not change.is_empty:
            self._model = drafted(self._model, *change.edits()).saved(str(note))
        return change

    def rating_table(
        self, base_levels: Mapping[str, Label] | None = None, *, all_bands: bool = False
    ) -> pd.DataFrame:
        """Give the base rate, and each band's relativity against its feature's base level.

        Parameters
        ----------
        base_levels : dict, optional
            By feature, a value or a band. By default it is the one that `adjust_rates` last used,
            or else the band with the most exposure.
        all_bands : bool, default=False
            Also list the bands without training rows, such as missing and unseen values.

        Returns
        -------
        DataFrame
            `feature`, `band`, training `exposure`, `relativity`, `rows`, the `observed` rate and
            `is_base`. The first line has the base rate as its relativity. A pair has a line for
            each cell.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True, scaled=False)
        >>> ebm = ExplainableBoostingRegressor(objective="gamma_deviance", bands={"bmi": [25, 30]})
        >>> ebm.fit(X[["bmi"]], y).rating_table()["relativity"].round(1).tolist()[1:]
        [1.0, 1.5, 2.0]
        """
        return rating_table(self._fitted, base_levels).table(all_bands=all_bands)

    def two_way_table(
        self,
        pair: TermKey,
        values: str = "relativity",
        base_levels: Mapping[str, Label] | None = None,
    ) -> pd.DataFrame:
        """Give a pair's relativities, which multiply its two features' own.

        Parameters
        ----------
        pair : str or int
            The name or position of a pair.
        values : {"relativity", "exposure"}, default="relativity"
            What the cells hold.
        base_levels : dict, optional
            As in `rating_table`. The cell of the two base levels is 1.

        Returns
        -------
        DataFrame
            The first feature's bands go down, and the second's across.
        """
        return rating_table(self._fitted, base_levels).two_way(pair, values)

    def adjust_rates(
        self,
        X: TableLike | None = None,
        *,
        lowest: float | None = None,
        highest: float | None = None,
        round_to: float | None = None,
        terms: TermKey | Iterable[TermKey] | None = None,
        base_levels: Mapping[str, Label] | None = None,
        base_rate: float | None = None,
        rebalance: bool = True,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
        note: str = "",
    ) -> RateChange:
        """Cap and round relativities, as edits of this estimator. To preview, use a `copy()`.

        Parameters
        ----------
        X : DataFrame, array or list of rows, optional
            The rows whose total is kept, and whose moves are counted. Without them, the total is
            estimated from each band's training rows.
        lowest, highest : float, optional
            The limits of a relativity, on each side of 1.
        round_to : float, optional
            The step, such as 0.01 or 0.05.
        terms : str, int or list of them, optional
            The terms to cap and round; all by default.
        base_levels : dict, optional
            As in `rating_table`. The model keeps them.
        base_rate : float, optional
            A new base rate, in place of rebalancing.
        rebalance : bool, default=True
            Move the base rate so that the total stays.
        sample_weight, init_score : array-like, optional
            As in `fit`. A model of a table finds its own weight and exposure in X.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        RateChange
            It prints as a summary. Its `changes` are a DataFrame, and its `effect` has the `rows`,
            how many `moved`, `total_before`, `total_after` and the moves `by_size`.
        """
        before = rating_table(self._fitted, base_levels)
        chosen = None if terms is None else one_or_more(terms)
        wanted = Adjustment(lowest, highest, round_to, chosen, base_rate, rebalance)
        portfolio = self._portfolio(X, sample_weight, init_score)
        return self._rerate(RateChange(before, wanted.applied(before, portfolio), portfolio), note)

    def import_rates(
        self,
        path: str | PathLike[str],
        X: TableLike | None = None,
        *,
        rebalance: bool = False,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
        note: str = "",
    ) -> RateChange:
        """Take the rates of an edited workbook, as edits of this estimator.

        Parameters
        ----------
        path : str or path-like
            A workbook that `export("rating", ...)` made of this version of the model.
        X : DataFrame, array or list of rows, optional
            The rows whose moves are counted.
        rebalance : bool, default=False
            Move the base rate so that the total stays, whatever the workbook's is.
        sample_weight, init_score : array-like, optional
            As in `fit`. A model of a table finds its own weight and exposure in X.
        note : str, optional
            The reason, for `edit_history_`. By default it names the file.

        Returns
        -------
        RateChange
            As from `adjust_rates`.

        Raises
        ------
        DataError
            If the workbook cannot be used. It names the bad cells, and nothing is changed.
        """
        entries = read_entries(self._fitted, Path(path))
        portfolio = self._portfolio(X, sample_weight, init_score)
        change = entries.change(self._model, portfolio, rebalance=rebalance)
        return self._rerate(change, note or f"Rates from {Path(path).name}")
