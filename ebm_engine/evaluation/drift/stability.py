"""Whether a feature is spread differently in new rows than it was in training."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from ebm_engine.arrays import Ints
from ebm_engine.model import Feature, axis_labels

LARGE, MODERATE, STABLE, TOO_FEW = ("large", "moderate", "stable", "too few rows")
OTHER_LEVELS = "other levels"
_MODERATE_PSI, _LARGE_PSI = 0.1, 0.25
_QUANTILES, _MOST_LEVELS = 10, 20
_LEAST_LEVEL_SHARE, _LEAST_LEVEL_ROWS = 0.01, 5


class Groups(NamedTuple):
    """Groups hold the training and new row counts of each group that has rows on either side."""

    names: list[str]
    training: Ints
    new: Ints


def group_rows(
    feature: Feature, axis: Ints, training: Ints, new_by_bin: Ints, unseen: int
) -> Groups:
    """Count the rows in groups: missing, then tenths of the training rows or the common levels."""
    group = np.append(0, 1 + (_level_groups if feature.has_levels else _tenths)(training[1:]))
    size = int(group.max()) + 1
    names = axis_labels(feature, group[axis])
    if feature.has_levels:  # rare levels stand for the unseen ones that new rows must bring
        size = 2 + len(_common_levels(training[1:]))
        names = [*names[: size - 1], OTHER_LEVELS]
    before = np.bincount(group, training, size).astype(np.int64)
    after = np.bincount(group[axis], new_by_bin, size).astype(np.int64)
    after[-1] += unseen
    used = np.flatnonzero(before + after)
    return Groups([names[at] for at in used], before[used], after[used])


def _tenths(counts: Ints) -> Ints:
    middles = (counts.cumsum() - counts / 2) / max(counts.sum(), 1)
    tenths = np.minimum((middles * _QUANTILES).astype(np.int64), _QUANTILES - 1)
    return np.unique(tenths, return_inverse=True)[1]


def _common_levels(counts: Ints) -> Ints:
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    enough = max(_LEAST_LEVEL_ROWS, _LEAST_LEVEL_SHARE * counts.sum())
    return np.sort(commonest[counts[commonest] >= enough])


def _level_groups(counts: Ints) -> Ints:
    common = _common_levels(counts)
    groups = np.full(len(counts), len(common))
    groups[common] = np.arange(len(common))
    return groups


def stability_index(groups: Groups) -> float:
    """Return the population stability index (PSI).

    Half a row is added to each count, so that an empty group stays finite.
    """
    before, after = ((rows + 0.5) / (rows + 0.5).sum() for rows in (groups.training, groups.new))
    return float((after - before) @ np.log(after / before))


def share_moved(groups: Groups) -> float:
    """Return the share of new rows that would have to change group to match training."""
    before, after = (rows / rows.sum() for rows in (groups.training, groups.new))
    return float(np.abs(after - before).sum() / 2)


def drift_label(groups: Groups, false_alarms: float) -> str:
    """Label the drift by the usual PSI limits, applied only to what chance does not explain.

    Two samples of one population have a PSI near `(groups - 1) * (1/rows + 1/other rows)`, which
    alone passes 0.1 in a file of 90 rows.
    """
    table = np.array([groups.training, groups.new], np.float64)
    freedom = len(groups.names) - 1
    chance = freedom * float((1 / table.sum(axis=1)).sum())
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    g_statistic = 2 * float(xlogy(table, table / expected).sum())
    beyond_chance = stability_index(groups) - chance
    if beyond_chance >= _MODERATE_PSI and chdtrc(freedom, g_statistic) < false_alarms:
        return LARGE if beyond_chance >= _LARGE_PSI else MODERATE
    return TOO_FEW if max(chance, beyond_chance) >= _MODERATE_PSI else STABLE
