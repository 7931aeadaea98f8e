"""Capping and rounding relativities, and moving the base rate to keep the total."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ebm_engine.arrays import Floats, TermKey
from ebm_engine.errors import ParameterError
from ebm_engine.export.checks import checked_number
from ebm_engine.export.rating.portfolio import Portfolio, growth
from ebm_engine.export.rating.table import SAME, RatingTable, tidied
from ebm_engine.model import term_position

LEAST_RATE, MOST_RATE = 1e-15, 1e15


@dataclass(frozen=True)
class Adjustment:
    """An Adjustment holds the relativities of some `terms`, or of all, to limits and a step.

    The base rate becomes `base_rate` if that is given, and else is rebalanced if that is asked.
    """

    lowest: float | None = None
    highest: float | None = None
    round_to: float | None = None
    terms: Sequence[TermKey] | None = None
    base_rate: float | None = None
    rebalance: bool = True

    def __post_init__(self) -> None:
        for what, value, *ends in (
            ("The lowest relativity", self.lowest, 1e-6, 1),
            ("The highest relativity", self.highest, 1, 1e6),
            ("The step to round to", self.round_to, 1e-6, 1),
        ):
            if value is not None:
                checked_number(what, value, *ends)
        rate = 1 if self.base_rate is None else self.base_rate
        if checked_number("The base rate", rate, -np.inf, np.inf) <= 0:
            raise ParameterError(f"The base rate must be above zero, not {rate:g}.")
        checked_number("The base rate", rate, LEAST_RATE, MOST_RATE)
        if self.round_to and abs(round(steps := 1 / self.round_to) - steps) > 1e-6:
            raise ParameterError(
                "A base level stays 1, so the step to round to must divide 1, as 0.01 and 0.05 "
                f"do and {self.round_to:g} does not."
            )

    def applied(self, table: RatingTable, portfolio: Portfolio | None) -> RatingTable:
        keys = range(len(table.factors)) if self.terms is None else self.terms
        chosen = {term_position(table.model, key) for key in keys}
        factors = tuple(
            factor.with_relativities(self._held(factor.relativities)) if at in chosen else factor
            for at, factor in enumerate(table.factors)
        )
        adjusted = replace(table, factors=factors)
        if self.base_rate is not None:
            return with_base_rate(adjusted, float(self.base_rate))
        return rebalanced(table, adjusted, portfolio) if self.rebalance else adjusted

    def _held(self, relativities: Floats) -> Floats:
        """Rounding stays within the limits, and never gives zero."""
        low, high = self.lowest or 0.0, self.highest or np.inf
        if self.round_to is None:
            return relativities.clip(low, high)
        steps = round(1 / self.round_to)
        least, most = max(np.ceil(low * steps - 1e-9), 1), np.floor(high * steps + 1e-9)
        return tidied(np.floor(relativities * steps + 0.5 + 1e-9).clip(least, most) / steps)


def with_base_rate(table: RatingTable, rate: float) -> RatingTable:
    return table if abs(rate / table.base_rate - 1) <= SAME else replace(table, base_rate=rate)


def rebalanced(before: RatingTable, after: RatingTable, portfolio: Portfolio | None) -> RatingTable:
    """Give the new relativities the base rate that keeps the old total."""
    after = replace(after, base_rate=before.base_rate)
    return with_base_rate(after, after.base_rate / growth(before, after, portfolio))
