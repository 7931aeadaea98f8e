"""How much columns matter, and how closely they move together, be they numbers or categories."""

import numpy as np
from scipy import sparse

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import BY_FEATURE, THIN_ROWS, Bins, Model, parts_of

_MOST_LEVELS, _ROWS_FOR_A_LEVEL = 60, 10


def strengths(model: Model) -> dict[int, float]:
    """Give each feature in use its terms' importances, with half of each of its pairs'."""
    sizes, parts = model.importances(), parts_of(model, BY_FEATURE)
    return {
        position: sum(sizes[at] * share for at, share in parts[position].shares.items())
        for position in model.used_features
    }


def ranks_of(bins: Ints) -> Floats:
    """Rank the rows by their bins, centred and of length 1, so that products are correlations.

    A shared gap alone must not pass for agreement, so missing values get the middle rank.
    """
    known = np.maximum(bins, 0)
    present = np.bincount(known)[1:]
    ranks = np.append(0, present.cumsum() - present / 2 - present.sum() / 2)[known]
    return np.asarray(ranks / max(float(np.linalg.norm(ranks)), 1e-9))


def associations(model: Model, bins: Bins) -> Floats:
    """Return a square table for the columns of `bins`, in their order.

    Two ordered columns get the size of their rank correlation, a category and an ordered column
    the correlation ratio of the ranks, and two categories Cramér's V. The last two are less what
    chance gives. A column that hardly varies gets 0.
    """
    columns = [np.maximum(found, 0) for found in bins.values()]
    table, rows = np.zeros((len(columns),) * 2), len(columns[0])
    is_nominal = np.array([model.features[position].kind == "nominal" for position in bins])
    varies = np.array(
        [rows - np.bincount(one).max() >= min(THIN_ROWS, rows / 4) for one in columns]
    )
    ordered, nominal = np.flatnonzero(varies & ~is_nominal), np.flatnonzero(varies & is_nominal)
    ranks = np.array([ranks_of(columns[at]) for at in ordered]).reshape(len(ordered), rows)
    table[np.ix_(ordered, ordered)] = np.square(ranks @ ranks.T)
    if len(nominal):
        indicators = [_indicators(columns[at]) for at in nominal]
        free = np.array([one.shape[0] - 1 for one in indicators])
        levels, starts = sparse.vstack(indicators), np.cumsum([0, *free[:-1] + 1])
        by_chance = free[:, None] / rows
        between = np.add.reduceat(np.square(levels @ ranks.T), starts)
        table[np.ix_(nominal, ordered)] = (between - by_chance) / (1 - by_chance)
        table[np.ix_(ordered, nominal)] = table[np.ix_(nominal, ordered)].T
        owners = sparse.block_diag([np.ones((1, size + 1)) for size in free])
        phi = (owners @ (levels @ levels.T).power(2) @ owners.T).toarray() - 1 - by_chance * free
        table[np.ix_(nominal, nominal)] = phi / np.maximum(np.minimum.outer(free, free), 1)
    return np.asarray(np.sqrt(table.clip(0, 1)))


def _indicators(column: Ints) -> sparse.csr_array:
    """Mark each common level's rows by a line of length 1. The rare levels share a line."""
    sizes = np.bincount(column)
    common = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    is_common = np.isin(column, common[sizes[common] >= _ROWS_FOR_A_LEVEL])
    _, lines, sizes = np.unique(
        np.where(is_common, column, -1), return_inverse=True, return_counts=True
    )
    return sparse.csr_array((sizes[lines] ** -0.5, (lines, np.arange(len(column)))))
