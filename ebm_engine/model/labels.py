"""Words for values, bins and classes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model.features import Feature
from ebm_engine.model.model import Model
from ebm_engine.model.survival import baseline_hazard
from ebm_engine.text import CLOCK_KINDS, MISSING_LABEL, either, level_name, number_text, value_text

UNNAMED_TARGET = "y"
_UNITS_OF_TIME = ("hours", "days", "weeks", "months", "years")


def value_texts(
    feature: Feature, values: Floats, text: Callable[[float, int], str] = number_text
) -> list[str]:
    """Format the values in as few digits as tell them apart."""
    if feature.kind in ("date", *CLOCK_KINDS):
        return [value_text(value, feature.kind) for value in values.tolist()]
    distinct = len(np.unique(values))
    for digits in (5, 7, 10, 17):
        texts = [text(value, digits) for value in values.tolist()]
        if len(set(texts)) == distinct:
            break
    return texts


def bins_by_position(axis: Ints) -> list[Ints]:
    """List the bins that each position on a term's axis holds."""
    order = np.argsort(axis, kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(axis))[:-1]))


def axis_labels(feature: Feature, axis: Ints) -> list[str]:
    """Label each position with its levels, or with the range of its training values."""
    groups = [bins - 1 for bins in bins_by_position(axis)[1:]]
    if feature.has_levels:
        labels = [either([feature.levels[level] for level in group]) for group in groups]
        # A level may itself be called "missing".
        return [f"({MISSING_LABEL})" if MISSING_LABEL in labels else MISSING_LABEL, *labels]
    ends = [(feature.lowest[group[0]], feature.highest[group[-1]]) for group in groups]
    texts = value_texts(feature, np.ravel(ends))
    ranges = zip(texts[::2], texts[1::2], strict=True)
    return [MISSING_LABEL, *(low if low == high else f"{low} to {high}" for low, high in ranges)]


def class_names(model: Model) -> list[str]:
    return [] if model.classes is None else [level_name(label) for label in model.classes]


def class_titles(model: Model) -> list[str]:
    """List the classes as readers know them: by their labels, if the user gave any."""
    labels = model.schema.caption(model.target_name or UNNAMED_TARGET).labels
    return [labels.get(name, name) for name in class_names(model)]


def target_title(model: Model) -> str | None:
    return model.schema.caption(model.target_name or UNNAMED_TARGET).name or model.target_name


def outcome_name(model: Model, klass: int = 0) -> str:
    """Name what a score is about, as in "Churn = Yes" or "price"."""
    if model.is_survival:
        return f"{event_name(model)} by {time_text(model, baseline_hazard(model).horizon)}"
    if model.classes is None:
        return target_title(model) or "the target"
    return class_outcome(model, klass if model.is_multiclass else 1)


def event_name(model: Model) -> str:
    """Name a survival model's event, as in "death" or "status = dead"."""
    target = model.schema.target
    assert target.event and target.event_level is not None
    title, level = model.title(target.event.name), target.event_level
    return title if level.casefold() in ("1", "true", "yes") else f"{title} = {level}"


def time_text(model: Model, time: float) -> str:
    """Write a survival model's time with its unit or, if it has none, its column's name."""
    column = model.schema.target.column
    assert column
    if column.kind in CLOCK_KINDS:
        return value_text(time, column.kind)
    unit, title, number = (
        model.schema.unit(column.name),
        model.title(column.name),
        number_text(time),
    )
    if unit or title.casefold() in _UNITS_OF_TIME:
        return f"{number} {unit or title}"
    return f"{title} = {number}"


def predicted_thing(model: Model, klass: int = 0) -> str:
    """Name what a prediction is, as in "90th percentile of price". A mean goes without saying."""
    return f"{model.loss.estimates} of " * (not model.loss.has_totals) + outcome_name(model, klass)


def scored_thing(model: Model, klass: int = 0) -> str:
    """Name what the score is of. A hazard ratio holds for the event at any time."""
    return event_name(model) if model.is_survival else outcome_name(model, klass)


def class_outcome(model: Model, position: int) -> str:
    """Name the class at this position in `model.classes` as an outcome."""
    assert model.classes is not None
    name = level_name(model.classes[position])
    label = model.schema.caption(model.target_name or UNNAMED_TARGET).labels.get(name, name)
    has_sign = model.schema.target.is_by_threshold and label == name
    return outcome_words(target_title(model), label, has_sign)


def outcome_words(target: str | None, label: Any, by_threshold: bool) -> str:
    """Name a class as an outcome. A threshold's label carries its own sign, as in "≥ 50"."""
    if target is None:
        return f"class {level_name(label)}"
    return f"{target} {'' if by_threshold else '= '}{level_name(label)}"
