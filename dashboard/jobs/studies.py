"""The jobs that study a model by fitting many others."""

from typing import Any, cast

import pandas as pd

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.storage.records import (
    CompareRun,
    StudyRun,
    TuneRun,
)
from dashboard.storage.results import StudyResult
from dashboard.storage.status import Signal, Status
from ebm_engine.data import draw_folds
from ebm_engine.studies import TEST, TRAINING, compare_learners, search_settings, simplify_by_steps
from ebm_engine.training import TrainingSettings


class StudyTask:
    """The result's lines grow as the study works."""

    def __init__(self, workspace: Workspace, run: StudyRun) -> None:
        self._workspace, self._run = workspace, run
        self._stage: str | None = None
        self._result = StudyResult([])

    def progress(self) -> Status:
        return Status(stage=self._stage, result=self._result)

    def _tell(self, lines: list[dict[str, Any]]) -> bool:
        self._result = StudyResult(lines[:])
        return self._workspace.runs.has_signal(self._run.id, Signal.STOP)

    def _enter(self, stage: str) -> None:
        self._stage = stage

    def work(self) -> None:
        run = self._run
        scored, settings = (
            ScoredRows.of(self._workspace, run.model),
            TrainingSettings(**run.parameters),
        )
        if isinstance(run, CompareRun):
            self._result = self._compare(run, scored, settings)
        elif isinstance(run, TuneRun):
            rows = scored.known(TRAINING)
            trials = search_settings(rows, settings, run.seconds, None, self._tell).trials
            self._result = StudyResult(_lines(trials))
        else:
            simplify_by_steps(scored.known(TRAINING), settings, self._tell)

    def _compare(
        self, run: CompareRun, scored: ScoredRows, settings: TrainingSettings
    ) -> StudyResult:
        rows, is_test = scored.known(TRAINING, TEST), scored.having(TEST)
        folds = (
            draw_folds(rows, run.folds) if run.folds else [is_test[scored.having(TRAINING, TEST)]]
        )
        found = compare_learners(rows, settings, folds, self._enter)
        scope = f"Measured on {sum(fold.sum() for fold in folds):,} " + (
            f"rows, in {len(folds)} folds." if run.folds else "test rows."
        )
        return StudyResult(_lines(found.table), found.verdict, scope)


def _lines(table: pd.DataFrame) -> list[dict[str, Any]]:
    return cast(list[dict[str, Any]], table.to_dict("records"))
