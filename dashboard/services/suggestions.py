"""Better choices for training than those made so far, for the Train page and `ebm train`."""

from typing import NamedTuple

import pandas as pd

from ebm_engine.data import likely_exposure, likely_time, looks_like_counts
from ebm_engine.model import (
    AUTOMATIC,
    OBJECTIVE_WITH_EXPOSURE,
    REGRESSION,
    USUAL_OBJECTIVE,
    Recipe,
    find_objective,
)

_POISSON = find_objective(OBJECTIVE_WITH_EXPOSURE)[0].name


class Suggestion(NamedTuple):
    """`choices` are named as the flags of `ebm train` are, and `action` sums them up."""

    reason: str
    action: str
    choices: dict[str, str]


def _unused(frame: pd.DataFrame, recipe: Recipe) -> list[str]:
    return [name for name in frame.columns if name not in (recipe.target, recipe.weight)]


def for_counts(frame: pd.DataFrame, recipe: Recipe, objective: str | None) -> Suggestion | None:
    """Stay quiet if the user has made classes of the numbers, or has chosen another objective.

    The automatic objective tries Poisson by itself, and takes it with any exposure.
    """
    if recipe.event:
        return None
    is_number = recipe.task == REGRESSION
    is_named = is_number and objective not in (None, AUTOMATIC)
    chosen = find_objective(objective if is_named else USUAL_OBJECTIVE)[0].name
    is_decided = recipe.positive or recipe.threshold is not None
    if is_decided or chosen not in (USUAL_OBJECTIVE, _POISSON):
        return None
    if chosen != _POISSON and not looks_like_counts(frame[recipe.target]):
        return None
    exposure = (
        None if recipe.exposure else likely_exposure(frame, recipe.target, _unused(frame, recipe))
    )
    per = {"exposure": exposure} if exposure else {}
    about_exposure = (
        f"{exposure} seems to say how long or how much each row was observed, so the model should "
        f"predict {recipe.target} per unit of it."
    )
    if chosen == _POISSON or (is_number and objective == AUTOMATIC):
        return Suggestion(about_exposure, f"Predict per {exposure}", per) if exposure else None
    reason = (
        f"{recipe.target} looks like a count. The Poisson objective suits counts: it never "
        "predicts below zero, and each feature multiplies the prediction."
    )
    return Suggestion(
        f"{reason} {about_exposure}" if exposure else reason,
        f"Use Poisson, per {exposure}" if exposure else "Use Poisson",
        {"objective": _POISSON, **per},
    )


def for_dates(frame: pd.DataFrame, recipe: Recipe) -> Suggestion | None:
    if recipe.time or recipe.group or not (time := likely_time(frame, _unused(frame, recipe))):
        return None
    reason = (
        f"The rows are dated by {time}. If the model is to predict later rows, test it on the "
        "latest ones: test rows drawn at random make it look better than it will be."
    )
    return Suggestion(reason, "Split by time", {"time": time})
