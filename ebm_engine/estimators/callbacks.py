"""Users' progress callbacks, in either of their two forms."""

import inspect
from collections.abc import Callable
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.training import Observer, Progress, Shapes


def observer_for(callback: Any) -> Observer | None:
    """Wrap `callback(progress)`, or InterpretML's `callback(bag, steps, improved, best_loss)`."""
    if callback is None:
        return None
    observe, has_stopped = _wrapped(callback), False

    def remembering_a_stop(progress: Progress, shapes: Shapes) -> bool:
        """One `fit` may train several models, and a stop holds for them all."""
        nonlocal has_stopped
        has_stopped = observe(progress, shapes) or has_stopped
        return has_stopped

    return remembering_a_stop


def _wrapped(callback: Any) -> Observer:
    if _takes(callback, 1):
        return lambda progress, _: bool(callback(progress))
    if not _takes(callback, 4):
        raise ParameterError(
            "callback must be a function of (progress), or of (bag, steps, improved, best_loss)."
        )
    best = float("inf")

    def observe(progress: Progress, _: Shapes) -> bool:
        nonlocal best
        loss = (
            progress.training_loss if progress.validation_loss is None else progress.validation_loss
        )
        if loss is None:
            return False
        best = min(best, loss)
        return bool(callback(0, progress.rounds, progress.improved, best))

    return observe


def _takes(callback: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(callback).bind(*range(arguments))
    except TypeError:
        return False
    return True
