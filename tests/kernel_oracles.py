"""The default schedule's steps for one bag, in slow float64 NumPy. No code is the engine's.

`gradient` and `hessian` hold each cell's sums of residuals and of curvature, and `counts` its
rows. A booster returns the sum of its trees, their number, and a gain.
"""

from itertools import product

import numpy as np

RIDGE, LEVEL_RIDGE, PAIR_RIDGE = 1.0, 2.0, 5.0
MAX_STEP = 2.0


def _split(gradient, hessian, counts, sides, min_rows):
    """The gain of parting two sets of cells, and each cell's step away from their joint mean."""
    gain, steps, both = 0.0, np.zeros(len(counts)), sides[0] | sides[1]
    if min(counts[side].sum() for side in sides) >= min_rows and hessian[both].any():
        mean = gradient[both].sum() / hessian[both].sum()
        for side in sides:
            residual = (gradient - mean * hessian)[side].sum()
            value = residual / (hessian[side].sum() + RIDGE)
            gain, steps[side] = gain + value * residual, value
    return gain, steps


def _blend(trees):
    """The mean of (gain, steps) trees, weighted by squared gain."""
    return sum(gain**2 * steps for gain, steps in trees) / sum(gain**2 for gain, _ in trees)


def _stump(gradient, hessian, counts, min_rows, threshold):
    """The best gain, and the mean plus the splits that beat the threshold. Cell 0 is missing."""
    cell = np.arange(len(counts))
    missing_gain, missing = _split(gradient, hessian, counts, (cell == 0, cell > 0), min_rows)
    cuts = [
        _split(gradient, hessian, counts, ((cell > 0) & (cell <= last), cell > last), min_rows)
        for last in cell[1:-1]
    ]
    cut_gain = max((gain for gain, _ in cuts), default=0.0)
    steps = np.full(len(counts), gradient.sum() / (hessian.sum() + RIDGE))
    if missing_gain > threshold:
        steps += missing
    if cut_gain > threshold:
        steps += _blend(cuts)
    return max(missing_gain, cut_gain), steps


def _boost(next_tree, cells, threshold, rate, max_trees):
    """Add `next_tree(sum so far)` while it gains enough. The gain is that of the tree refused."""
    update, trees = np.zeros(cells), 0
    while True:
        gain, steps = next_tree(update)
        if gain <= threshold or trees == max_trees:
            return update, trees, gain
        update, trees = update + rate * steps, trees + 1


def stumps(gradient, hessian, counts, min_rows, threshold, rate, max_trees):
    def next_tree(update):
        return _stump(gradient - hessian * update, hessian, counts, min_rows, threshold)

    return _boost(next_tree, len(counts), threshold, rate, max_trees)


def deep_trees(gradient, hessian, counts, min_rows, threshold, rate, max_trees, max_leaves):
    """A tree is up to `max_leaves - 1` unshrunk stumps, and its gain is the first one's."""

    def next_tree(update):
        problem = (gradient - hessian * update, hessian, counts, min_rows, threshold)
        return _stump(*problem)[0], stumps(*problem, 1.0, max_leaves - 1)[0]

    return _boost(next_tree, len(counts), threshold, rate, max_trees)


def level_penalty(gradient, hessian, scores, noise):
    """Noise over the variance of the levels' true effects, less the 5 that stopping early gives.

    A level's observed effect has variance `variance + noise / hessian`. This is four rounds of
    Fisher scoring on that normal model, from a penalty of 5.
    """
    seen = hessian > 0
    sizes, variance = hessian[seen], noise / 5
    effects = scores[seen] + gradient[seen] / sizes
    for _ in range(4 if seen.any() else 0):
        excess = (effects - np.average(effects, weights=sizes)) ** 2 - noise / sizes
        precision = 1 / (variance + noise / sizes)
        variance = max(np.average(excess, weights=precision**2), noise / 10_000)
    return max(noise / variance - 5, 0.0)


def levels(gradient, hessian, counts, min_rows, threshold, rate, max_trees, scores, noise):
    """Newton steps on the loss plus `penalty * score**2 / 2`, gaining twice the best level's."""
    penalty = level_penalty(gradient, hessian, scores, noise)

    def next_tree(update):
        best, steps = 0.0, np.zeros(len(counts))
        for level in np.flatnonzero(counts >= min_rows):
            residual = gradient[level] - hessian[level] * update[level]
            residual -= penalty * (scores[level] + update[level])
            steps[level] = residual / (hessian[level] + penalty + LEVEL_RIDGE)
            best = max(best, residual * steps[level])
        return 2 * best, steps

    return _boost(next_tree, len(counts), threshold, rate, max_trees)


def _quadrant_trees(gradient, hessian, counts, min_rows):
    """The gain and steps of every way to cut both axes once. A small quadrant stays at 0."""
    ridge = PAIR_RIDGE + 1e-6 * hessian.sum()
    for i, j in product(range(1, counts.shape[0]), range(1, counts.shape[1])):
        gain, steps = 0.0, np.zeros(counts.shape)
        for quadrant in product((slice(i), slice(i, None)), (slice(j), slice(j, None))):
            if counts[quadrant].sum() >= min_rows:
                residual = gradient[quadrant].sum()
                value = residual / (hessian[quadrant].sum() + ridge)
                gain, steps[quadrant] = gain + value * residual, value
        yield gain, steps


def blended_pair(gradient, hessian, counts, min_rows, threshold, rate, max_trees):
    """Tables have two axes. The gain is that of the last tree looked at, taken or not."""
    update, trees, best = np.zeros(counts.shape), 0, 0.0
    while trees < max_trees:
        cuts = list(_quadrant_trees(gradient - hessian * update, hessian, counts, min_rows))
        best = max((gain for gain, _ in cuts), default=0.0)
        if best <= threshold:
            break
        update, trees = update + rate * _blend(cuts), trees + 1
    return update, trees, best


def nearest_increasing(values, weights):
    """Weighted isotonic regression by its max-min formula, which pools nothing."""

    def mean(first, last):
        return np.average(values[first : last + 1], weights=weights[first : last + 1])

    return [
        max(min(mean(first, last) for last in range(at, len(values))) for first in range(at + 1))
        for at in range(len(values))
    ]


def mean_of(family, score):
    """`family` is "logistic", "softmax" or a variance power. Arrays are (rows, classes)."""
    if family == "softmax":
        return np.exp(score) / np.exp(score).sum(axis=1, keepdims=True)
    if family == "logistic":
        return 1 / (1 + np.exp(-score))
    return np.exp(score) if family else score


def half_deviance(family, y, score):
    """Each row's, less any term without the score."""
    mean = mean_of(family, score)
    if family == "softmax":
        parts = -y * np.log(mean)
    elif family == "logistic":
        parts = -y * np.log(mean) - (1 - y) * np.log(1 - mean)
    elif family == 0:
        parts = (y - mean) ** 2 / 2
    elif family == 1:
        parts = mean - y * np.log(mean)
    elif family == 2:
        parts = y / mean + np.log(mean)
    else:
        parts = mean ** (2 - family) / (2 - family) - y * mean ** (1 - family) / (1 - family)
    return parts.sum(axis=1)


def derivatives(family, y, score, klass):
    """Each row's residual and expected curvature in one class's score, by central differences.

    The second derivative is linear in y, so its expectation is its value where y is the mean.
    """
    size = 1e-3
    step, mean = size * np.eye(score.shape[1])[klass], mean_of(family, score)
    down, up = (half_deviance(family, y, score + side * step) for side in (-1, 1))
    low, middle, high = (half_deviance(family, mean, score + side * step) for side in (-1, 0, 1))
    return (down - up) / (2 * size), (low - 2 * middle + high) / size**2


def smooth_step(gradient, sizes, scores, curves, noise, penalty):
    """Each bag's step to a mean plus a ridge fit of the curves, and the penalty that all share.

    `gradient` and `scores` have a column for each bag, and `curves` one for each curve.
    """
    targets = scores + gradient / sizes[:, None]
    centred = targets - np.average(targets, axis=0, weights=sizes)
    information = curves.T @ np.diag(sizes) @ curves
    for is_learning in (True, False):
        inverse = np.linalg.inv(information + penalty * np.eye(len(information)))
        amounts = inverse @ curves.T @ np.diag(sizes) @ centred
        if is_learning:
            penalty = noise * np.trace(inverse @ information) / (amounts**2).sum(axis=0).mean()
    fitted = curves @ amounts
    return fitted + np.average(targets - fitted, axis=0, weights=sizes) - scores, penalty
