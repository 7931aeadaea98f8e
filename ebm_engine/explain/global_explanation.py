"""What `explain_global` returns."""

import warnings
from datetime import date, time, timedelta
from typing import Any

import pandas as pd

from ebm_engine.arrays import Label
from ebm_engine.errors import ParameterError
from ebm_engine.explain.contrasts import why_no_interval
from ebm_engine.explain.importance import importance_table, influence_table
from ebm_engine.explain.pairs import pair_table
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.references import Reference, reference_of
from ebm_engine.explain.terms import shape_table, why_no_predictions
from ebm_engine.model import (
    BY_TERM,
    DIVISIONS,
    SCALES,
    SCORE,
    Model,
    check_choice,
    class_names,
    class_position,
    term_position,
)


class GlobalExplanation:
    """A model's terms, as tables and charts. `explain_global` makes one.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> ebm.explain_global().to_frame().columns.tolist()
    ['term', 'kind', 'importance']
    """

    def __init__(self, model: Model, name: str | None = None) -> None:
        self._model, self.name = model, name

    def __repr__(self) -> str:
        return f"<GlobalExplanation of {len(self._model.terms)} terms>"

    def to_frame(
        self,
        key: str | int | None = None,
        *,
        class_label: Label | None = None,
        reference: Label | date | time | timedelta | None = None,
        whole_model: bool = False,
        by: str = "term",
        scale: str = "score",
    ) -> pd.DataFrame:
        """Tabulate the importances, or one term.

        Parameters
        ----------
        key : str or int, optional
            The name or position of a term. Without one, you get the importances.
        class_label : label, optional
            The class, of three or more; all of them by default.
        reference : level or value, optional
            Give a feature's scores and their 95% interval against this, whose own are zero. NaN
            is the missing values. "auto" is the level with the most rows or exposure, or a
            number's commonest value or else its median. The interval is NaN for edited bins, and
            for a model of the first release, which warns.
        whole_model : bool, default=False
            Add the whole model's mean prediction for each line's training rows, as `predicted`.
            With this or a reference, a rate's means are per unit of the column `exposure`.
        by : {"term", "feature", "group"}, default="term"
            What the importances are of. A feature has half of each of its pairs, and a group is
            measured by its summed contribution. `is_bound` marks a sum of parts that stands in
            for that, as after an edit or for a group that was set without rows.
        scale : {"score", "outcome"}, default="score"
            The units of a feature's or a group's importance.

        Returns
        -------
        DataFrame
            A line for each term, bin or cell.

        Examples
        --------
        >>> import pandas as pd
        >>> from ebm_engine import ExplainableBoostingRegressor
        >>> X = pd.DataFrame({"plan": ["basic", "basic", "plus"] * 100})
        >>> ebm = ExplainableBoostingRegressor().fit(X, [10, 12, 31] * 100)
        >>> ebm.explain_global().to_frame("plan", reference="basic")["score"].round().tolist()
        [0.0, 20.0]
        """
        model, klass = self._model, class_position(self._model, class_label)
        position, against = self._chosen(key, reference, whole_model)
        self._check_importances(key, by, scale)
        if by != BY_TERM:
            sizes = influence_table(model, by, scale, klass)
            return sizes[[by, "importance", "is_bound"]].reset_index(drop=True)
        if position is None:
            return importance_table(model, klass)
        term, found = model.terms[position], None if against is None else against.bin
        for why in why_no_interval(term, found), whole_model and why_no_predictions(term):
            if why:
                warnings.warn(why, stacklevel=2)

        def table(one: int) -> pd.DataFrame:
            if term.is_pair:
                return pair_table(model, term, one, whole_model=whole_model)
            return shape_table(model, term, one, found, whole_model)

        if klass is not None or not model.is_multiclass:
            return table(klass or 0).reset_index(drop=True)
        by_class = {name: table(k) for k, name in enumerate(class_names(model))}
        stacked = pd.concat(by_class, names=["class"]).reset_index(0, allow_duplicates=True)
        return stacked.reset_index(drop=True)

    def visualize(
        self,
        key: str | int | None = None,
        *,
        class_label: Label | None = None,
        reference: Label | date | time | timedelta | None = None,
        whole_model: bool = False,
        cut_tails: bool | None = None,
        by: str = "term",
        scale: str = "score",
    ) -> Any:
        """Draw the importances, or one term.

        Parameters
        ----------
        key : str or int, optional
            The name or position of a term. Without one, you get the importances.
        class_label : label, optional
            The class, of three or more. A term is drawn for the first by default.
        reference : level or value, optional
            As in `to_frame`. The shape is then drawn as an odds ratio, a relativity or a
            difference or, for three or more classes, as a change in the class's chance.
        whole_model : bool, default=False
            Also draw what the whole model predicts for the training rows, and what was observed.
            A pair is drawn as those instead, and latitude with longitude as a map.
        cut_tails : bool, optional
            Keep values that few rows have from setting a shape's axes. By default that is done
            when there is a reference.
        by : {"term", "feature", "group"}, default="term"
            As in `to_frame`.
        scale : {"score", "outcome"}, default="score"
            As in `to_frame`.

        Returns
        -------
        plotly.graph_objects.Figure
            The chart.
        """
        position, against = self._chosen(key, reference, whole_model)
        is_cut = against is not None if cut_tails is None else cut_tails
        klass = class_position(self._model, class_label)
        self._check_importances(key, by, scale)
        draw = plug_in("term")
        return draw(self._model, position, klass, against, whole_model, is_cut, by, scale)

    def _check_importances(self, key: str | int | None, by: str, scale: str) -> None:
        check_choice("by", by, DIVISIONS)
        check_choice("scale", scale, SCALES)
        if key is not None and (by, scale) != (BY_TERM, SCORE):
            raise ParameterError("by and scale are for the importances, so name no term.")
        if scale == SCORE or self._model.loss.link.is_additive:
            return
        if by == BY_TERM:
            raise ParameterError("Importances on the outcome's scale are by 'feature' or 'group'.")
        if not self._model.influences:
            raise ParameterError(
                "This model's importances were not measured on the outcome's scale, as it was "
                "edited or is of the first release. set_groups(ebm.groups_, X) measures them."
            )

    def _chosen(
        self, key: str | int | None, reference: Any, whole_model: bool
    ) -> tuple[int | None, Reference | None]:
        """Find the term's position, and its reference."""
        if key is None:
            if reference is not None or whole_model:
                raise ParameterError("reference and whole_model are for one term, so name it.")
            return None, None
        position = term_position(self._model, key)
        if reference is None:
            return position, None
        return position, reference_of(self._model, self._model.terms[position], reference)
