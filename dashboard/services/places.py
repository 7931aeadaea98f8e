"""A model's maps, drawn from its training rows if they are here."""

from functools import lru_cache

from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from ebm_engine.evaluation import Coordinates
from ebm_engine.explain import PlaceMap, place_map
from ebm_engine.model import Model
from ebm_engine.studies import TRAINING


def map_of(workspace: Workspace, model_id: str, place: Coordinates, klass: int) -> PlaceMap | None:
    """Return None if nothing says where the rows were."""
    model = workspace.models.model(model_id)
    if not has_rows(workspace, model_id):
        return place_map(model, place, klass, None)
    return _from_rows(model, workspace, model_id, place, klass)


@lru_cache(maxsize=16)
def _from_rows(
    model: Model, workspace: Workspace, model_id: str, place: Coordinates, klass: int
) -> PlaceMap | None:
    return place_map(model, place, klass, ScoredRows.of(workspace, model_id).known(TRAINING))
