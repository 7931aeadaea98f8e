"""What a model measured on its training rows, and its edits have since put in doubt."""

from ebm_engine.model.model import Model
from ebm_engine.model.survival import baseline_hazard

_INTERVALS = (
    "The model was edited after its errors were measured. The intervals move with the new "
    "predictions, but may no longer cover as many rows as they say. Retrain to measure them again."
)
_HAZARD = (
    "The model was edited after its baseline hazard was measured, so its risks may all be too high "
    "or too low. The hazard ratios hold. Retrain to measure it again."
)


def outdated_remarks(model: Model) -> list[str]:
    if model.is_survival:
        return [_HAZARD] * (baseline_hazard(model).version != model.version)
    return [_INTERVALS] * (model.spread is not None and model.spread.version != model.version)
