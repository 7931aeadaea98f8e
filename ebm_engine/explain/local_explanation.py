"""What `explain_local` returns."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Label
from ebm_engine.errors import ParameterError
from ebm_engine.explain.global_explanation import GlobalExplanation
from ebm_engine.explain.lines import contribution_lines
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.row_sentences import reasons_sentence
from ebm_engine.explain.rows import RowAccount, account_for_row
from ebm_engine.model import BY_TERM, Model, class_names, class_position
from ebm_engine.scoring import Outputs, ReasonStyle, reason_style, score, warn_of_novelty, weighed


class LocalExplanation:
    """Why some rows got their predictions. `explain_local` makes one.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> parts = ebm.explain_local(X[:1]).to_frame()["contribution"]
    >>> bool(abs(parts.sum() - ebm.predict(X[:1])[0]) < 1e-9)
    True
    >>> raising = ebm.explain_local(X[:1]).to_frame(scale="outcome", toward="up")
    >>> bool(raising["contribution"].min() > 0)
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

    def _row(self, row: int) -> Outputs:
        if not (isinstance(row, Integral) and 0 <= row < len(self)):
            raise ParameterError(
                f"key must be a row's position, 0 to {len(self) - 1}, not {row!r}."
            )
        offset = None if self._offset is None else self._offset[[row]]
        return score(self._model, self._frame.iloc[[row]], offset)

    def _account(self, row: int, klass: int | None, style: ReasonStyle | None = None) -> RowAccount:
        return account_for_row(self._row(row), klass, style)

    def _actual_at(self, row: int) -> Any:
        return None if self._actual is None else self._actual.iloc[row]

    def _asked(
        self, class_label: Label | None, by: str | None, scale: str | None, toward: Label | None
    ) -> tuple[int | None, ReasonStyle | None]:
        if class_label is not None and toward is not None:
            raise ParameterError("toward names the class, so leave out class_label.")
        style = reason_style(self._model, by, scale, toward)
        if style and toward is not None:
            return style.class_on_axis(self._model), style
        return class_position(self._model, class_label), style

    def to_frame(
        self,
        key: int | None = None,
        *,
        class_label: Label | None = None,
        by: str | None = None,
        scale: str | None = None,
        toward: Label | None = None,
    ) -> pd.DataFrame:
        """Tabulate the contributions.

        Parameters
        ----------
        key : int, optional
            A row's position; every row by default.
        class_label : label, optional
            The class, of three or more; the predicted one by default.
        by : {"term", "feature", "group"}, optional
            What a contribution belongs to: a term by default, and a feature with `toward`.
        scale : {"score", "outcome"}, optional
            The score's scale by default, or that of the predicted amount or the probability.
        toward : label, "up" or "down", optional
            Keep only what pushes toward this class, or that way for a number.

        Returns
        -------
        DataFrame
            A line for each row and term, and for the intercept. A row's lines sum to its score.
            With `by` or `scale`, one `baseline` line stands for the intercept and any `init_score`,
            and the lines sum to the score or to the prediction. With `toward` there is no baseline.
        """
        model, (klass, style) = self._model, self._asked(class_label, by, scale, toward)
        outputs = self._outputs if key is None else self._row(key)
        classes = outputs.scores.argmax(axis=1) if klass is None else np.full(len(outputs), klass)
        rows = np.arange(len(outputs))
        if style is None:
            first = {"intercept": model.intercept[classes]}
            if outputs.offset is not None:
                first["init_score"] = outputs.offset[rows, classes]
            effects = outputs.contributions()[rows, :, classes]
            table = contribution_lines(outputs, BY_TERM, effects, first)
        else:
            found, strengths = weighed(outputs, style, klass)
            first = {} if style.toward else {"baseline": found.baseline}
            table = contribution_lines(outputs, style.by, found.effects, first)
        each = len(table) // max(len(rows), 1)
        if model.is_multiclass:
            table.insert(0, "class", pd.Index(class_names(model)).take(classes.repeat(each)))
        table.insert(0, "row", rows.repeat(each) + (key or 0))
        if style and style.toward:
            table = table[strengths[rows.repeat(each), table.index] > 0]
        return table.reset_index(drop=True)

    def describe(
        self,
        key: int = 0,
        *,
        class_label: Label | None = None,
        by: str | None = None,
        scale: str | None = None,
        toward: Label | None = None,
    ) -> str:
        """Put one row's main reasons into words.

        Parameters
        ----------
        key : int, default=0
            The row's position.
        class_label : label, optional
            The class, of three or more; the predicted one by default.
        by : {"term", "feature", "group"}, optional
            What a contribution belongs to: a term by default, and a feature with `toward`.
        scale : {"score", "outcome"}, optional
            The score's scale by default, or that of the predicted amount or the probability.
        toward : label, "up" or "down", optional
            Keep only what pushes toward this class, or that way for a number.

        Returns
        -------
        str
            A sentence. With `by`, `scale` or `toward`, another gives the prediction first.
        """
        return reasons_sentence(self._account(key, *self._asked(class_label, by, scale, toward)))

    def visualize(
        self,
        key: int = 0,
        *,
        class_label: Label | None = None,
        by: str | None = None,
        scale: str | None = None,
        toward: Label | None = None,
    ) -> Any:
        """Draw one row's contributions.

        Parameters
        ----------
        key : int, default=0
            The row's position.
        class_label : label, optional
            The class, of three or more; the predicted one by default.
        by : {"term", "feature", "group"}, optional
            What a contribution belongs to: a term by default, and a feature with `toward`.
        scale : {"score", "outcome"}, optional
            The score's scale by default, or that of the predicted amount or the probability.
        toward : label, "up" or "down", optional
            Keep only what pushes toward this class, or that way for a number.

        Returns
        -------
        plotly.graph_objects.Figure
            The chart. With `by`, `scale` or `toward`, the baseline is a line and not a bar.
        """
        account = self._account(key, *self._asked(class_label, by, scale, toward))
        return plug_in("row")(self._model, account, self._actual_at(key))


# These are for the dashboard's `show`. As methods, they would be part of the public API.


def explained_model(explanation: GlobalExplanation | LocalExplanation) -> Model:
    return explanation._model


def explained_row(
    explanation: LocalExplanation, row: int, style: ReasonStyle | None
) -> tuple[list[RowAccount], Any]:
    """Give the row's account for each class that has a score, and its actual value if known."""
    classes = range(len(explanation._model.intercept))
    return [explanation._account(row, klass, style) for klass in classes], explanation._actual_at(
        row
    )
