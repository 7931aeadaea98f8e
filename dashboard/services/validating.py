"""A stored model's validation: its rows, its comparison, and the answers to its findings."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from dashboard.storage.models import dismissal
from dashboard.storage.records import CompareRun, ModelRecord
from dashboard.storage.results import StudyResult
from dashboard.storage.status import RunState
from ebm_engine.model import Model, table_hash
from ebm_engine.studies import (
    TEST,
    TRAINING,
    Answered,
    Challengers,
    Comparison,
    Evidence,
    Origin,
    Validation,
    evidence_by_roles,
    file_hash,
)


def validation_of(
    workspace: Workspace,
    model_id: str,
    period: str | None = None,
    unit: str | None = None,
    fairness: Sequence[str] = (),
) -> Validation:
    model = workspace.models.model(model_id)
    return Validation(
        _evidence(model, workspace, model_id) if has_rows(workspace, model_id) else Evidence(model),
        file_hash(workspace.models.file(model_id)),
        workspace.models.get(model_id).name,
        model.purpose,
        period,
        unit,
        fairness,
        stored_challengers(workspace, model_id),
        answered_findings(workspace, model_id),
    )


@lru_cache(maxsize=2)
def _evidence(model: Model, workspace: Workspace, model_id: str) -> Evidence:
    record, scored = workspace.models.get(model_id), ScoredRows.of(workspace, model_id)
    assert record.data
    table = workspace.datasets.table(record.data, record.reading)
    origin = Origin(
        table.rows,
        list(table.frame.columns),
        table_hash(table.frame),
        workspace.datasets.get(record.data).file_name,
        file_hash(workspace.datasets.original(record.data)),
        model.test_metrics.left_out if model.test_metrics else {},
        table.notes,
        {one.name: one.reason for one in table.columns if one.reason},
    )
    roles = scored.having(TRAINING), scored.having(TEST)
    return evidence_by_roles(model, scored.every(), scored.data, origin, *roles)


def stored_challengers(workspace: Workspace, model_id: str) -> Challengers | None:
    """Give the model's latest comparison that finished."""
    for run in workspace.runs.of_kind(CompareRun):
        if (
            run.model == model_id
            and (status := workspace.runs.status(run.id)).state == RunState.DONE
        ):
            result = status.result
            assert isinstance(result, StudyResult)
            table = pd.DataFrame(result.lines)
            figures = [name for name in table.columns if name not in ("learner", "black_box")]
            table = table.astype(dict.fromkeys(figures, float))  # JSON holds NaN as null
            return Challengers(Comparison(table, result.verdict), result.scope)
    return None


def answered_findings(workspace: Workspace, model_id: str) -> list[Answered]:
    record = workspace.models.get(model_id)
    return [
        Answered(one, record.answers.get(dismissal(one), ""), dismissal(one) in record.dismissed)
        for one in workspace.models.model(model_id).findings or ()
    ]


def save_answers(workspace: Workspace, model_id: str, texts: Mapping[int, str | None]) -> None:
    """Store the answers to the findings at these positions. An empty one is taken away."""
    findings = workspace.models.model(model_id).findings or ()
    given = {
        dismissal(one): (texts[at] or "").strip() for at, one in enumerate(findings) if at in texts
    }

    def merged(record: ModelRecord) -> dict[str, Any]:
        return {"answers": {name: text for name, text in (record.answers | given).items() if text}}

    workspace.models.update_with(model_id, merged)
