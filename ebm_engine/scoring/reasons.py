"""Each row's largest contributions, or those that push it one way."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.model import BY_TERM, OUTCOME, Breakdown, Model, Part, parts_of
from ebm_engine.scoring.outputs import Outputs
from ebm_engine.scoring.styles import ReasonStyle

NO_REASON = -1
_BATCH_CELLS = 1 << 19
_ROUNDING = 1e-12  # of a row's largest effect


class Reasons(NamedTuple):
    """Reasons hold each row's `chosen` positions in `parts`, and their `effects`, largest first.

    Both have shape (rows, most). A row that runs out has NO_REASON, and NaN.
    """

    parts: list[Part]
    chosen: Ints
    effects: Floats
    baseline: Floats


def checked_reasons(model: Model, reasons: Any, style: ReasonStyle | None = None) -> int:
    """Check the number of reasons, and cap it at the model's number of terms or other parts."""
    if isinstance(reasons, bool) or not isinstance(reasons, int | np.integer) or reasons < 0:
        raise ParameterError(f"reasons must be a whole number, 0 or more, not {reasons!r:.40}.")
    if style is None:
        return min(int(reasons), len(model.terms))
    if not reasons:
        raise ParameterError(
            "reasons_by, reasons_scale and reasons_toward need reasons to be 1 or more."
        )
    return min(int(reasons), sum(bool(part.shares) for part in parts_of(model, style.by)))


def weighed(
    outputs: Outputs, style: ReasonStyle, klass: int | None = None
) -> tuple[Breakdown, Floats]:
    """Account for the rows, and give each part's strength as a reason, which is 0 if it is none.

    The account is that of the class that the reasons are toward, or else of `klass`.
    """
    model = outputs.model
    if style.toward is not None:
        klass = style.class_on_axis(model)
    found = outputs.break_down(style.by, style.scale, klass)
    if style.is_of_first_class(model):
        found = found.of_first_class()
    sizes = np.nan_to_num(np.abs(found.effects))
    is_reason = sizes > _ROUNDING * sizes.max(axis=1, initial=0, keepdims=True)
    if style.toward is not None:
        is_reason &= (found.effects < 0) == style.is_downward(model)
        if model.is_multiclass and style.scale != OUTCOME:
            # Raising a class's score is no push toward it, if another's is raised by more.
            is_reason &= outputs.break_down(style.by, OUTCOME, klass).effects > 0
    return found, np.where(is_reason, sizes, 0)


def largest_reasons(outputs: Outputs, most: int, style: ReasonStyle | None) -> Reasons:
    """Choose each row's reasons. Of equal effects, the earlier part is first.

    With three or more classes they are for the predicted one, unless they are toward another.
    """
    model, rows = outputs.model, len(outputs)
    parts = parts_of(model, style.by if style else BY_TERM)
    found = Reasons(parts, np.empty((rows, most), np.intp), np.empty((rows, most)), np.zeros(rows))
    if not most and style is None:
        return found
    size = max(256, _BATCH_CELLS // (max(len(parts), 1) * len(model.intercept)))
    for start in range(0, rows, size):
        batch = slice(start, start + size)
        if style is None:
            effects = _term_effects(outputs, batch)
            strengths = np.abs(effects)
        else:
            account, strengths = weighed(_some(outputs, batch), style)
            effects, found.baseline[batch] = account.effects, account.baseline
        each = np.arange(len(effects))
        for rank in range(most):  # for a few reasons, much quicker than sorting
            largest = strengths.argmax(axis=1)
            is_left = style is None or strengths[each, largest] > 0
            found.chosen[batch, rank] = np.where(is_left, largest, NO_REASON)
            found.effects[batch, rank] = np.where(is_left, effects[each, largest], np.nan)
            strengths[each, largest] = -1
    return found


def _term_effects(outputs: Outputs, batch: slice) -> Floats:
    every, klass = outputs.contributions(batch), outputs.scores[batch].argmax(axis=1)
    return every[np.arange(len(klass)), :, klass] if outputs.model.is_multiclass else every[:, :, 0]


def _some(outputs: Outputs, batch: slice) -> Outputs:
    return replace(
        outputs,
        scores=outputs.scores[batch],
        frame=outputs.frame.iloc[batch],
        bins={feature: found[batch] for feature, found in outputs.bins.items()},
        term_scores=outputs.term_scores[batch],
        offset=None if outputs.offset is None else outputs.offset[batch],
    )
