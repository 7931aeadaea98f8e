"""Runs that train a stored model again with its edits: in bands, or on another data set."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.errors import no_data_set
from dashboard.storage.records import ModelRecord
from ebm_engine import DataWarning
from ebm_engine.model import Model
from ebm_engine.studies import (
    TRAINING,
    BandRequest,
    Reshaping,
    TermNames,
    banded_settings,
    recipe_of,
    settings_of,
)
from ebm_engine.text import count
from ebm_engine.training import TrainingSettings, plan_terms


class FeatureBands(NamedTuple):
    """FeatureBands hold one feature's entries in `bands`, `special` and the constraints."""

    parts: Sequence[Any] | None
    special: Sequence[Any]
    direction: int


def _parameters(item: ModelRecord, model: Model) -> dict[str, Any]:
    """Give the settings as the user chose them. An imported model has them in its file alone."""
    if item.parameters is not None:
        return item.parameters
    settings = settings_of(model).parameters(model.loss.classifies)
    return {name: one for name, one in settings.items() if one != getattr(TrainingSettings, name)}


def _bands_in(settings: TrainingSettings, model: Model, name: str) -> FeatureBands:
    names = [feature.name for feature in model.features]
    plan, at = plan_terms(names, settings, model.loss.classifies), names.index(name)
    parts, special = plan.bandings[at] or (None, ())
    return FeatureBands(parts, special, plan.directions[at])


def present_bands(workspace: Workspace, model_id: str, name: str) -> FeatureBands:
    model = workspace.models.model(model_id)
    parameters = _parameters(workspace.models.get(model_id), model)
    return _bands_in(TrainingSettings(**parameters), model, name)


def suggested_bands(workspace: Workspace, model_id: str, request: BandRequest) -> FeatureBands:
    """Choose bands for the request's one feature, on the training rows."""
    scored = ScoredRows.of(workspace, model_id)
    settings = TrainingSettings(**_parameters(workspace.models.get(model_id), scored.model))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # the page says if there are none
        banded = banded_settings(scored.model, scored.known(TRAINING), settings, request)
    assert request.features
    return _bands_in(banded, scored.model, request.features[0])


def _plain_name(item: ModelRecord) -> str:
    """Leave off what earlier runs added to the name, so that it does not pile up."""
    return re.sub(r", (banded|refitted)( \(\d+\))?( v\d+)?$", "", item.name)


def start_banding(workspace: Workspace, item: ModelRecord, request: BandRequest) -> str:
    if item.data is None:
        raise no_data_set()
    request.check(model := workspace.models.model(item.id))
    change = f"Banded every feature, in at most {request.max_bands} bands"
    if request.features is not None:
        change = f"New bands for {', '.join(map(model.title, request.features))}"
    name = f"{_plain_name(item)}, banded"
    return _add_run(workspace, item, item.data, Reshaping(bands=request), change, name)


def start_retraining(workspace: Workspace, item: ModelRecord, data: str, kept: TermNames) -> str:
    file, keeping = workspace.datasets.get(data).name, f", keeping {count(len(kept), 'term')}"
    if data != item.data:
        change, name = f"Retrained on {file}", f"{item.subject}, {file}"
    elif kept or workspace.models.model(item.id).kept_terms:
        change, name = "Refitted", f"{_plain_name(item)}, refitted"
    else:
        raise WorkspaceError("That would give the same model. Choose terms to keep, or other data.")
    return _add_run(workspace, item, data, Reshaping(kept), change + keeping * bool(kept), name)


def _add_run(
    workspace: Workspace, item: ModelRecord, data: str, how: Reshaping, change: str, name: str
) -> str:
    if workspace.models.draft(item.id).edits:
        raise WorkspaceError("This model has unsaved edits. Save or undo them first, on Features.")
    model = workspace.models.model(item.id)
    reading = item.reading if data == item.data else workspace.datasets.table(data).folder.name
    assert reading
    request = item.subject, item.recipe or recipe_of(model), _parameters(item, model)
    return workspace.runs.add(
        data, reading, *request, before=item.id, change=change, model_name=name, reshaping=how
    )
