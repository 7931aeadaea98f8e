"""A link that was chosen automatically stays when its model is trained again."""

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.model import Model, Trials
from ebm_engine.text import count, number_text
from ebm_engine.training import TrainingSettings, loss_for


def link_trials(model: Model, settings: TrainingSettings) -> Trials | None:
    """Give the trial that chose the model's link, if these settings keep to its objective."""
    if not (model.trials and model.trials.link):
        return None
    is_same = loss_for(settings, None).objective == model.loss.objective
    return Trials(model.trials.link) if is_same else None


def check_chosen_link(model: Model, settings: TrainingSettings, values: Floats) -> None:
    """Say that a choice which the user never made is why negative targets are refused.

    It is not made again, as edits, kept terms and the moves of shapes are on the link's scale.
    """
    is_chosen = link_trials(model, settings) and not model.schema.exposure
    if is_chosen and not model.loss.link.is_additive and (below := int((values < 0).sum())):
        raise DataError(
            f"{model.target_name or 'The target'} is below zero in {count(below, 'row')} (the "
            f"lowest is {number_text(values.min())}). The automatic objective chose effects that "
            "multiply, so this model cannot predict below zero, and training again keeps that "
            "choice. If those values are mistakes, correct them or remove their rows. If they are "
            "right, train a new model on these rows: the automatic objective will then choose "
            "effects that add up."
        )
