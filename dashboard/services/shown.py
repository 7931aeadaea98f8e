"""A stored model as the pages show it."""

from dataclasses import replace
from functools import lru_cache

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from ebm_engine.model import Model
from ebm_engine.studies import TRAINING


def shown_model(workspace: Workspace, model_id: str) -> Model:
    """Give the model without dismissed findings, and with what its training rows showed.

    The first release kept less of those, so its models are measured again if the rows are here.
    """
    model = workspace.models.with_open_findings(model_id)
    if model.influences or not has_rows(workspace, model_id):
        return model
    observed = _observed(workspace.models.model(model_id), workspace, model_id)
    return replace(observed, findings=model.findings)


def has_rows(workspace: Workspace, model_id: str) -> bool:
    data = workspace.models.get(model_id).data
    return any(item.id == data for item in workspace.datasets.items())


@lru_cache(maxsize=4)
def _observed(model: Model, workspace: Workspace, model_id: str) -> Model:
    return ScoredRows.of(workspace, model_id).known(TRAINING).observed_by(model)
