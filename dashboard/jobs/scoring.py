"""The job that checks and scores an uploaded file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from dashboard.services.scored_rows import NEW, SETS
from dashboard.storage import Workspace
from dashboard.storage.shelf import Item
from dashboard.storage.verdicts import verdict_table
from ebm_engine import DataError
from ebm_engine.data import ReadOptions, matching_column
from ebm_engine.evaluation import check_file, score_file
from ebm_engine.model import Model
from ebm_engine.scoring import features_of, known_outcomes, read_for_scoring, with_exposure


class Scoring:
    """Its result has the scored `file`, or just the `check` if that lacks columns."""

    def __init__(self, workspace: Workspace, run: Item) -> None:
        self._workspace, self._run = workspace, run
        self._stage = "Reading the file"
        self._result: dict[str, Any] | None = None

    def progress(self) -> dict[str, Any]:
        """The fields of the run's `Status`."""
        return {"stage": self._stage, "result": self._result}

    def _tell(self, done: int, total: int) -> None:
        self._stage = f"Scored {done:,} of {total:,} rows"

    def work(self) -> None:
        facts, folder = self._run.facts, self._workspace.runs.folder(self._run.id)
        model, options = (
            self._workspace.models.model(facts["about"]),
            ReadOptions(**facts["options"]),
        )
        file = model, folder / "input", options
        try:
            scored = score_file(*file, folder / "scored.csv", facts["reasons"], self._tell)
        except DataError:
            if (check := check_file(*file)).missing_columns.empty:
                raise
            self._result = {"check": check.as_dict()}
            return
        self._stage = "Preparing the rows"
        more = _keep_rows(model, folder, options)
        self._result = {"file": scored.as_dict(), "cutoff": model.cutoff, **more}


def _keep_rows(model: Model, folder: Path, options: ReadOptions) -> dict[str, Any]:
    """For the Rows page: the model's columns as typed, and the others as they were written.

    Gives the file's `form`, and the column that is its `identifier`, if any.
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
    verdicts = verdict_table(model, scores, known_outcomes(model, typed), SETS.index(NEW))
    verdicts.to_parquet(folder / "rows.parquet", index=False)
    spare = (name for name in own if name not in typed and own[name].is_unique)
    return {"form": asdict(cells.form), "identifier": next(spare, None)}
