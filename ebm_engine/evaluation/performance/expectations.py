"""Actual against expected totals: by the groups of columns, and in bands of equal exposure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.evaluation.performance.experience import Experience
from ebm_engine.evaluation.performance.segments import Segments
from ebm_engine.evaluation.performance.total_intervals import total_intervals

GROUP_COLUMNS = ("group", "second_group")


def _totals(rows: Experience, cells: Ints) -> pd.DataFrame:
    """Tabulate cells that are numbered from 0, and all have rows."""
    actual, expected = rows.totals(cells, rows.actual), rows.totals(cells, rows.expected)
    lower, upper = total_intervals(rows, cells)
    divisor = np.where(expected == 0, np.nan, expected)
    ratios = np.sort([lower / divisor, upper / divisor], axis=0)
    return pd.DataFrame(
        {
            "rows": np.bincount(cells),
            "exposure": rows.totals(cells, rows.exposures),
            "actual": actual,
            "expected": expected,
            "ratio": actual / divisor,
            "ratio_lower": ratios[0],
            "ratio_upper": ratios[1],
            "actual_lower": lower,
            "actual_upper": upper,
        }
        | ({} if rows.model.loss.has_totals else {"should_match": False})
    )


def expectation_table(rows: Experience, columns: Sequence[Segments]) -> pd.DataFrame:
    """Tabulate each combination of the columns' groups that has rows. No column gives one line."""
    joint = np.zeros(len(rows), np.int64)
    for column in columns:
        joint = joint * len(column.labels) + column.codes
    cells, found = pd.factorize(joint, sort=True)
    table = _totals(rows, cells)
    for name, column in reversed(list(zip(GROUP_COLUMNS, columns, strict=False))):
        found, own = np.divmod(found, len(column.labels))
        table.insert(0, name, [column.labels[at] for at in own])
    return table


def misfit(rows: Experience, groups: Segments) -> float:
    """Say how much more the groups' totals miss than chance gives, in standard deviations.

    It only puts columns in order, so the overall miss is taken out, and rows count as independent.
    """
    misses = rows.actual - rows.expected
    misses = rows.weights * (misses - np.average(misses, weights=rows.weights))
    totals, variances = (np.bincount(groups.codes, one) for one in (misses, misses**2))
    # A thin group without an event has too little scatter of its own, so half comes from its size.
    sizes = rows.totals(groups.codes, rows.weights * rows.exposures)
    variances = (variances + variances.sum() * sizes / sizes.sum()) / 2
    if (freedom := np.count_nonzero(variances) - 1) < 1:
        return -np.inf
    squares = (totals[variances > 0] ** 2 / variances[variances > 0]).sum()
    return float((squares - freedom) / np.sqrt(2 * freedom))


def lift_table(rows: Experience, bands: int) -> pd.DataFrame:
    return _banded(rows, rows.rates, bands)[0]


def double_lift_table(rows: Experience, other: Floats, bands: int, rebase: bool) -> pd.DataFrame:
    """Band the rows by this model's prediction over the other, or less it if either is negative.

    Rows without the other are left out. `rebase` first scales it to this model's total.
    """
    if rows.model.is_survival:
        raise ParameterError(
            "Double lift needs totals that do not depend on how long rows were followed."
        )
    if not rows.weights[known := np.isfinite(other)].any():
        raise DataError("The other prediction has no number for any row.")
    rows, other = rows.take(known), other[known]
    if rebase:
        own, theirs = rows.weights @ rows.expected, rows.weights @ other
        if min(own, theirs) <= 0:
            raise DataError("Only predictions with totals above zero can be scaled to each other.")
        other = other * (own / theirs)
    if (rows.expected > 0).all() and (other >= 0).all():
        with np.errstate(divide="ignore"):
            # Rounding keeps ties tied, whatever each row's exposure did to the last digits.
            order = np.exp(np.round(np.log(rows.expected / other), 10))
    else:
        order = (rows.expected - other) / rows.exposures
    table, cells = _banded(rows, order, bands)
    totals = rows.totals(cells, other)
    table.insert(list(table).index("expected") + 1, "other", totals)
    return table.assign(other_ratio=table["actual"] / np.where(totals == 0, np.nan, totals))


def _banded(rows: Experience, order: Floats, bands: int) -> tuple[pd.DataFrame, Ints]:
    """Tabulate bands of equal exposure, from the lowest `order`, and give each row's band."""
    if isinstance(bands, bool) or not isinstance(bands, int | np.integer) or bands < 1:
        raise ParameterError(f"bands must be a whole number of 1 or more, not {bands!r}.")
    # Ties go in a fixed shuffle, since a file's own order may follow the outcome.
    shuffled = np.random.default_rng(0).permutation(len(rows))
    ranked = shuffled[np.argsort(order[shuffled], kind="stable")]
    sizes = (rows.weights * rows.exposures)[ranked]
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    found = np.minimum((middles * bands).astype(np.int64), bands - 1)
    _, firsts, numbers = np.unique(found, return_index=True, return_inverse=True)
    cells = np.empty(len(rows), np.intp)
    cells[ranked] = numbers
    ends = {
        "band": np.arange(1, len(firsts) + 1),
        "from": order[ranked[firsts]],
        "to": order[ranked[np.append(firsts[1:], len(rows)) - 1]],
    }
    return pd.concat([pd.DataFrame(ends), _totals(rows, cells)], axis=1), cells
