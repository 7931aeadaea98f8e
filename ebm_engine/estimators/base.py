"""What the estimators share."""

from abc import ABC, abstractmethod
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from ebm_engine.arrays import Flags, Floats, InitScore, Ints, Label, Labels, TableLike
from ebm_engine.data import (
    Rows,
    Table,
    checked_formulas,
    checked_offset,
    checked_weights,
    exposure_offset,
    group_codes,
    one_per_row,
    role_column,
    scoring_frame,
    training_frame,
)
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.estimators.attributes import WithFittedAttributes
from ebm_engine.estimators.callbacks import observer_for
from ebm_engine.estimators.formula_inputs import with_own_formulas
from ebm_engine.explain import GlobalExplanation, LocalExplanation
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    ReadOptions,
    Schema,
    Target,
    is_automatic,
    label_position,
)
from ebm_engine.scoring import Outputs, read_for_scoring, score, warn_of_novelty
from ebm_engine.training import (
    BY_FEATURE,
    TrainingSettings,
    loss_for,
    make_choices,
    train,
    with_spread,
)


class BaseEBM(WithFittedAttributes, BaseEstimator, ABC):  # type: ignore[misc]  # scikit-learn has no types
    _sorts_classes = False  # set by `load_model`, for a model whose classes are in another order
    # The first release's pickles lack these.
    outliers = TrainingSettings.outliers
    formulas = smoothness = bands = special = None

    def _store(self, arguments: dict[str, Any]) -> None:
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    @abstractmethod
    def _encode_target(self, y: pd.Series, kept: Flags) -> tuple[Flags, Floats, Labels | None]:
        """Give the rows that count, of those `kept`; their numbers or classes; and the classes."""

    def _target_cells(self, y: Any, rows: int) -> tuple[pd.Series, Target | None]:
        """Give a value for each row, and a description of the target if the values lack one."""
        return one_per_row(y, "y", rows), None

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        init_score: InitScore | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train on a table of numbers, categories and dates, with missing values as they are.

        Parameters
        ----------
        X : pandas or Polars DataFrame, array or list of rows
            The features.
        y : array-like of shape (rows,)
            The target.
        sample_weight : array-like of shape (rows,), optional
            Only the ratios matter. A row of weight zero is as if absent.
        init_score : array-like or fitted estimator, optional
            A known part of each row's score, such as log(exposure). Pass it to `predict` too.
        groups : array-like of shape (rows,), optional
            Rows of one group stay on the same side of every validation split.

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        DataError
            If the rows or the target cannot be used.
        ParameterError
            If a parameter is outside its allowed values.
        """
        rows = self._training_rows(X, y, sample_weight, init_score, groups)
        columns = rows.features.shape[1] - len(rows.schema.formulas)
        settings = self._settings(rows.schema.by_name, columns)
        observer = observer_for(self.callback)
        settings, trials = make_choices(rows, settings, observer)
        if trials and settings.seeks_formulas:
            found = {one.name: one.text for one in trials.formulas}
            settings = replace(settings, formulas=found or None).padded(columns, len(found))
            rows = with_own_formulas(rows, settings)
        fit = train(rows, settings, observer)
        model = replace(fit.model, trials=trials)
        self._model = with_spread(model, rows, fit.out_of_bag, fit.left_out, settings)
        self._sorts_classes = False
        return self

    def _settings(self, by_name: bool = True, columns: int | None = None) -> TrainingSettings:
        """Gather the parameters. A Series goes by position if the columns have no names.

        `columns` counts the features that are not formulas. Without it, they are as they were
        fitted, and so is whatever "auto" chose.
        """
        names = (one.name for one in fields(TrainingSettings) if hasattr(self, one.name))
        given = {name: getattr(self, name) for name in names}
        for name in () if by_name else BY_FEATURE:
            if isinstance(entries := given[name], pd.Series):
                given[name] = entries.reset_index(drop=True)
        if columns is None and self.__sklearn_is_fitted__():
            columns = len(self._model.features) - len(self._model.schema.formulas)
            chosen = (name for name in ("objective", "formulas") if is_automatic(given[name]))
            given |= {name: self._model.settings.get(name) for name in chosen}
        formulas = checked_formulas(given["formulas"])
        return TrainingSettings(**given).padded(columns or 0, len(formulas))

    def _training_rows(self, X: Any, y: Any, weights: Any, init_score: Any, groups: Any) -> Rows:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        frame, by_name = training_frame(X, self.feature_names)
        checked_formulas(self.formulas, frame.columns)
        size, settings = len(frame), self._settings(by_name, frame.shape[1])
        (cells, target), weights = self._target_cells(y, size), checked_weights(weights, size)
        has_weight = np.full(size, True) if weights is None else weights > 0
        kept, values, classes = self._encode_target(cells, has_weight)
        loss = loss_for(settings, classes)
        if loss.is_survival and target is None:
            raise ParameterError("The objective 'cox' is that of ExplainableBoostingSurvival.")
        width = len(classes) if classes is not None and len(classes) > 2 else 1
        offset = checked_offset(init_score, X, (size, width), loss)
        target = target or Target.of(None if cells.name is None else str(cells.name), classes)
        rows = Rows(
            frame if kept.all() else frame[kept],
            Schema(target=target, needs_init_score=offset is not None, by_name=by_name),
            values,
            classes,
            None if weights is None else weights[kept],
            None if offset is None else offset[kept],
            None if groups is None else group_codes(one_per_row(groups, "groups", size)[kept]),
        )
        return with_own_formulas(rows, settings)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _frame(self, X: Any, *, literal: bool = True) -> pd.DataFrame:
        return scoring_frame(self._fitted, X, type(self).__name__, literal=literal)

    def _shown_order(self) -> Ints | None:
        """List the model's classes in the order of `classes_`, if that is not their own."""
        classes = self._fitted.classes
        return np.argsort(classes) if self._sorts_classes and classes is not None else None

    def _shown(self, scores: Floats) -> Floats:
        """Make scores, whose last axis is the model's class axis, follow `classes_`."""
        if (order := self._shown_order()) is None:
            return scores
        return scores[..., order] if self._model.is_multiclass else -scores

    def _given_offset(self, X: Any, rows: int, init_score: Any) -> Floats | None:
        model = self._model
        offset = checked_offset(init_score, X, (rows, len(model.intercept)), model.loss)
        if offset is None or (order := self._shown_order()) is None:
            return offset
        return offset[:, np.argsort(order)] if model.is_multiclass else -offset

    def _offset(self, X: Any, rows: int, init_score: Any) -> Floats | None:
        """Check the `init_score`, or warn if predictions lack a part without one."""
        schema = self._model.schema
        if init_score is None and schema.exposure:
            name = schema.exposure.name
            warn(
                f"The exposure {name!r} is left out, so these predictions are rates per unit of "
                "it. Multiply them by that column, or use score_table."
            )
        elif init_score is None and schema.needs_init_score:
            warn(f"{WITHOUT_INIT_SCORE} Pass init_score.")
        return self._given_offset(X, rows, init_score)

    def _own_offset(self, X: Any, rows: int, init_score: Any, warns: bool = True) -> Floats | None:
        """Give the `init_score`, or else the log of the model's exposure if X has that."""
        model = self._fitted
        exposure = role_column(model, X, model.schema.exposure) if init_score is None else None
        if exposure is not None:
            return exposure_offset(exposure)
        return (self._offset if warns else self._given_offset)(X, rows, init_score)

    def _outputs(self, X: Any, init_score: Any) -> Outputs:
        frame = self._frame(X)
        outputs = score(self._model, frame, self._offset(X, len(frame), init_score))
        warn_of_novelty(self._model, frame, outputs.bins)
        return outputs

    def _without_lone_class(self, table: Floats) -> Floats:
        return table if self._model.is_multiclass else table[..., 0]

    def predict(self, X: TableLike, init_score: InitScore | None = None) -> Labels:
        """Predict each row's class, or its expected target.

        A model with an exposure predicts the rate, and warns of that. `score_table` applies it.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        ndarray of shape (rows,)
            The predictions.
        """
        return self._outputs(X, init_score).values

    def eval_terms(self, X: TableLike) -> Floats:
        """Give each term's contribution to each row's score.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.

        Returns
        -------
        ndarray of shape (rows, terms) or (rows, terms, classes)
            Their sum over the terms, plus `intercept_`, is the score.
        """
        frame = self._frame(X)
        warn_of_novelty(self._model, frame, bins := self._model.bins(frame))
        return self._without_lone_class(self._shown(self._model.contributions(bins, len(frame))))

    def contributions(
        self,
        X: TableLike,
        by: str = "term",
        scale: str = "score",
        *,
        class_label: Label | None = None,
        init_score: InitScore | None = None,
    ) -> pd.DataFrame:
        """Split each row's prediction into a baseline and what each term, feature or group adds.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. A model of a table finds its own exposure here.
        by : {"term", "feature", "group"}, default="term"
            A pair is shared equally between its two features. `set_groups` makes groups.
        scale : {"score", "outcome"}, default="score"
            A row adds up to its score, or to the predicted amount or the class's probability.
        class_label : label, optional
            The class: by default the second of two, or each row's predicted one among more.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        DataFrame
            `baseline`, which is the prediction with no contributions at the row's own exposure or
            `init_score`, and then a column for each term, feature or group.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
        >>> ebm = ExplainableBoostingRegressor(objective="gamma_deviance").fit(X[:300], y[:300])
        >>> parts = ebm.contributions(X, by="feature", scale="outcome")
        >>> bool(abs(parts.sum(axis=1) - ebm.predict(X)).max() < 1e-9)
        True
        """
        model, frame = self._fitted, self._frame(X)
        if class_label is not None and model.classes is None:
            raise ParameterError(
                "class_label needs a classifier, and this model predicts a number."
            )
        wanted = None if class_label is None else label_position(model, class_label)
        if wanted is None and model.is_binary and self._shown_order() is not None:
            wanted = 0  # which `classes_` has second
        outputs = score(model, frame, self._own_offset(X, len(frame), init_score))
        warn_of_novelty(model, frame, outputs.bins)
        found = outputs.break_down(by, scale, wanted if model.is_multiclass else None)
        if model.is_binary and wanted == 0:
            found = found.of_first_class()
        return pd.DataFrame(
            np.column_stack([found.baseline, found.effects]),
            X.index if isinstance(X, pd.DataFrame) else None,
            ["baseline", *(part.name for part in found.parts)],
        )

    def term_importances(self, importance_type: str = "avg_weight") -> Floats:
        """Measure how much each term matters.

        Parameters
        ----------
        importance_type : {"avg_weight", "min_max"}, default="avg_weight"
            The weighted mean absolute contribution over the training rows, or the scores' range.

        Returns
        -------
        ndarray of shape (terms,)
            The importances, in the order of `term_names_`.
        """
        model = self._fitted
        if importance_type == "min_max":
            ranges = [np.ptp(term.scores[term.counts > 0], axis=0).mean() for term in model.terms]
            return np.array(ranges)
        if importance_type != "avg_weight":
            raise ParameterError(
                f"importance_type must be 'avg_weight' or 'min_max', not {importance_type!r}."
            )
        return model.importances()

    def explain_global(self, name: str | None = None) -> GlobalExplanation:
        """Explain the model by its terms.

        Parameters
        ----------
        name : str, optional
            A title for `show`.

        Returns
        -------
        GlobalExplanation
            The importance of every term, and each term's table.
        """
        return GlobalExplanation(self._fitted, name)

    def explain_local(
        self,
        X: TableLike,
        y: ArrayLike | None = None,
        name: str | None = None,
        init_score: InitScore | None = None,
    ) -> LocalExplanation:
        """Explain how each row's score adds up.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            The rows. Named columns are matched by name, and extra ones are ignored.
        y : array-like of shape (rows,), optional
            The actual values, which are shown beside the predictions.
        name : str, optional
            A title for `show`.
        init_score : array-like or fitted estimator, optional
            The known part of each row's score, as in `fit`. It takes the place of any exposure.

        Returns
        -------
        LocalExplanation
            Each row's contributions.
        """
        frame = self._frame(X)
        actual = None if y is None or self._model.is_survival else one_per_row(y, "y", len(frame))
        offset = self._offset(X, len(frame), init_score)
        return LocalExplanation(self._model, frame, actual, offset, name)

    def read_for_scoring(self, path: str | PathLike[str], **overrides: Any) -> Table:
        """Read a file as the training file was read.

        Parameters
        ----------
        path : str or path-like
            The file.
        **overrides
            The keywords of `read_table`.

        Returns
        -------
        Table
            Its `frame` has the features, and any exposure.
        """
        return read_for_scoring(self._fitted, Path(path), ReadOptions(**overrides))
