"""What `explain_global` returns."""

from typing import Any

import pandas as pd

from ebm_engine.arrays import Label
from ebm_engine.explain.importance import importance_table
from ebm_engine.explain.pairs import pair_table
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.terms import shape_table
from ebm_engine.model import Model, class_names, class_position, term_position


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
        self, key: str | int | None = None, *, class_label: Label | None = None
    ) -> pd.DataFrame:
        """Tabulate the importances, or one term.

        Parameters
        ----------
        key : str or int, optional
            The name or position of a term. Without one, you get the importances.
        class_label : label, optional
            The class, of three or more; all of them by default.

        Returns
        -------
        DataFrame
            A line for each term, bin or cell.
        """
        model, klass = self._model, class_position(self._model, class_label)
        if key is None:
            return importance_table(model, klass)
        term = model.terms[term_position(self._model, key)]
        table = pair_table if term.is_pair else shape_table
        if klass is not None or not model.is_multiclass:
            return table(model, term, klass or 0).reset_index(drop=True)
        by_class = {name: table(model, term, k) for k, name in enumerate(class_names(model))}
        stacked = pd.concat(by_class, names=["class"]).reset_index(0, allow_duplicates=True)
        return stacked.reset_index(drop=True)

    def visualize(self, key: str | int | None = None, *, class_label: Label | None = None) -> Any:
        """Draw the importances, or one term.

        Parameters
        ----------
        key : str or int, optional
            The name or position of a term. Without one, you get the importances.
        class_label : label, optional
            The class, of three or more. A term is drawn for the first by default.

        Returns
        -------
        plotly.graph_objects.Figure
            The chart.
        """
        position = None if key is None else term_position(self._model, key)
        return plug_in("term")(self._model, position, class_position(self._model, class_label))
