"""FAST over many pairs: their strengths, and how many are stronger than chance would give."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.kernels import pair_strengths
from ebm_engine.training.boosted_terms import Axis
from ebm_engine.training.evaluation import Residuals
from ebm_engine.training.workers import Workers

# Row visits that FAST may spend in one scan, and the fewest rows that a scan may sample.
_SCAN_BUDGET, _LEAST_SAMPLE = 200_000_000, 4096
_CHANCE_DRAWS, _CHANCE_PAIRS, _CHANCE_ROWS = 8, 24, 8000
_FALSE_DISCOVERY_RATE = 0.5


def rank_pairs(
    axes: Sequence[Axis], pairs: Ints, fit: Residuals, workers: Workers, rows: Ints | slice
) -> Floats:
    """Return each pair's FAST strength, in units of the noise.

    Each row of `pairs` has two indexes into `axes`.
    """
    codes = np.stack([axis.codes[rows] for axis in axes])
    sizes = np.array([axis.size for axis in axes], dtype=np.int64)
    side = sizes.max()
    by_class = np.empty((len(fit.residual), codes.shape[1]), complex)
    by_class.real, by_class.imag = fit.residual[:, rows], fit.curvature[:, rows]

    def rank(share: Ints) -> Floats:
        strengths = np.empty((len(by_class), len(share)))
        tables = np.empty((2, side, side), complex)
        for derivatives, found in zip(by_class, strengths, strict=True):
            pair_strengths(codes, sizes, share, derivatives, tables, found)
        return np.asarray(strengths.sum(axis=0))

    return np.concatenate(workers.map(rank, np.array_split(pairs, workers.threads))) / fit.noise


def screen_pairs(
    axes: Sequence[Axis],
    pairs: Ints,
    fit: Residuals,
    workers: Workers,
    wanted: int,
    rng: np.random.Generator,
) -> Ints:
    """Thin out too many candidates, on samples of the rows that grow as the field shrinks."""
    classes, rows = fit.residual.shape
    while len(pairs) > wanted:
        size = max(_SCAN_BUDGET // (len(pairs) * classes), _LEAST_SAMPLE)
        if 2 * size > rows:
            break
        sample = np.sort(rng.choice(rows, size, replace=False))
        strengths = rank_pairs(axes, pairs, fit, workers, sample)
        pairs = pairs[
            np.sort(np.argsort(-strengths, kind="stable")[: max(wanted, len(pairs) // 8)])
        ]
    return pairs


def count_beyond_chance(
    axes: Sequence[Axis],
    candidates: Ints,
    ranked: Floats,
    fit: Residuals,
    workers: Workers,
    rng: np.random.Generator,
) -> int:
    """Count the `ranked` strengths, largest first, that stand out among this many candidates.

    Residuals with random signs hold no interaction, so they show what chance gives. A strength is a
    maximum over cuts, and so follows a Gumbel law. The count is Benjamini and Hochberg's.
    """
    total = fit.residual.shape[1]
    rows = np.sort(rng.choice(total, min(total, _CHANCE_ROWS), replace=False))
    sampled = [replace(axis, codes=axis.codes[rows]) for axis in axes]
    residual, curvature = fit.residual[:, rows], fit.curvature[:, rows]
    by_chance = [
        rank_pairs(
            sampled,
            rng.choice(candidates, _CHANCE_PAIRS),
            replace(
                fit, residual=residual * rng.choice([-1.0, 1.0], len(rows)), curvature=curvature
            ),
            workers,
            slice(None),
        )
        for _ in range(_CHANCE_DRAWS)
    ]
    scale = np.std(by_chance) * np.sqrt(6) / np.pi + 1e-12
    mode = np.mean(by_chance) - np.euler_gamma * scale
    expected = len(candidates) * -np.expm1(-np.exp(np.minimum((mode - ranked) / scale, 30)))
    passing = expected <= _FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)
    return int(np.flatnonzero(passing).max(initial=-1)) + 1
