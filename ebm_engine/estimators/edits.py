"""The methods that edit a fitted estimator."""

import math
from copy import deepcopy
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ebm_engine.editing import drafted, span_of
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
    """Each edit changes this estimator, adds to `edit_history_` with its `note`, and returns it.

    A `term` is a name or a position. `where` is (low, high) with None for an open end, one value,
    a list of levels, or NaN for missing values; an edit covers the whole bins that these fall in.
    The intercept then takes up the change in the term's mean. With three or more classes,
    `class_label` picks the class.
    """

    _model: Model

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _revise(self, edits: list[Edit], note: str) -> Self:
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
        self, term: Any, increasing: bool | str = "auto", *, where: Any = None, note: str = ""
    ) -> Self:
        """Make the whole prediction, pairs included, only rise or only fall with a feature.

        "auto" follows the shape's overall trend. The missing score and the weighted mean stay.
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
        self, term: Any, where: Any = None, *, class_label: Any = None, note: str = ""
    ) -> Self:
        """Draw a straight line from the range's first bin to its last."""
        return self._edit_shape(INTERPOLATE, term, where, class_label, note)

    def smooth(
        self, term: Any, where: Any = None, *, class_label: Any = None, note: str = ""
    ) -> Self:
        """Even out the range's wiggles. Repeat it for more."""
        return self._edit_shape(SMOOTH, term, where, class_label, note)

    def flatten(
        self, term: Any, where: Any = None, *, class_label: Any = None, note: str = ""
    ) -> Self:
        """Give these values their weighted mean score."""
        return self._edit_shape(FLATTEN, term, where, class_label, note)

    def shift(
        self,
        term: Any,
        amount: float,
        where: Any = None,
        *,
        class_label: Any = None,
        note: str = "",
    ) -> Self:
        """Add to these values' scores."""
        return self._edit_shape(SHIFT, term, where, class_label, note, amount)

    def set_score(
        self, term: Any, score: float, where: Any = None, *, class_label: Any = None, note: str = ""
    ) -> Self:
        """Give these values one score."""
        return self._edit_shape(SET, term, where, class_label, note, score)

    def set_missing_score(
        self, term: Any, score: float, *, class_label: Any = None, note: str = ""
    ) -> Self:
        """Give missing values this score."""
        return self._edit_shape(SET, term, math.nan, class_label, note, score)

    def zero_region(
        self,
        term: Any,
        first: Any = None,
        second: Any = None,
        *,
        class_label: Any = None,
        note: str = "",
    ) -> Self:
        """Zero a pair's cells. `first` and `second` are a `where` for each of its features.

        A side that is left out covers every value, and missing ones too.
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

    def remove_terms(self, terms: Any, *, note: str = "") -> Self:
        """Remove a term, or a list of them. The estimator takes the same columns as before."""
        model = self._fitted
        keys = terms if hasattr(terms, "__iter__") and not isinstance(terms, str) else [terms]
        chosen = dict.fromkeys(model.terms[term_position(model, key)].features for key in keys)
        names = (tuple(model.features[at].name for at in features) for features in chosen)
        return self._revise([Edit(REMOVE, features) for features in names], note)

    def copy(self) -> Self:
        """A fitted copy, which can be edited while this one stays."""
        return deepcopy(self)

    @property
    def edit_history_(self) -> pd.DataFrame:
        """A line for each edit: `when`, the `note`, and the `change` in words."""
        lines = [
            (revision.when, revision.note, change)
            for revision in self._fitted.revisions
            for change in revision.changes
        ]
        return pd.DataFrame(lines, columns=["when", "note", "change"])


def _trend(model: Model, position: int) -> float:
    """The covariance of the score with the feature's rank, over the training rows."""
    if (main := model.main_term(position)) is None:
        raise ParameterError("This feature has no shape to follow. Pass increasing=True or False.")
    cell_weights = main.cell_weights[1:]
    return float(
        np.sum(
            cell_weights
            * (cell_weights.cumsum() - cell_weights / 2 - cell_weights.sum() / 2)
            * main.scores[1:, 0]
        )
    )
