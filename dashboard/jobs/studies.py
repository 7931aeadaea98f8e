"""The jobs that study a model by fitting many others."""

from typing import Any, cast

import pandas as pd
from msgspec import structs

from dashboard.services.scored_rows import ScoredRows
from dashboard.services.studies import comparison_folds, fold_count, folds_sentence
from dashboard.storage import Workspace
from dashboard.storage.records import (
    CompareRun,
    StudyRun,
    TuneRun,
)
from dashboard.storage.results import StudyResult
from dashboard.storage.status import Signal, Status
from ebm_engine.data import draw_folds
from ebm_engine.studies import (
    TRAINING,
    USUAL_FOLDS,
    compare_learners,
    search_settings,
    simplify_by_steps,
)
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
        self._result = structs.replace(self._result, lines=lines[:])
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
            rows, folds, scope = comparison_folds(scored, run.folds)
            found = compare_learners(rows, settings, folds, self._enter)
            self._result = StudyResult(_lines(found.table), found.verdict, scope)
            return
        rows = scored.known(TRAINING)
        count = fold_count(rows, USUAL_FOLDS)
        if rows.spans_time:
            self._result = StudyResult(
                [], scope=folds_sentence(scored, rows, draw_folds(rows, count))
            )
        if isinstance(run, TuneRun):
            tuning = search_settings(rows, settings, run.seconds, None, self._tell, count)
            self._tell(_lines(tuning.trials))
        else:
            simplify_by_steps(rows, settings, self._tell)


def _lines(table: pd.DataFrame) -> list[dict[str, Any]]:
    return cast(list[dict[str, Any]], table.to_dict("records"))
