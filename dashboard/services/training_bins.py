"""A sample of a model's training rows, binned, for saying why it departs from one of its terms."""

from functools import lru_cache

import numpy as np

from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from ebm_engine.explain import BinnedRows
from ebm_engine.model import Model
from ebm_engine.studies import TRAINING

_MOST_ROWS = 50_000


def training_bins(workspace: Workspace, model_id: str) -> BinnedRows | None:
    """Return None if the model's data set is not here."""
    if not has_rows(workspace, model_id):
        return None
    return _binned(workspace.models.model(model_id), workspace, model_id)


@lru_cache(maxsize=4)
def _binned(model: Model, workspace: Workspace, model_id: str) -> BinnedRows:
    rows = ScoredRows.of(workspace, model_id).known(TRAINING).sample(_MOST_ROWS)
    sizes = rows.weights_or_ones
    if model.is_rate and rows.offset is not None:
        sizes = sizes * np.exp(rows.offset[:, 0])
    return BinnedRows(model.bins(rows.features), sizes)
