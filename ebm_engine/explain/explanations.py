"""What `explain_global` and `explain_local` return."""

from numbers import Integral
from typing import Any

import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.errors import ParameterError
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.rows import RowAccount, account_for_row, reasons_sentence
from ebm_engine.explain.terms import importance_table, pair_table, shape_table
from ebm_engine.model import Model, class_names, class_position, term_position
from ebm_engine.scoring import score, warn_of_novelty


class GlobalExplanation:
    """A model's terms. A `key` is a term's name or position; without one, you get the summary.

    For three or more classes, `class_label` picks the class.
    """

    def __init__(self, model: Model, name: str | None = None) -> None:
        self._model, self.name = model, name

    def __repr__(self) -> str:
        return f"<GlobalExplanation of {len(self._model.terms)} terms>"

    def to_frame(self, key: str | int | None = None, *, class_label: Any = None) -> pd.DataFrame:
        """The importances, or one term's table: of every class, unless `class_label` is given."""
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

    def visualize(self, key: str | int | None = None, *, class_label: Any = None) -> Any:
        """A plotly figure of the importances, or of one term (for the first class by default)."""
        position = None if key is None else term_position(self._model, key)
        return plug_in("term")(self._model, position, class_position(self._model, class_label))


class LocalExplanation:
    """Some rows' scores, term by term. A `key` is a row's position.

    For three or more classes, `class_label` picks the class; the default is the predicted one.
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

    def to_frame(self, key: int | None = None, *, class_label: Any = None) -> pd.DataFrame:
        """A line for each row and term, and for the intercept. A row's lines sum to its score."""
        klass, lines = class_position(self._model, class_label), []
        for row in range(len(self)) if key is None else [key]:
            account = self._account(row, klass)
            fixed = {"intercept": account.intercept, "init_score": account.offset}
            start = pd.DataFrame(
                [(name, "", value, "") for name, value in fixed.items() if value is not None],
                columns=["term", "value", "contribution", "note"],
            )
            table = pd.concat([start, account.terms.drop(columns="rows")])
            if self._model.is_multiclass:
                table.insert(0, "class", class_names(self._model)[account.klass])
            table.insert(0, "row", row)
            lines.append(table)
        return pd.concat(lines, ignore_index=True)

    def describe(self, key: int = 0, *, class_label: Any = None) -> str:
        """One row's main reasons, in a sentence."""
        account = self._account(key, class_position(self._model, class_label))
        return reasons_sentence(self._model, account)

    def visualize(self, key: int = 0, *, class_label: Any = None) -> Any:
        """A plotly figure of one row's contributions."""
        account = self._account(key, class_position(self._model, class_label))
        return plug_in("row")(self._model, account, self._actual_at(key))
