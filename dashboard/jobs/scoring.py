"""The job that checks and scores an uploaded file."""

from pathlib import Path

import pandas as pd

from dashboard.services.scored_rows import NEW, SETS
from dashboard.storage import Workspace
from dashboard.storage.predictions import prediction_table
from dashboard.storage.records import (
    ScoreRun,
)
from dashboard.storage.results import CheckResult, ScoreResult
from dashboard.storage.status import Status
from ebm_engine import DataError
from ebm_engine.data import Form, ReadOptions, matching_column
from ebm_engine.evaluation import check_file, score_file
from ebm_engine.model import Model
from ebm_engine.scoring import features_of, known_outcomes, read_for_scoring, with_exposure


class ScoringTask:
    def __init__(self, workspace: Workspace, run: ScoreRun) -> None:
        self._workspace, self._run = workspace, run
        self._stage = "Reading the file"
        self._result: CheckResult | ScoreResult | None = None

    def progress(self) -> Status:
        return Status(stage=self._stage, result=self._result)

    def _tell(self, done: int, total: int) -> None:
        self._stage = f"Scored {done:,} of {total:,} rows"

    def work(self) -> None:
        run, folder = self._run, self._workspace.runs.folder(self._run.id)
        model = self._workspace.models.model(run.model)
        file = model, folder / "input", run.options
        try:
            scored = score_file(*file, folder / "scored.csv", run.reasons, self._tell)
        except DataError:
            if (check := check_file(*file)).missing_columns.empty:
                raise
            self._result = CheckResult(check.as_dict())
            return
        self._stage = "Preparing the rows"
        form, identifier = _keep_rows(model, folder, run.options)
        self._result = ScoreResult(scored.as_dict(), model.cutoff, form, identifier)


def _keep_rows(model: Model, folder: Path, options: ReadOptions) -> tuple[Form, str | None]:
    """Store the model's columns as typed, and the others as written, for the Rows page.

    Return the file's form, and the column that identifies its rows, if any.
    """
    table, cells = read_for_scoring(model, folder / "input", options, target=True)
    typed, rows = table.frame, len(table.frame)
    names = {matching_column(name, cells.names): name for name in typed.columns}
    own = {
        names.get(name, name): column.to_pandas()
        for name, column in zip(cells.names, cells.columns, strict=True)
    }
    pd.DataFrame(own | dict(typed.items())).to_parquet(folder / "table.parquet", index=False)
    scores = with_exposure(model, typed, model.scores(model.bins(features_of(model, typed)), rows))
    predictions = prediction_table(model, scores, known_outcomes(model, typed), SETS.index(NEW))
    predictions.to_parquet(folder / "rows.parquet", index=False)
    spare = (name for name in own if name not in typed and own[name].is_unique)
    return cells.form, next(spare, None)
