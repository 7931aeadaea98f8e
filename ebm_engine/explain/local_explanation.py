"""What `explain_local` returns."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Label
from ebm_engine.errors import ParameterError
from ebm_engine.explain.global_explanation import GlobalExplanation
from ebm_engine.explain.lines import term_lines
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.rows import RowAccount, account_for_row, reasons_sentence
from ebm_engine.model import Model, class_names, class_position
from ebm_engine.scoring import score, warn_of_novelty


class LocalExplanation:
    """Some rows' scores, term by term. `explain_local` makes one.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> parts = ebm.explain_local(X[:1]).to_frame()["contribution"]
    >>> bool(abs(parts.sum() - ebm.predict(X[:1])[0]) < 1e-9)
    True
    """

    def __init__(
        self,
        model: Model,
        frame: pd.DataFrame,
        actual: pd.Series | None = None,
        offset: Floats | None = None,
        name: str | None = None,
    ) -> None:
        self._model, self._frame, self._actual, self._offset = model, frame.copy(), actual, offset
        self._outputs = score(model, self._frame, offset)
        warn_of_novelty(model, frame, self._outputs.bins)
        self.name = name

    def __len__(self) -> int:
        return len(self._frame)

    def __repr__(self) -> str:
        return f"<LocalExplanation of {len(self)} rows>"

    def _account(self, row: int, klass: int | None) -> RowAccount:
        if not (isinstance(row, Integral) and 0 <= row < len(self)):
            raise ParameterError(
                f"key must be a row's position, 0 to {len(self) - 1}, not {row!r}."
            )
        offset = None if self._offset is None else self._offset[[row]]
        return account_for_row(score(self._model, self._frame.iloc[[row]], offset), klass)

    def _actual_at(self, row: int) -> Any:
        return None if self._actual is None else self._actual.iloc[row]

    def to_frame(self, key: int | None = None, *, class_label: Label | None = None) -> pd.DataFrame:
        """Tabulate the contributions.

        Parameters
        ----------
        key : int, optional
            A row's position; every row by default.
        class_label : label, optional
            The class, of three or more; the predicted one by default.

        Returns
        -------
        DataFrame
            A line for each row and term, and for the intercept. A row's lines sum to its score.
        """
        model, klass = self._model, class_position(self._model, class_label)
        outputs = self._outputs if key is None else self._account(key, klass).outputs
        classes = outputs.scores.argmax(axis=1) if klass is None else np.full(len(outputs), klass)
        first, rows = {"intercept": model.intercept[classes]}, np.arange(len(outputs))
        if outputs.offset is not None:
            first["init_score"] = outputs.offset[rows, classes]
        table = term_lines(outputs, classes, first).reset_index(drop=True)
        each = len(first) + len(model.terms)
        if model.is_multiclass:
            table.insert(0, "class", pd.Index(class_names(model)).take(classes.repeat(each)))
        table.insert(0, "row", rows.repeat(each) + (key or 0))
        return table

    def describe(self, key: int = 0, *, class_label: Label | None = None) -> str:
        """Put one row's main reasons into words.

        Parameters
        ----------
        key : int, default=0
            The row's position.
        class_label : label, optional
            The class, of three or more; the predicted one by default.

        Returns
        -------
        str
            A sentence.
        """
        account = self._account(key, class_position(self._model, class_label))
        return reasons_sentence(self._model, account)

    def visualize(self, key: int = 0, *, class_label: Label | None = None) -> Any:
        """Draw one row's contributions.

        Parameters
        ----------
        key : int, default=0
            The row's position.
        class_label : label, optional
            The class, of three or more; the predicted one by default.

        Returns
        -------
        plotly.graph_objects.Figure
            The chart.
        """
        account = self._account(key, class_position(self._model, class_label))
        return plug_in("row")(self._model, account, self._actual_at(key))


# These are for the dashboard's `show`. As methods, they would be part of the public API.


def explained_model(explanation: GlobalExplanation | LocalExplanation) -> Model:
    return explanation._model


def explained_row(explanation: LocalExplanation, row: int) -> tuple[list[RowAccount], Any]:
    """Give the row's account for each class that has a score, and its actual value if known."""
    classes = range(len(explanation._model.intercept))
    return [explanation._account(row, klass) for klass in classes], explanation._actual_at(row)
