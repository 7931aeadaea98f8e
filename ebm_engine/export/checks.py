"""Checking the numbers that a user gives for a scorecard or a rating table."""

import math
from numbers import Real
from typing import Any

from ebm_engine.errors import ParameterError


def checked_number(what: str, value: Any, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise ParameterError(f"{what} must be a number, not {value!r:.40}.")
    if not least <= float(value) <= most:
        ends = (f"{end:,.0f}" if abs(end) >= 1 else f"{end:g}" for end in (least, most))
        raise ParameterError(f"{what} must be from {' to '.join(ends)}, not {float(value):g}.")
    return float(value)
