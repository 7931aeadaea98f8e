"""`Performance`, the tables that `evaluate` gives of a model's results on some rows."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import Flags, Floats, Label
from ebm_engine.errors import ParameterError
from ebm_engine.evaluation.metrics import WHY_UNDEFINED, differences, roc_area
from ebm_engine.evaluation.performance.coverage import below_table, coverage_table
from ebm_engine.evaluation.performance.curves import calibration_table, curve_table
from ebm_engine.evaluation.performance.groups import (
    class_figures,
    gap_table,
    group_table,
    slice_table,
)
from ebm_engine.evaluation.performance.judging import Judging
from ebm_engine.evaluation.performance.segments import segments
from ebm_engine.evaluation.performance.survival import risk_calibration, risk_group_curves
from ebm_engine.model import USUAL_LEVEL, at_horizon, at_level, class_names
from ebm_engine.scoring import Predictions
from ebm_engine.text import level_name


class Performance(Judging):
    """A model's results on some rows, as tables. `evaluate` makes one.

    Figures are weighted, and `rows` columns are plain counts. Intervals are at 95%.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ebm_engine import ExplainableBoostingClassifier, evaluate
    >>> X, y = load_breast_cancer(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingClassifier(interactions=0).fit(X[:400], y[:400])
    >>> int(evaluate(ebm, X[400:], y[400:]).confusion().to_numpy().sum())
    169
    """

    def __repr__(self) -> str:
        return f"<Performance on {len(self._rows):,} rows>"

    def _against_the_rest(self, label: Any) -> tuple[Flags, Floats, Floats]:
        klass, rows = self._klass(label), self._rows
        return (
            rows.codes == klass,
            self._outputs.probabilities[:, klass],
            rows.weights_or_ones,
        )

    def metrics(self) -> pd.DataFrame:
        """Measure the model.

        Returns
        -------
        DataFrame
            A line for each metric, with its bootstrap interval, and why if it is undefined.
        """
        found = differences(self._rows, [self._outputs])[0][0]
        table = pd.DataFrame(
            [asdict(one) for one in found.values()], pd.Index(found, name="metric")
        )
        reasons = [WHY_UNDEFINED.get(name, "it overflows") for name in found]
        return table.assign(note=np.where(np.isfinite(table["value"]), "", reasons))

    def curves(self, class_label: Label | None = None) -> pd.DataFrame:
        """Trace the ROC, precision-recall and lift curves.

        Parameters
        ----------
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            A line for each distinct probability, from the highest.
        """
        return curve_table(*self._against_the_rest(class_label))

    def calibration(self, class_label: Label | None = None) -> pd.DataFrame:
        """Set the probabilities against what happened.

        Parameters
        ----------
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            The mean probability and the observed rate, in up to ten bands.
        """
        return calibration_table(*self._against_the_rest(class_label))

    def confusion(self, cutoff: float | None = None) -> pd.DataFrame:
        """Count the rows by actual and predicted class.

        Parameters
        ----------
        cutoff : float, optional
            The cut-off of two classes; the model's own by default.

        Returns
        -------
        DataFrame
            Actual classes down, and predicted ones across.
        """
        self._klass(None)
        outputs = self._outputs if cutoff is None else self._outputs.at_cutoff(cutoff)
        size = len(names := class_names(self._model))
        cells = np.bincount(self._rows.codes * size + outputs.class_positions, minlength=size**2)
        return pd.DataFrame(
            cells.reshape(size, size),
            pd.Index(names, name="actual"),
            pd.Index(names, name="predicted"),
        )

    def per_class(self) -> pd.DataFrame:
        """Set each class against the rest.

        Returns
        -------
        DataFrame
            Each class's AUC, error rates, precision and calibration.
        """
        self._klass(None)
        predicted, lines = self._outputs.class_positions, []
        for klass, name in enumerate(class_names(self._model)):
            actual, probability, weights = self._against_the_rest(name)
            area = roc_area(actual, probability, weights[None])[0]
            figures = class_figures(actual, predicted == klass, probability, weights)
            lines.append({"class": name, "rows": int(actual.sum()), "auc": area, **figures})
        return pd.DataFrame(lines)

    def residuals(self) -> pd.DataFrame:
        """List a regression's errors.

        Returns
        -------
        DataFrame
            Each row's actual and predicted value, and the first less the second.
        """
        if self._model.predicts_chances:
            what = "a time to an event" if self._model.is_survival else "a class"
            raise ParameterError(f"Residuals need a regressor, and this model predicts {what}.")
        actual, predicted = self._rows.values, self._outputs.values
        return pd.DataFrame(
            {"actual": actual, "predicted": predicted, "residual": actual - predicted},
            None if self._kept.all() else np.flatnonzero(self._kept),
        )

    def coverage(self, level: float = USUAL_LEVEL, groups: int = 5) -> pd.DataFrame:
        """Count the targets that lie within their prediction intervals.

        Parameters
        ----------
        level : float, default=0.9
            The intervals' level.
        groups : int, default=5
            The number of equal groups, by size of prediction.

        Returns
        -------
        DataFrame
            For each `group` and then for "all": the predictions `from` and `to`, the share that is
            `covered` with its 95% interval, the shares `below` and `above`, and the mean `width`.
        """
        outputs = replace(self._outputs, model=at_level(self._model, level))
        return coverage_table(self._rows, outputs, groups)

    def share_below(self, groups: int = 5) -> pd.DataFrame:
        """Count the targets at or below their predictions, which checks a percentile.

        Parameters
        ----------
        groups : int, default=5
            The number of equal groups, by size of prediction.

        Returns
        -------
        DataFrame
            For each `group` and then for "all": the share `below` with its 95% interval, and the
            part of it that is `equal` to the prediction.
        """
        if self._model.predicts_chances:
            raise ParameterError("Only a model that predicts a number has rows below it.")
        return below_table(self._rows, self._outputs, groups)

    def risk_calibration(self, time: float | None = None, groups: int = 5) -> pd.DataFrame:
        """Set a survival model's risks beside those that were observed, allowing for censoring.

        Parameters
        ----------
        time : float, optional
            The time by which risks are taken. By default it is the model's horizon.
        groups : int, default=5
            The number of equal groups, from the lowest risk.

        Returns
        -------
        DataFrame
            Each `group`'s `rows`, `events`, mean `predicted` risk, and the `observed` one with its
            95% interval. That is missing if the group was not followed so long.
        """
        predictions = Predictions(at_horizon(self._model, time), self._outputs.scores)
        return risk_calibration(self._rows, predictions, groups)

    def kaplan_meier(self, groups: int = 3) -> pd.DataFrame:
        """Estimate the survival of groups of rows, by a survival model's risk.

        Parameters
        ----------
        groups : int, default=3
            The number of equal groups, from the lowest risk.

        Returns
        -------
        DataFrame
            For each `group` and `time`: the rows `at_risk`, the `survival` with its `lower` and
            `upper` end at 95%, and the mean survival that was `predicted`.
        """
        return risk_group_curves(self._rows, self._outputs, groups)

    def worst_slices(self, most: int = 10) -> pd.DataFrame:
        """Find where the loss is measurably above the overall one.

        Parameters
        ----------
        most : int, default=10
            The most slices to give.

        Returns
        -------
        DataFrame
            Each feature's worst level or range, the worst first.
        """
        return slice_table(self._rows, self._outputs, most)

    def by_group(self, column: str | ArrayLike, class_label: Label | None = None) -> pd.DataFrame:
        """Measure each level or range of a column.

        Parameters
        ----------
        column : str or array-like of shape (rows,)
            A column of `X`, or a value for each row.
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            Selection rates, error rates and calibration; for a number, means and errors.
        """
        klass = self._any_klass(class_label)
        return group_table(self._rows, self._outputs, segments(self._column(column)), klass)

    def gap(
        self, column: str | ArrayLike, first: Label, second: Label, class_label: Label | None = None
    ) -> pd.DataFrame:
        """Split the gap between two groups' mean scores exactly into terms.

        `explain_change` splits the gap in their mean predictions, in the outcome's units.

        Parameters
        ----------
        column : str or array-like of shape (rows,)
            A column of `X`, or a value for each row.
        first, second : label
            The groups, named as `by_group` names them.
        class_label : label, optional
            The class that is set against the rest: the positive one of two, or the first of more.

        Returns
        -------
        DataFrame
            Each term's mean in both groups, and the gap, the largest first.
        """
        groups = segments(self._column(column))
        klass = self._klass(class_label) if self._model.is_multiclass else 0
        sides = (groups.rows(level_name(label)) for label in (first, second))
        return gap_table(self._rows, self._outputs, next(sides), next(sides), klass)
