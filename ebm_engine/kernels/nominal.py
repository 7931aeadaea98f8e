"""Steps on one unordered feature, from its histogram alone. Missing is one more level."""

from ebm_engine.arrays import Floats32, Ints
from ebm_engine.kernels.jit import helper, kernel
from ebm_engine.kernels.lanes import (
    Lanes,
    any_above,
    if_above,
    lane_max,
    load,
    maximum,
    splat,
    store,
)
from ebm_engine.kernels.ordered import TINY

_LEVEL_RIDGE = 2.0
# Stopping early shrinks levels about this much, so only the penalty beyond it is applied.
_PENALTY_OF_STOPPING = 5.0
# A step moves every level, so it gains more than its best level does alone.
_GAIN_OVER_BEST_LEVEL = 2.0


@helper
def _estimate_penalty(
    gradient: Floats32, hessian: Floats32, scores: Floats32, noise: Lanes
) -> Lanes:
    """Estimate each bag's ridge penalty by empirical Bayes.

    The penalty is the noise over the variance of the levels' true effects. Levels that differ no
    more than chance explains get a huge penalty, however many they are.
    """
    total, weight = splat(0.0), splat(TINY)
    for cell in range(len(scores)):
        total = total + load(gradient, cell) + load(hessian, cell) * load(scores, cell)
        weight = weight + load(hessian, cell)
    mean, penalty = total / weight, splat(5.0)
    for _ in range(4):
        excess, information = splat(0.0), splat(TINY)
        for cell in range(len(scores)):
            size = load(hessian, cell)
            effect = (load(gradient, cell) + size * (load(scores, cell) - mean)) / (size + penalty)
            share = size / (size + penalty)
            excess = excess + effect * effect - noise * share / (size + penalty)
            information = information + share * share
        penalty = noise / maximum(excess / information, noise * splat(1e-4))
    return penalty


@kernel
def boost_levels(
    gradient: Floats32,
    hessian: Floats32,
    counts: Ints,
    min_rows: int,
    threshold: float,
    rate: float,
    max_trees: int,
    scores: Floats32,
    noise: float,
    update: Floats32,
) -> tuple[int, float]:
    """Step every level towards its penalised effect while a bag's gain exceeds `threshold`.

    Return the number of steps and the largest gain left.
    """
    cells = len(counts)
    zero, bar = splat(0.0), splat(threshold)
    estimate = _estimate_penalty(gradient, hessian, scores, splat(noise))
    penalty = maximum(estimate - splat(_PENALTY_OF_STOPPING), zero)
    for cell in range(cells):
        allowed = splat(1.0 if counts[cell] >= min_rows else 0.0)
        store(gradient, cell, allowed * (load(gradient, cell) - penalty * load(scores, cell)))
        store(update, cell, zero)
    trees, ridge = 0, penalty + splat(_LEVEL_RIDGE)
    while True:
        best = zero
        for cell in range(cells):
            residual = load(gradient, cell)
            best = maximum(best, residual * residual / (load(hessian, cell) + ridge))
        gain = splat(_GAIN_OVER_BEST_LEVEL) * best
        if trees == max_trees or not any_above(gain, bar):
            return trees, lane_max(gain)
        trees += 1
        scale = if_above(gain, bar, splat(rate), zero)
        for cell in range(cells):
            step = scale * load(gradient, cell) / (load(hessian, cell) + ridge)
            store(update, cell, load(update, cell) + step)
            store(gradient, cell, load(gradient, cell) - step * (load(hessian, cell) + penalty))
