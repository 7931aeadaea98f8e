"""How many targets lie in their intervals, or below their percentiles, by size of prediction."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows
from ebm_engine.evaluation.performance.intervals import share_estimate
from ebm_engine.evaluation.performance.survival import equal_groups
from ebm_engine.scoring import Outputs

EVERY_ROW = "all"


def coverage_table(rows: Rows, outputs: Outputs, groups: int) -> pd.DataFrame:
    low, high = outputs.interval.T
    is_below, is_above = rows.values < low, rows.values > high
    more = {"below": is_below * 1.0, "above": is_above * 1.0, "width": high - low}
    return _by_size(rows, outputs, groups, "covered", ~(is_below | is_above), more)


def below_table(rows: Rows, outputs: Outputs, groups: int) -> pd.DataFrame:
    """Count the targets at or below their predictions, and apart from that the `equal` ones."""
    is_equal = np.isclose(rows.values, outputs.values, 1e-9, 1e-9 * np.abs(rows.values).mean())
    is_below = (rows.values < outputs.values) | is_equal
    return _by_size(rows, outputs, groups, "below", is_below, {"equal": is_equal * 1.0})


def _by_size(
    rows: Rows, outputs: Outputs, groups: int, name: str, hits: Flags, means: dict[str, Floats]
) -> pd.DataFrame:
    """Give a line for each group of predictions, from the lowest, and then one for all rows."""
    found, weights, lines = (
        equal_groups(outputs.values, rows.weights_or_ones, groups),
        rows.weights_or_ones,
        [],
    )
    parts: dict[str, Flags] = {str(at + 1): found == at for at in range(found.max() + 1)}
    for group, own in (parts | {EVERY_ROW: found >= 0}).items():
        share, predictions = share_estimate(hits[own], weights[own]), outputs.values[own]
        lines.append(
            {"group": group, "rows": int(own.sum())}
            | {"from": predictions.min(), "to": predictions.max(), name: share.value}
            | {f"{name}_lower": share.lower, f"{name}_upper": share.upper}
            | {key: np.average(one[own], weights=weights[own]) for key, one in means.items()}
        )
    return pd.DataFrame(lines)
