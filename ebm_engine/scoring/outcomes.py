"""The target of new rows, made as the recipe made it in training."""

import re

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import COMPARISONS
from ebm_engine.model import Model, as_levels, as_numbers, class_names
from ebm_engine.scoring.sources import Source, Training, role
from ebm_engine.scoring.spelling import as_number, in_known_spelling
from ebm_engine.text import level_key

_BETWEEN_LEVELS = re.compile(", | or ")


def target_name(model: Model) -> str | None:
    return role(model, "target") or model.target_name


def outcome_sources(model: Model) -> list[Source]:
    """The columns that metrics take, beyond those of a prediction."""
    if (name := target_name(model)) is None:
        return []
    training, weight = Training(model), role(model, "weight")
    positive, kind = role(model, "positive"), None
    if model.classes is None or role(model, "threshold") is not None:
        kind = "number"
    elif not _is_grouped(model):
        kind = "number" if model.classes.dtype.kind in "iuf" else "category"
    elif training.rule(name).type not in (None, "number") or None in map(as_number, positive):
        kind = "category"
    levels = (positive if _is_grouped(model) else class_names(model)) if kind == "category" else ()
    target = training.source(name, kind, tuple(levels))
    return [target, training.source(weight, "number")] if weight else [target]


def known_outcomes(model: Model, frame: pd.DataFrame) -> Floats:
    """Each row's target as a number, or as a position in `model.classes`.

    NaN where it is missing, infinite or none of the classes; in every row if `frame` lacks it.
    """
    if (name := target_name(model)) is None or name not in frame.columns:
        return np.full(len(frame), np.nan)
    if model.classes is None:
        numbers = as_numbers(frame[name], name)
        return np.where(np.isfinite(numbers), numbers, np.nan)
    if (threshold := role(model, "threshold")) is not None:
        numbers = as_numbers(frame[name], name)
        chosen = COMPARISONS[role(model, "threshold_test")](numbers, threshold)
        return np.where(np.isnan(numbers), np.nan, chosen)
    known = list(role(model, "positive")) if _is_grouped(model) else class_names(model)
    codes, levels = as_levels(in_known_spelling(frame[name], known))
    if _is_grouped(model):
        positions = [1 if level in known else _side_of_other(model, level) for level in levels]
    else:
        positions = [known.index(level) if level in known else np.nan for level in levels]
    return np.array([*positions, np.nan], np.float64)[codes]


def _is_grouped(model: Model) -> bool:
    """Whether the classes are groups of levels. Of two levels, `positive` only sets the order."""
    if not (positive := role(model, "positive")):
        return False
    rest, chosen = class_names(model)
    return len(set(map(level_key, positive))) > 1 or " or " in rest or rest == f"not {chosen}"


def _side_of_other(model: Model, level: str) -> float:
    """For a level that is not among the positive ones. Only the classes' names tell of the rest."""
    rest, chosen = class_names(model)
    if rest == f"not {chosen}":
        return 0
    if chosen == f"{rest.removeprefix('below ')} or above":
        number, least = as_number(level), as_number(rest.removeprefix("below "))
        return int(number is not None and least is not None and number >= least)
    listed, own = (set(map(level_key, _BETWEEN_LEVELS.split(text))) for text in (rest, level))
    return 0 if own <= listed else np.nan
