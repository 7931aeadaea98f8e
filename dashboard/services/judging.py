"""A model's test rows as actual against expected, and the predictions that can rival it there."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from pandas.api import types

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.storage.records import ModelRecord
from ebm_engine import EBMError
from ebm_engine.arrays import Floats
from ebm_engine.evaluation import (
    Experience,
    JudgedFile,
    Segments,
    experience_of,
    misfit,
    ordered_segments,
    ranking_table,
    rival_predictions,
)
from ebm_engine.model import Model, ReadOptions, as_numbers, class_names
from ebm_engine.scoring import score, score_rows
from ebm_engine.studies import TEST, TRAINING

# The ranges and the most levels of a chart's first column, and of its second.
_FINENESS = ((10, 30), (5, 12))
_MOST_SEARCHED = 50


def chart_groups(columns: list[pd.Series]) -> list[Segments]:
    """Group the rows by one or two columns, as finely as a chart can show."""
    return [ordered_segments(one, *fine) for one, fine in zip(columns, _FINENESS, strict=False)]


@dataclass(frozen=True)
class Judged:
    """Judged holds the test `rows` for the class at position `klass`, and their `data`."""

    rows: Experience
    data: pd.DataFrame
    klass: int

    @property
    def model(self) -> Model:
        return self.rows.model

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking_table(self.rows)

    @cached_property
    def worst_column(self) -> str | None:
        """Name the feature by which the model is most off.

        Other columns are not searched, since one that follows from the outcome would always win.
        """
        model = self.model
        names = [model.features[at].name for at in model.used_features][:_MOST_SEARCHED]
        misfits = {name: misfit(self.rows, chart_groups([self.data[name]])[0]) for name in names}
        return max(misfits, key=misfits.__getitem__, default=None)

    @property
    def columns(self) -> list[str]:
        """List what the rows can be grouped by. By the target itself, any model looks off."""
        return [name for name in self.data.columns if name != self.model.target_name]

    @property
    def number_columns(self) -> list[str]:
        kinds = self.data.dtypes
        return [
            name
            for name in self.columns
            if types.is_numeric_dtype(kinds[name]) and not types.is_bool_dtype(kinds[name])
        ]

    def column_as_rival(self, name: str, is_rate: bool) -> Floats:
        values = as_numbers(self.data[name], name)
        return values * self.rows.exposures if is_rate else values


def judged(workspace: Workspace, model_id: str, chosen_class: int | None = None) -> Judged:
    model = workspace.models.model(model_id)
    klass = (chosen_class or 0) if model.is_multiclass else int(model.is_binary)
    return _judged(model, workspace, model_id, klass)


@lru_cache(maxsize=4)
def _judged(model: Model, workspace: Workspace, model_id: str, klass: int) -> Judged:
    scored = ScoredRows.of(workspace, model_id)
    rows = scored.known(TEST)
    data = scored.data[scored.having(TEST)]
    return Judged(experience_of(rows, score_rows(model, rows), klass), data, klass)


def rival_models(workspace: Workspace, own: ModelRecord) -> list[ModelRecord]:
    """List the other models of this outcome: those of the same data set, and imported ones."""
    model = workspace.models.model(own.id)

    def is_rival(one: ModelRecord) -> bool:
        if one.data is not None:
            return (one.data, one.subject) == (own.data, own.subject) and one.id != own.id
        try:
            other = workspace.models.model(one.id)
        except EBMError:  # a damaged model must not take this page with it
            return False
        return (other.target_name, class_names(other)) == (model.target_name, class_names(model))

    return list(filter(is_rival, workspace.models.items()))


def model_as_rival(
    workspace: Workspace, model_id: str, other_id: str, test: Judged
) -> tuple[Floats, str]:
    """Give another model's prediction for each test row, and a remark on how fair that is."""
    own, record = (workspace.models.get(one) for one in (model_id, other_id))
    other, names = workspace.models.model(other_id), class_names(test.model)
    class_name = names[test.klass] if names else None
    may_flatter = "The other model may have been trained on these rows, which would flatter it."
    if (record.data, record.reading) != (own.data, own.reading):
        outputs = JudgedFile(other, test.data, ReadOptions()).outputs
        return rival_predictions(outputs, class_name), may_flatter
    found = rival_predictions(score(other, test.data), class_name)
    is_test = ScoredRows.of(workspace, model_id).having(TEST)
    is_seen = ScoredRows.of(workspace, other_id).having(TRAINING)[is_test]
    if is_seen.all():
        return found, "The other model was trained on these rows, which flatters it."
    remark = "Rows that the other model was trained on are left out." * bool(is_seen.any())
    return np.where(is_seen, np.nan, found), remark
