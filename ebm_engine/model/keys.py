"""The term or class that a user names."""

from numbers import Integral
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.model.labels import class_names
from ebm_engine.model.model import Model
from ebm_engine.text import level_name, listing, near_match


def term_position(model: Model, key: Any) -> int:
    names = model.term_names
    if key in names:
        return names.index(key)
    if isinstance(key, Integral) and 0 <= int(key) < len(names):
        return int(key)
    raise ParameterError(f"The model has no term {key!r}{near_match(str(key), names)}.")


def class_position(model: Model, label: Any) -> int | None:
    if label is None:
        return None
    if not model.is_multiclass:
        raise ParameterError("class_label applies only to a model of three or more classes.")
    return label_position(model, label)


def label_position(model: Model, label: Any) -> int:
    """Return the label's position in `model.classes`."""
    names = class_names(model)
    if level_name(label) not in names:
        raise ParameterError(f"class_label must be one of {listing(names, 20)}, not {label!r}.")
    return names.index(level_name(label))
