"""The methods that edit a fitted estimator."""

import math
from collections.abc import Iterable
from copy import deepcopy
from numbers import Real
from typing import Any, Self

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ebm_engine.arrays import Label, TermKey, Where
from ebm_engine.data import one_or_more
from ebm_engine.editing import Draft, drafted, span_of
from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    FLATTEN,
    INTERPOLATE,
    MONOTONIZE,
    REMOVE,
    SET,
    SHIFT,
    SMOOTH,
    Edit,
    Model,
    Span,
    class_position,
    term_position,
)


class Editable:
    """Each edit changes this estimator, and adds to `edit_history_`.

    An edit covers the whole bins that its values fall in. The intercept then takes up the change in
    the term's mean.
    """

    _model: Model

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _revise(self, edits: list[Edit], note: str) -> Self:
        if any(map(Draft(self._fitted).is_changed_by, edits)):
            self._model = drafted(self._fitted, edits).saved(str(note))
        return self

    def _edit_shape(
        self, action: str, term: Any, where: Any, label: Any, note: str, amount: Any = None
    ) -> Self:
        model = self._fitted
        found = model.terms[term_position(model, term)]
        if found.is_pair:
            raise ParameterError(f"{term!r} is a pair. Use zero_region or remove_terms.")
        if action in (SET, SHIFT):
            if not (isinstance(amount, Real) and math.isfinite(amount)):
                raise ParameterError(f"The score must be a finite number, not {amount!r}.")
            if model.is_multiclass and label is None:
                raise ParameterError("Say which class's score to change, with class_label.")
        feature, klass = model.features[found.features[0]], class_position(model, label)
        edit = Edit(action, (feature.name,), (span_of(feature, where),), float(amount or 0), klass)
        return self._revise([edit], note)

    def monotonize(
        self,
        term: TermKey,
        increasing: bool | str = "auto",
        *,
        where: Where | None = None,
        note: str = "",
    ) -> Self:
        """Make the whole prediction, pairs included, only rise or only fall with a feature.

        The score of missing values and the weighted mean stay as they are.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        increasing : bool or "auto", default="auto"
            The direction. "auto" follows the shape's overall trend.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        note : str, optional
            The reason, for `edit_history_`.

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
        >>> scores = ebm.monotonize("bmi", True).explain_global().to_frame("bmi")["score"]
        >>> scores.is_monotonic_increasing
        True
        """
        model = self._fitted
        names = [feature.name for feature in model.features]
        if isinstance(term, str) and term in names:
            position = names.index(term)
        elif (found := model.terms[term_position(model, term)]).is_pair:
            raise ParameterError(f"{term!r} is a pair. Name one of its features.")
        else:
            position = found.features[0]
        if increasing == "auto":
            increasing = _trend(model, position) >= 0
        if increasing not in (True, False):
            raise ParameterError(f"increasing must be True, False or 'auto', not {increasing!r}.")
        span = span_of(model.features[position], where)
        edit = Edit(MONOTONIZE, (names[position],), (span,), 1 if increasing else -1)
        return self._revise([edit], note)

    def interpolate(
        self,
        term: TermKey,
        where: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Draw a straight line from the range's first bin to its last.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(INTERPOLATE, term, where, class_label, note)

    def smooth(
        self,
        term: TermKey,
        where: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Even out the range's wiggles. Repeat it for more.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(SMOOTH, term, where, class_label, note)

    def flatten(
        self,
        term: TermKey,
        where: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Give some values their weighted mean score.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(FLATTEN, term, where, class_label, note)

    def shift(
        self,
        term: TermKey,
        amount: float,
        where: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Add to some values' scores.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        amount : float
            What is added, on the scale of the score.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(SHIFT, term, where, class_label, note, amount)

    def set_score(
        self,
        term: TermKey,
        score: float,
        where: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Give some values one score.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        score : float
            The new score.
        where : (low, high), value, list of levels or NaN, optional
            The values to change; all by default. None is an open end, and NaN stands for missing.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(SET, term, where, class_label, note, score)

    def set_missing_score(
        self, term: TermKey, score: float, *, class_label: Label | None = None, note: str = ""
    ) -> Self:
        """Give missing values a score.

        Parameters
        ----------
        term : str or int
            The name or position of a main effect.
        score : float
            The new score.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        return self._edit_shape(SET, term, math.nan, class_label, note, score)

    def zero_region(
        self,
        term: TermKey,
        first: Where | None = None,
        second: Where | None = None,
        *,
        class_label: Label | None = None,
        note: str = "",
    ) -> Self:
        """Zero some of a pair's cells.

        Parameters
        ----------
        term : str or int
            The name or position of a pair.
        first, second : (low, high), value, list of levels or NaN, optional
            The values of each feature. A side that is left out covers all, missing ones too.
        class_label : label, optional
            The class, of three or more.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        model = self._fitted
        if not (found := model.terms[term_position(model, term)]).is_pair:
            raise ParameterError(f"{term!r} is not a pair. Use set_score.")
        features = [model.features[position] for position in found.features]
        names = (one.name for one in features)
        spans = (
            Span(missing=True) if where is None else span_of(feature, where)
            for feature, where in zip(features, (first, second), strict=True)
        )
        klass = class_position(model, class_label)
        return self._revise([Edit(SET, tuple(names), tuple(spans), 0.0, klass)], note)

    def remove_terms(self, terms: TermKey | Iterable[TermKey], *, note: str = "") -> Self:
        """Remove terms. The estimator takes the same columns as before.

        Parameters
        ----------
        terms : str, int or list of them
            Their names or positions.
        note : str, optional
            The reason, for `edit_history_`.

        Returns
        -------
        self
            This estimator, which is changed.
        """
        model = self._fitted
        keys = one_or_more(terms)
        chosen = dict.fromkeys(model.terms[term_position(model, key)].features for key in keys)
        names = (tuple(model.features[at].name for at in features) for features in chosen)
        return self._revise([Edit(REMOVE, features) for features in names], note)

    def copy(self) -> Self:
        """Copy the estimator, so that one can be edited while the other stays.

        Returns
        -------
        estimator
            A fitted copy.
        """
        return deepcopy(self)

    @property
    def edit_history_(self) -> pd.DataFrame:
        """Each edit has a line: `when`, the `note`, and the `change` in words."""
        lines = [
            (revision.when, revision.note, change)
            for revision in self._fitted.revisions
            for change in revision.changes
        ]
        return pd.DataFrame(lines, columns=["when", "note", "change"])


def _trend(model: Model, position: int) -> float:
    if (main := model.main_term(position)) is None:
        raise ParameterError("This feature has no shape to follow. Pass increasing=True or False.")
    return main.trend
