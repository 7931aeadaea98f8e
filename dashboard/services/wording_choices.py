"""Storing a model's groups and captions, which change how it reads and not what it predicts."""

from collections.abc import Iterable, Mapping
from typing import Any

from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from ebm_engine.evaluation import related_features
from ebm_engine.model import with_captions, with_groups
from ebm_engine.studies import TRAINING


def save_groups(workspace: Workspace, model_id: str, groups: Mapping[str, Iterable[str]]) -> None:
    """Put these groups in place of the model's own, and measure them if its rows are here."""
    with workspace.models.locked(model_id):
        model = with_groups(workspace.models.model(model_id), groups)
        if has_rows(workspace, model_id):
            model = ScoredRows.of(workspace, model_id).known(TRAINING).measuring_groups(model)
        workspace.models.rewrite(model_id, model)


def save_captions(workspace: Workspace, model_id: str, **changes: Any) -> None:
    """Take the keywords of `with_captions`."""
    with workspace.models.locked(model_id):
        model = with_captions(workspace.models.model(model_id), **changes)
        workspace.models.rewrite(model_id, model)


def suggested_groups(workspace: Workspace, model_id: str) -> dict[str, list[str]]:
    """Suggest groups from the training rows, among the features that no group or finding has."""
    if not has_rows(workspace, model_id):
        return {}
    scored = ScoredRows.of(workspace, model_id)
    model = scored.model
    taken = {name for members in model.schema.groups.values() for name in members}
    found = related_features(model, model.bins(scored.known(TRAINING).features))
    return {name: members for name, members in found.items() if taken.isdisjoint(members)}
