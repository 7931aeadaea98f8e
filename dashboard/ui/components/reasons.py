"""The choices of how rows' reasons are given, which Rows and Use share."""

from dashboard.wording import shortened
from ebm_engine.model import (
    BY_FEATURE,
    BY_GROUP,
    BY_TERM,
    OUTCOME,
    SCORE,
    Model,
    class_names,
    class_titles,
    outcome_unit,
)
from ebm_engine.scoring import DOWN, UP, ReasonStyle

BOTH_WAYS = "both"
ABOUT_TERMS = (
    "A term is one of the model's tables: one feature's, or a pair's. By feature, each pair is "
    "shared equally between its two features."
)


def usual_style(model: Model) -> ReasonStyle:
    return ReasonStyle(next(iter(divisions(model))), OUTCOME)


def divisions(model: Model) -> dict[str, str]:
    """List what a reason can be, with the usual choice first."""
    groups = {BY_GROUP: "Group"} if model.schema.groups else {}
    return groups | {BY_FEATURE: "Feature", BY_TERM: "Term"}


def scales(model: Model) -> dict[str, str]:
    unit = shortened(outcome_unit(model), 20) or "Amounts"
    score = model.loss.link.unit.capitalize()
    return {OUTCOME: unit.capitalize() if model.predicts_chances else unit, SCORE: score}


def sides(model: Model) -> dict[str, str]:
    """List the sides that reasons can be toward. A class is known by its position."""
    if model.classes is None:
        return {BOTH_WAYS: "Both ways", UP: "Raising it", DOWN: "Lowering it"}
    titles = enumerate(class_titles(model))
    return {BOTH_WAYS: "Both ways"} | {
        str(at): f"Toward “{shortened(title, 24)}”" for at, title in titles
    }


def toward(model: Model, side: str) -> str | None:
    """Turn one of the `sides` into what a ReasonStyle takes."""
    if side == BOTH_WAYS or side not in sides(model):
        return None
    return side if model.classes is None else class_names(model)[int(side)]
