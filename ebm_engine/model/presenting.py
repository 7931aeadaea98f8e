"""Values and amounts as readers see them: with the user's labels and units."""

import math
import re
import unicodedata
from dataclasses import replace
from typing import Any

from ebm_engine.arrays import Ints
from ebm_engine.model.features import Feature
from ebm_engine.model.findings import Finding
from ebm_engine.model.labels import (
    UNNAMED_TARGET,
    axis_labels,
    bins_by_position,
    class_names,
    class_outcome,
)
from ebm_engine.model.model import Model
from ebm_engine.text import cell_text, either, level_name, number_text

_MINUS = "\u2212"
_EFFECT = re.compile(r"(?<=the prediction by )\d[\w.,+-]*(?<![.,])")


def with_unit(number: str, unit: str) -> str:
    """Write "$1,200", "12%" or "84 rides". A sign stays in front of a currency's symbol."""
    if not unit:
        return number
    if unicodedata.category(unit[-1]) == "Sc" and len(unit) <= 3:
        digits = number.lstrip(f"+-{_MINUS}")
        return f"{number.removesuffix(digits)}{unit}{_separated(digits)}"
    return f"{number}{'' if unit[0] in '%‰°' else ' '}{unit}"


def axis_title(model: Model, name: str) -> str:
    """Give a column's display name with its unit, as in "Living area (sq ft)"."""
    unit = model.schema.unit(name)
    return model.title(name) + f" ({unit})" * bool(unit)


def shown_value(model: Model, name: str, value: Any) -> str:
    """Write a cell of a column: its code's label, or else the value with any unit."""
    if label := model.schema.caption(name).labels.get(level_name(value)):
        return label
    text = cell_text(value)
    is_number = text.lstrip("-")[:1].isdigit() and not isinstance(value, str)
    return with_unit(text, model.schema.unit(name) * is_number)


def shown_labels(model: Model, feature: Feature, axis: Ints) -> list[str]:
    """Label a term's positions as `axis_labels` does, but with the user's labels for codes."""
    texts, labels = axis_labels(feature, axis), model.schema.caption(feature.name).labels
    for position, bins in enumerate(bins_by_position(axis)[1:] if labels else (), 1):
        if feature.has_levels:
            levels = (feature.levels[at - 1] for at in bins)
            texts[position] = either([labels.get(level, level) for level in levels])
            continue
        ends = level_name(feature.lowest[bins[0] - 1]), level_name(feature.highest[bins[-1] - 1])
        if not labels.keys().isdisjoint(ends):
            texts[position] = " to ".join(labels.get(end, end) for end in dict.fromkeys(ends))
    return texts


def outcome_unit(model: Model) -> str:
    """Name the unit of a change in a prediction, or nothing if it has none."""
    if model.predicts_chances:
        return "percentage points"
    return model.schema.unit(model.target_name or UNNAMED_TARGET)


def percent(share: float) -> str:
    """Format a share as a percentage, without ever rounding it to certainty."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def _separated(number: str) -> str:
    """An amount is never a year, so four digits get their separator too."""
    whole = number.partition(".")[0].removeprefix("-")
    is_four = len(whole) == len("1000") and whole.isdigit()
    return number.replace(whole, f"{whole[0]},{whole[1:]}", 1) if is_four else number


def _amount(value: float, digits: int) -> str:
    return _separated(number_text(value, digits))


def amount_text(model: Model, expected: float, digits: int = 4) -> str:
    """Write a prediction or an observed mean: "$181,200", "84 rides" or "36.6%"."""
    if math.isnan(expected):
        return "none"
    if model.predicts_chances:
        return percent(expected)
    return with_unit(
        _amount(expected, digits).replace("-", _MINUS, int(expected < 0)), outcome_unit(model)
    )


def size_text(model: Model, change: float, digits: int = 3) -> str:
    """Write the size of a change in a prediction: "$12,300", "41 rides" or "4.1 points"."""
    if not model.predicts_chances:
        return with_unit(_amount(abs(change), digits), outcome_unit(model))
    points = 100 * abs(change)
    return f"{points:.1f} points" if points >= 0.095 or not points else f"{points:.1g} points"


def change_text(model: Model, change: float, digits: int = 3) -> str:
    return ("+" if change >= 0 else _MINUS) + size_text(model, change, digits)


def without_captions(model: Model) -> Model:
    return replace(model, schema=replace(model.schema, captions={}))


def finding_text(model: Model, finding: Finding) -> str:
    """Put display names, labels and units into a finding's message, which is stored without."""
    if not model.schema.captions:
        return finding.message
    bare, name = without_captions(model), finding.feature
    phrases = {
        class_outcome(bare, at): class_outcome(model, at) for at in range(len(class_names(model)))
    }
    if finding.value is not None:
        value = shown_value(model, name, finding.value)
        for verb in ("=", "is exactly"):
            own = f"{name} {verb} {cell_text(finding.value)}"
            phrases[own] = f"{model.title(name)} {verb} {value}"
    # A column's name may be a common word, so only its first mention is taken for the column.
    columns = name, *finding.others, model.target_name or UNNAMED_TARGET
    waiting = {column: model.title(column) for column in columns}
    pattern = "|".join(map(re.escape, sorted([*phrases, *waiting], key=len, reverse=True)))
    said = re.sub(
        rf"(?<!\w)(?:{pattern})(?!\w)",
        lambda found: phrases.get(found[0]) or waiting.pop(found[0], found[0]),
        finding.message,
    )
    unit = outcome_unit(model) * model.loss.link.is_additive
    return _EFFECT.sub(lambda found: with_unit(found[0], unit), said)
