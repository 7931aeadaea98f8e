"""Choosing a scorecard's scale and wording, and the models that can have one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ebm_engine.errors import EBMError, ParameterError
from ebm_engine.export.checks import checked_number
from ebm_engine.model import Model, PointScale
from ebm_engine.text import count, near_match

_NUMBERS = {
    "base_points": ("The base points", -1e6, 1e6),
    "base_odds": ("The base odds", 1e-6, 1e6),
    "pdo": ("The points to double the odds (pdo)", 0.1, 1e5),
}


def has_scorecard(model: Model) -> bool:
    return model.is_binary and bool(model.terms) and not any(one.is_pair for one in model.terms)


def check_two_classes(model: Model) -> None:
    if model.classes is None:
        raise EBMError(
            "A scorecard needs a model of two classes, and this one predicts a number. Train a "
            "classification with a threshold, or use a rating table if the model has a log link."
        )
    if model.is_multiclass:
        raise EBMError(
            f"A scorecard needs a model of two classes, and this one has {len(model.classes)}. "
            "Train it again with the bad outcomes as the positive levels."
        )


def check_main_effects(model: Model) -> None:
    if pairs := sum(term.is_pair for term in model.terms):
        raise EBMError(
            f"A scorecard gives points feature by feature, and this model has "
            f"{count(pairs, 'pair')}. Band it first, with band(ebm, X, y) in Python or with "
            "`ebm band`, or train it with interactions=0."
        )
    if not model.terms:
        raise EBMError("This model has no term, so there is nothing to give points to.")


def chosen_scale(
    model: Model,
    base_points: Any = None,
    base_odds: Any = None,
    pdo: Any = None,
    reasons: Any = None,
) -> PointScale:
    """Lay the choices that are not None over the model's own. Empty wording takes one away."""
    check_two_classes(model)
    own = model.point_scale or PointScale()
    given = {"base_points": base_points, "base_odds": base_odds, "pdo": pdo}
    numbers = {
        name: checked_number(
            what, getattr(own, name) if given[name] is None else given[name], *ends
        )
        for name, (what, *ends) in _NUMBERS.items()
    }
    if not isinstance(reasons, Mapping | None):
        raise ParameterError(f"reasons must be a dict of wording by feature, not {reasons!r:.60}.")
    names, wording = [feature.name for feature in model.features], dict(own.reasons)
    for name, text in (reasons or {}).items():
        if name not in names:
            raise ParameterError(
                f"The model has no feature {name!r}{near_match(str(name), names)}."
            )
        wording[name] = "" if text is None else " ".join(str(text).split())
    return PointScale(**numbers, reasons={name: text for name, text in wording.items() if text})


def with_point_scale(model: Model, **choices: Any) -> Model:
    return replace(model, point_scale=chosen_scale(model, **choices))
