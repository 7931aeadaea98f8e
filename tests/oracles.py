"""The textbook method in slow, plain NumPy. It shares no code with the engine.

Features are whole numbers from 1, with 0 for missing.
"""

from itertools import product

import numpy as np

RIDGE, PAIR_RIDGE = 1.0, 5.0
VARIANCE_POWERS = {"poisson": 1, "tweedie:variance_power=1.3": 1.3, "gamma": 2}


def derivatives(objective, y, score):
    """Residuals and curvatures of shape (rows, classes)."""
    if objective == "squared":
        return y - score, np.ones_like(score)
    if objective in VARIANCE_POWERS:
        mean = np.exp(score)
        variance = mean ** VARIANCE_POWERS[objective]
        return (y - mean) * mean / variance, mean**2 / variance
    if objective == "softmax":
        share = np.exp(score) / np.exp(score).sum(axis=1, keepdims=True)
    else:
        share = 1 / (1 + np.exp(-score))
    return y - share, share * (1 - share)


def _worth(rows, residual, curvature, ridge):
    return residual[rows].sum() ** 2 / (curvature[rows].sum() + ridge)


def tree_leaves(x, residual, curvature, max_leaves, min_rows, nominal):
    """The rows of each leaf of a tree that takes the best cut until it has enough leaves."""
    values = [value for value in np.unique(x) if value or nominal]
    if nominal:
        values.sort(key=lambda v: residual[x == v].sum() / (curvature[x == v].sum() + RIDGE))
    leaves = [values]
    while len(leaves) < max_leaves:
        best, best_gain = None, 0.0
        for position, leaf in enumerate(leaves):
            for cut in range(1, len(leaf)):
                left, right = np.isin(x, leaf[:cut]), np.isin(x, leaf[cut:])
                gain = sum(_worth(side, residual, curvature, RIDGE) for side in (left, right))
                gain -= _worth(left | right, residual, curvature, RIDGE)
                if gain > best_gain and min(left.sum(), right.sum()) >= min_rows:
                    best, best_gain = (position, cut), gain
        if best is None:
            break
        position, cut = best
        leaves[position : position + 1] = [leaves[position][:cut], leaves[position][cut:]]
    return [np.isin(x, leaf) for leaf in leaves] + ([] if nominal else [x == 0])


def best_quadrants(a, b, residual, curvature):
    """FAST by brute force: the gain of the best two cuts, and the rows of their quadrants."""
    best_gain, best = -1.0, None
    for cut_a, cut_b in product(range(a.max()), range(b.max())):
        sides = product((a <= cut_a, a > cut_a), (b <= cut_b, b > cut_b))
        quadrants = [first & second for first, second in sides]
        gain = sum(_worth(rows, residual, curvature, PAIR_RIDGE) for rows in quadrants)
        if gain > best_gain:
            best_gain, best = gain, quadrants
    return best_gain, best


def cyclic_scores(
    X, y, objective, rounds, rate, *, weights, pairs=(), nominal=(), max_leaves=2, min_rows=1
):
    """Each row's scores after boosting every feature in turn, and then every pair."""
    weights = weights / weights.mean()
    mean = np.average(y, axis=0, weights=weights)
    start = {"squared": mean, "logistic": np.log(mean / np.abs(1 - mean))}.get(objective)
    score = np.tile(np.log(mean) if start is None else start, (len(y), 1))
    for terms in ([(j,) for j in range(X.shape[1])], pairs):
        for _, term, klass in product(range(rounds), terms, range(y.shape[1])):
            residual, curvature = (
                weights * part[:, klass] for part in derivatives(objective, y, score)
            )
            if len(term) == 1:
                is_nominal, ridge = term[0] in nominal, RIDGE
                leaves = tree_leaves(
                    X[:, term[0]], residual, curvature, max_leaves, min_rows, is_nominal
                )
            else:
                ridge, leaves = (
                    PAIR_RIDGE,
                    best_quadrants(*X[:, list(term)].T, residual, curvature)[1],
                )
            for rows in leaves:
                score[rows, klass] += rate * residual[rows].sum() / (curvature[rows].sum() + ridge)
    return score
