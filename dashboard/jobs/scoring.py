"""The job that checks and scores an uploaded file."""

from functools import partial
from pathlib import Path

import pandas as pd

from dashboard.services.scored_rows import NEW, SETS
from dashboard.storage import Workspace
from dashboard.storage.predictions import prediction_table
from dashboard.storage.records import (
    ScoreRun,
)
from dashboard.storage.results import CheckResult, ScoreResult, Unread
from dashboard.storage.status import Status
from ebm_engine import DataError
from ebm_engine.data import matching_column, writing_csv
from ebm_engine.evaluation import ScoredChunk, check_chunks, known_targets, score_chunks
from ebm_engine.export import points_card
from ebm_engine.scoring import Chunks


class ScoringTask:
    def __init__(self, workspace: Workspace, run: ScoreRun) -> None:
        self._workspace, self._run = workspace, run
        self._stage = "Reading the file"
        self._result: Unread | CheckResult | ScoreResult | None = None

    def progress(self) -> Status:
        return Status(stage=self._stage, result=self._result)

    def _tell(self, done: int, total: int) -> None:
        self._stage = f"Scored {done:,} of {total:,} rows"

    def work(self) -> None:
        run, folder = self._run, self._workspace.runs.folder(self._run.id)
        model = self._workspace.models.as_explained(run.model)
        card = None if run.adverse_reasons is None else points_card(model)
        try:
            chunks = Chunks(model, folder / "input", run.options, target=True)
        except DataError as error:
            self._result = Unread.after(error)
            raise
        form, kept = chunks.file.cells.form, _KeptRows()
        self._result = Unread(form)  # which stands if its cells turn out to be unusable
        if chunks.file.absent:
            self._result = CheckResult(check_chunks(model, chunks).as_dict(), form)
            return
        with writing_csv(folder / "scored.csv") as write:

            def take(scored: ScoredChunk) -> None:
                write(scored.as_written())
                kept.add(scored)

            style = run.style if run.reasons else None
            points = partial(card.added_columns, reasons=run.adverse_reasons or 0) if card else None
            file = score_chunks(model, chunks, run.reasons, take, self._tell, None, style, points)
        self._stage = "Preparing the rows"
        identifier = kept.store(folder)
        scale = card.scale if card else None
        self._result = ScoreResult(file.as_dict(), model.cutoff, form, identifier, scale)


class _KeptRows:
    """The Rows page needs the model's columns as typed, and the others as written."""

    def __init__(self) -> None:
        self._tables: list[pd.DataFrame] = []
        self._predictions: list[pd.DataFrame] = []
        self._spare: list[str] = []

    def add(self, scored: ScoredChunk) -> None:
        cells, outputs = scored.chunk.cells, scored.outputs
        typed = outputs.frame
        names = {matching_column(name, cells.column_names): name for name in typed.columns}
        own = cells.rename_columns([names.get(name, name) for name in cells.column_names])
        self._spare = [name for name in own.column_names if name not in typed]
        self._tables.append(pd.DataFrame(dict(own.to_pandas().items()) | dict(typed.items())))
        actual = known_targets(outputs.model, typed)
        self._predictions.append(prediction_table(outputs, actual, SETS.index(NEW)))

    def store(self, folder: Path) -> str | None:
        """Write both tables, and return the column that identifies the rows, if any."""
        table = pd.concat(self._tables)
        table.to_parquet(folder / "table.parquet", index=False)
        pd.concat(self._predictions).to_parquet(folder / "rows.parquet", index=False)
        return next((name for name in self._spare if table[name].is_unique), None)
