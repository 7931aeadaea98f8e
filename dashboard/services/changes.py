"""The two sides of a change in the mean prediction: sets of a model's rows, or scored files."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from dashboard.services.scored_rows import SETS, ScoredRows
from dashboard.storage import Workspace, WorkspaceError
from dashboard.wording import shortened, time_column
from ebm_engine.arrays import Flags
from ebm_engine.data import likely_time
from ebm_engine.evaluation import (
    Change,
    Ledger,
    Question,
    Segments,
    Side,
    group_title,
    ledger_of,
    ordered_segments,
    periods,
    table_weights,
)
from ebm_engine.model import Model, temporal_kind
from ebm_engine.scoring import score
from ebm_engine.text import MISSING_LABEL

OTHERS, EARLIER = -1, -2
LATEST = "latest"
_RANGES, _MOST_LEVELS = 10, 200


def question_about(model: Model, by: str, chosen_class: int) -> Question:
    return Question(model, by, chosen_class if model.is_multiclass else int(model.is_binary))


def _ledger(question: Question, scored: ScoredRows, is_weighted: bool) -> Ledger:
    model = question.model
    weights = table_weights(model, scored.data) if is_weighted else None
    actual = scored.predictions["actual"].to_numpy(np.float64)
    return ledger_of(question, score(model, scored.data), weights, actual)


@lru_cache(maxsize=2)
def _own_ledger(question: Question, workspace: Workspace, model_id: str) -> Ledger:
    return _ledger(question, ScoredRows.of(workspace, model_id), True)


def change_among(
    workspace: Workspace, model_id: str, question: Question, before: Flags, after: Flags
) -> Change:
    """Compare two sets of the rows of the model's own data set."""
    if not (before.any() and after.any()):
        raise WorkspaceError("One of the two has no rows here. Choose another.")
    ledger = _own_ledger(question, workspace, model_id)
    return Change(question, ledger.side(before), ledger.side(after))


def has_weights(workspace: Workspace, model_id: str, source: str) -> bool:
    """Say whether the rows hold the model's weight. `source` is as for `side_of`."""
    weight = workspace.models.model(model_id).schema.weight
    return weight is not None and weight.name in _rows(workspace, model_id, source).data


@lru_cache(maxsize=64)
def side_of(
    question: Question, workspace: Workspace, model_id: str, source: str, is_weighted: bool
) -> Side:
    """Sum up the training rows, the test rows, the LATEST, or those of the run with this id."""
    scored = _rows(workspace, model_id, source)
    chosen = scored.having(source) if source in SETS else None
    if source == LATEST and (month := last_month(scored)):
        chosen = month[1]
    return _ledger(question, scored, is_weighted).side(chosen)


def last_month(scored: ScoredRows) -> tuple[str, Flags] | None:
    """Name the last month of a dated data set that has several, and mark its rows."""
    name = time_column(scored.model) or likely_time(scored.data, scored.data.columns)
    if name is None or not is_date(scored.data[name]):
        return None
    months = periods(scored.data[name], "month")
    last = _last_period(months)
    return (months.labels[last], months.codes == last) if last > 0 else None


def _last_period(groups: Segments) -> int:
    return len(groups.labels) - 1 - (groups.labels[-1] == MISSING_LABEL)


def _rows(workspace: Workspace, model_id: str, source: str) -> ScoredRows:
    ids = {"model": model_id} | ({} if source in (*SETS, LATEST) else {"scored": source})
    return ScoredRows.at(workspace, ids)


def is_date(column: pd.Series) -> bool:
    return temporal_kind(column) == "date"


@dataclass(frozen=True)
class Division:
    """A Division puts rows in the periods or groups of the column `name`.

    A choice is a group's position, or else OTHERS or EARLIER, which stand against another choice.
    """

    model: Model
    name: str
    groups: Segments
    is_time: bool

    @classmethod
    def of(cls, model: Model, column: pd.Series, period: str) -> "Division":
        if is_date(column):
            return cls(model, str(column.name), periods(column, period), True)
        return cls(model, str(column.name), ordered_segments(column, _RANGES, _MOST_LEVELS), False)

    def choices(self) -> dict[int, str]:
        return {
            at: group_title(self.model, self.name, label)
            for at, label in enumerate(self.groups.labels)
        }

    def starts(self) -> dict[int, str]:
        wholes = {EARLIER: "All the earlier rows"} if self.is_time else {}
        return wholes | {OTHERS: "All the other rows"} | self.choices()

    def usual(self) -> tuple[int, int]:
        """Choose the last two periods, or the two largest groups."""
        labels = self.groups.labels
        if len(labels) < 2:
            return OTHERS, 0
        if self.is_time:
            last = _last_period(self.groups)
            return (last - 1 if last else OTHERS), last
        first, second = sorted(np.argsort(-np.bincount(self.groups.codes), kind="stable")[:2])
        return int(first), int(second)

    def rows(self, before: int, after: int) -> tuple[Flags, Flags]:
        codes = self.groups.codes
        wholes = {OTHERS: codes != after, EARLIER: codes < after}
        return wholes.get(before, codes == before), codes == after

    def titles(self, before: int, after: int) -> list[str]:
        column = "" if self.is_time else f"{shortened(self.model.title(self.name), 40)} "
        texts = self.starts()
        return [texts[at].lower() if at < 0 else column + texts[at] for at in (before, after)]
