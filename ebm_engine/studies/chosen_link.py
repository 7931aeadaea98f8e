"""A link that was chosen automatically stays when its model is trained again."""

from dataclasses import replace

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.model import Loss, Model, Trials
from ebm_engine.text import count, number_text
from ebm_engine.training import TrainingSettings, loss_for


def _chose(model: Model, loss: Loss) -> bool:
    return bool(model.trials and model.trials.link) and loss.objective == model.loss.objective


def with_link_of(earlier: Model, model: Model) -> Model:
    """Pass on the trial that chose the earlier model's link, if this one keeps to it."""
    if not (earlier.trials and _chose(earlier, model.loss)):
        return model
    return replace(model, trials=replace(model.trials or Trials(), link=earlier.trials.link))


def check_chosen_link(model: Model, settings: TrainingSettings, values: Floats) -> None:
    """Say that a choice which the user never made is why negative targets are refused.

    It is not made again, as edits, kept terms and the moves of shapes are on the link's scale.
    """
    is_chosen = model.classes is None and _chose(model, loss_for(settings, None))
    is_chosen = is_chosen and not model.schema.exposure
    if is_chosen and not model.loss.link.is_additive and (below := int((values < 0).sum())):
        raise DataError(
            f"{model.target_name or 'The target'} is below zero in {count(below, 'row')} (the "
            f"lowest is {number_text(values.min())}). The automatic objective chose effects that "
            "multiply, so this model cannot predict below zero, and training again keeps that "
            "choice. If those values are mistakes, correct them or remove their rows. If they are "
            "right, train a new model on these rows: the automatic objective will then choose "
            "effects that add up."
        )
