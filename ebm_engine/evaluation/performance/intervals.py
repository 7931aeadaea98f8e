"""95% intervals for a weighted share or mean."""

import numpy as np

from ebm_engine.arrays import Flags, Floats
from ebm_engine.evaluation.metrics import Estimate
from ebm_engine.model import BAND_WIDTH as Z

UNDEFINED = Estimate(np.nan, np.nan, np.nan)
_LEAST_ROWS = 30


def _effective_rows(weights: Floats) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def share_estimate(happened: Flags, weights: Floats) -> Estimate:
    """Estimate a weighted share with Wilson's interval, which stays honest at 0% and 100%."""
    if not weights.any():
        return UNDEFINED
    value, rows = float(np.average(happened, weights=weights)), _effective_rows(weights)
    centre = value + Z**2 / (2 * rows)
    reach = Z * np.sqrt(value * (1 - value) / rows + Z**2 / (4 * rows**2))
    lower, upper = np.array([centre - reach, centre + reach]) / (1 + Z**2 / rows)
    return Estimate(value, float(np.clip(lower, 0, value)), float(np.clip(upper, value, 1)))


def mean_estimate(values: Floats, weights: Floats) -> Estimate:
    if not weights.any():
        return UNDEFINED
    value, rows = float(np.average(values, weights=weights)), _effective_rows(weights)
    variance = np.average(np.square(values - value), weights=weights)
    reach = float(Z * np.sqrt(variance / (rows - 1))) if rows > 1 else np.nan
    return Estimate(value, value - reach, value + reach)


def estimate_columns(figures: dict[str, Estimate]) -> dict[str, float]:
    """Spread each estimate over a table's columns `name`, `name_lower` and `name_upper`."""
    return {
        f"{name}{suffix}": number
        for name, one in figures.items()
        for suffix, number in (("", one.value), ("_lower", one.lower), ("_upper", one.upper))
    }


def few_rows_remark(rows: int) -> str:
    """Return a caution if the rows are few, to follow a sentence that gives intervals."""
    return " With so few rows, the intervals are not to be trusted." * (rows < _LEAST_ROWS)
