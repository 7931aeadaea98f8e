"""The editing tools, and the edit that pressing one asks for."""

import math
from dataclasses import dataclass
from typing import Any

from dashboard.ui.components.editor import spans
from dashboard.ui.components.typed import typed_number
from ebm_engine import ParameterError
from ebm_engine.model import (
    FLATTEN,
    INTERPOLATE,
    MONOTONIZE,
    ONLY_MISSING,
    REMOVE,
    SET,
    SHIFT,
    SMOOTH,
    Edit,
    Model,
    Span,
    Term,
)


@dataclass(frozen=True)
class Tool:
    """Without an `amount` of its own, a tool that needs one takes the typed one."""

    label: str
    hint: str
    action: str
    amount: float | None = 0
    needs_order: bool = False
    needs_choice: bool = False


TOOLS = {
    "rising": Tool("Only rising", "The whole prediction never falls here", MONOTONIZE, 1, True),
    "falling": Tool("Only falling", "The whole prediction never rises here", MONOTONIZE, -1, True),
    "interpolate": Tool("Interpolate", "A straight line between the ends", INTERPOLATE, 0, True),
    "smooth": Tool("Smooth", "Press again for more", SMOOTH, 0, True),
    "flatten": Tool("Flatten", "Give them all their mean", FLATTEN),
    "shift": Tool("Shift by", "Add the amount", SHIFT, None, needs_choice=True),
    "set": Tool("Set to", "Give them all the amount", SET, None, needs_choice=True),
    "missing": Tool("Set missing to", "Give missing values the amount", SET, None),
    "zero": Tool("Zero the region", "The pair adds nothing here", SET, needs_choice=True),
    "remove": Tool("Remove this term", "Take it out of the model", REMOVE),
}


def _is_share(model: Model) -> bool:
    """Say whether the target was written in percent, so that an amount in percent is in points."""
    column = model.schema.target.column
    return column is not None and column.unit == "%"


def amount_hint(model: Model) -> str:
    if not model.loss.link.is_additive:
        what = "odds" if model.classes is not None else model.loss.link.ratio_subject.split()[-1]
        what += " of this class against each other one" * model.is_multiclass
        return f"10% or x1.1 makes the {what} 1.1 times as high."
    return f"10% is {'ten points' if _is_share(model) else 'a tenth of the mean prediction'}."


def typed_amount(model: Model, text: str | None) -> float:
    """Read an amount on the score's scale. It may be typed as `amount_hint` says."""
    written = (text or "").strip()
    is_percent, is_additive = written.endswith("%"), model.loss.link.is_additive
    is_ratio = not is_additive and written.startswith(("x", "X", "\u00d7", "*"))
    number = typed_number("The amount", written[1:] if is_ratio else written)
    if is_additive:
        is_relative = is_percent and not _is_share(model)
        return number * abs(float(model.intercept[0])) if is_relative else number
    if not (is_percent or is_ratio):
        return number
    if (ratio := number if is_ratio else 1 + number) <= 0:
        raise ParameterError(f"The amount must be above {'x0' if is_ratio else '-100%'}.")
    return math.log(ratio)


def wanted_edit(model: Model, term: Term, tool_name: str, form: dict[str, Any]) -> Edit:
    tool, features = TOOLS[tool_name], [model.features[position] for position in term.features]
    names = tuple(feature.name for feature in features)
    if tool.action == REMOVE:
        return Edit(REMOVE, names)
    chosen = [spans.typed_span(*side) for side in zip(features, form["typed"], strict=False)]
    if tool_name == "missing":
        chosen = [ONLY_MISSING]
    if tool.needs_choice and not any(chosen):
        raise ParameterError("Choose some values first: drag across the chart, or type them.")
    amount = typed_amount(model, form["amount"]) if tool.amount is None else tool.amount
    klass = next(one for one in form["classes"] if one is not None) if model.is_multiclass else None
    whole = Span(missing=term.is_pair)
    return Edit(tool.action, names, tuple(span or whole for span in chosen), amount, klass)
