"""The jobs that study a model by fitting many others."""

from typing import Any

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.storage.runs import COMPARE, TUNE
from dashboard.storage.shelf import Item
from dashboard.storage.status import STOP
from ebm_engine.data import draw_folds
from ebm_engine.studies import TEST, TRAINING, compare_learners, search_settings, simplify_by_steps


class Study:
    """Its result is a list of `lines`, which grows as it works, and perhaps a `verdict`."""

    def __init__(self, workspace: Workspace, run: Item) -> None:
        self._workspace, self._run = workspace, run
        self._stage: str | None = None
        self._result: dict[str, Any] = {"lines": []}

    def progress(self) -> dict[str, Any]:
        """The fields of the run's `Status`."""
        return {"stage": self._stage, "result": self._result}

    def _tell(self, lines: list[dict[str, Any]]) -> bool:
        self._result = {"lines": lines[:]}
        return self._workspace.runs.is_asked_to(self._run.id, STOP)

    def _enter(self, stage: str) -> None:
        self._stage = stage

    def work(self) -> None:
        facts = self._run.facts
        scored, parameters = ScoredRows.of(self._workspace, facts["about"]), facts["parameters"]
        if facts["kind"] == COMPARE:
            rows, is_test = scored.known(TRAINING, TEST), scored.having(TEST)
            folds = (
                draw_folds(rows, facts["folds"])
                if facts["folds"]
                else [is_test[scored.having(TRAINING, TEST)]]
            )
            found = compare_learners(rows, parameters, folds, self._enter)
            scope = f"Measured on {sum(fold.sum() for fold in folds):,} " + (
                f"rows, in {len(folds)} folds." if facts["folds"] else "test rows."
            )
            self._result = {
                "lines": found.table.to_dict("records"),
                "verdict": found.verdict,
                "scope": scope,
            }
        elif facts["kind"] == TUNE:
            trials = search_settings(
                scored.known(TRAINING), parameters, facts["seconds"], None, self._tell
            ).trials
            self._result = {"lines": trials.to_dict("records")}
        else:
            simplify_by_steps(scored.known(TRAINING), parameters, self._tell)
