"""Steps for terms with few free values, bands and smooth curves, which are solved without trees."""

import numpy as np

from ebm_engine.arrays import Floats, Floats32, Ints
from ebm_engine.model import Feature
from ebm_engine.training.cuts import quantile_starts

_MOST_KNOTS = 18
_LINEAR_WITHIN = 2.0  # ranges between the quartiles, beyond which a tail is drawn in


def smooth_basis(feature: Feature, counts: Ints, smoothness: float) -> Floats:
    """Return the curves that a smooth shape is a sum of, in shape (bins, curves).

    They are natural cubic splines with knots at quantiles. The first is for missing values alone.
    """
    from scipy.interpolate import CubicSpline  # slow to import, and few models need it

    places = np.arange(len(counts) - 1.0) if feature.has_levels else _places(feature)
    wanted = 2 + int(np.ceil((_MOST_KNOTS - 2) * (1 - smoothness) ** 2))
    if len(places) <= wanted:
        return np.eye(len(counts))
    if wanted > 2:
        places = _with_tails_drawn_in(places, counts[1:])
    knots = np.unique(places[[0, *quantile_starts(counts[1:], wanted - 1), -1]])
    basis = np.zeros((len(counts), len(knots) + 1))
    basis[0, 0] = 1
    if len(knots) == 1:
        basis[1:, 1] = 1
    else:
        basis[1:, 1:] = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(places)
    return basis


def _places(feature: Feature) -> Floats:
    """Place each bin from 0 to 1. An end bin goes by its inner end, which no wild value moves."""
    places = feature.lowest / 2 + feature.highest / 2
    places[[0, -1]] = feature.highest[0], feature.lowest[-1]
    places = places / 2 - places[0] / 2
    return np.asarray(places / (places[-1] or 1))


def _with_tails_drawn_in(places: Floats, counts: Ints) -> Floats:
    """A cubic would swing wildly across a long, thin tail."""
    middle = places[counts.cumsum().searchsorted(counts.sum() / 2)]
    spread = np.subtract(*np.quantile(places, [0.75, 0.25])) or 1.0
    return np.asarray(np.arcsinh((places - middle) / (_LINEAR_WITHIN * spread)))


def best_scores(
    gradient: Floats32, hessian: Floats32, scores: Floats32, basis: Floats | None, noise: float
) -> Floats:
    """Return each bag's scores after one Newton step, of shape (cells, 16).

    Without a basis, every cell is free. A weak prior, of variance 1, draws a value that has few
    rows to the term's mean.
    """
    sizes = hessian.astype(np.float64)
    totals = gradient + sizes * scores
    mean = totals.sum(axis=0) / (sizes.sum(axis=0) + 1e-12)
    totals -= sizes * mean
    if basis is None:
        return np.asarray(mean + totals / (sizes + noise))
    systems = (basis.T * sizes.T[:, None]) @ basis + max(noise, 1e-6) * np.eye(basis.shape[1])
    amounts = np.linalg.solve(systems, (totals.T @ basis)[..., None])[..., 0]
    return np.asarray(mean + basis @ amounts.T)


def step_towards(
    best: Floats,
    scores: Floats32,
    hessian: Floats32,
    limits: tuple[float, float, int],
    update: Floats32,
) -> tuple[int, float]:
    """Take steps while they gain more than a threshold. Return their number, and the gain left."""
    threshold, rate, most_steps = limits
    whole = best - scores
    gain, steps = float((hessian * whole**2).sum(axis=0).max()), 0
    while steps < most_steps and gain > threshold:
        gain, steps = gain * (1 - rate) ** 2, steps + 1
    update[: len(whole)] = whole * (1 - (1 - rate) ** steps)
    return steps, gain
