"""The kernels against the plain oracles."""

from itertools import combinations

import numpy as np
import oracles
import pytest

from ebm_engine import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from ebm_engine.kernels import find_bins, pair_strengths
from ebm_engine.model import LogLoss, SoftmaxLoss, SquaredError, TweedieDeviance


def problem(objective, seed):
    rng = np.random.default_rng(seed)
    codes = np.column_stack(
        [rng.integers(low, high, 400) for low, high in ((0, 9), (1, 6), (0, 5))]
    )
    signal = np.sin(codes[:, 0]) + 0.3 * codes[:, 1] * (codes[:, 0] > 4) - 0.5 * (codes[:, 2] == 3)
    noisy = signal + rng.normal(size=400)
    y = {
        "squared": noisy,
        "logistic": noisy > 0.5,
        "poisson": (noisy > 0) * 1.0
        + (noisy > 1),  # variance below the mean, so it is not rescaled
        "tweedie:variance_power=1.3": np.maximum(noisy, 0) ** 2,
        "gamma": np.exp(noisy / 2),
        "softmax": np.digitize(noisy, [0, 1]),
    }[objective]
    return codes, y, rng.uniform(0.5, 2, 400)


@pytest.mark.parametrize("objective", ["squared", "logistic", "softmax", *oracles.VARIANCE_POWERS])
@pytest.mark.parametrize(
    ("max_leaves", "min_rows", "pairs"), [(2, 1, []), (4, 30, []), (3, 1, [(0, 1)])]
)
def test_cyclic_schedule_is_the_textbook_method(objective, max_leaves, min_rows, pairs):
    codes, y, weights = problem(objective, seed=max_leaves)
    settings = {"schedule": "cyclic", "validation_size": 0, "max_rounds": 12, "learning_rate": 0.2}
    settings |= {"max_leaves": max_leaves, "min_samples_leaf": min_rows, "interactions": pairs}
    X, unit = np.where(codes == 0, np.nan, codes), 1.0
    if objective not in ("logistic", "softmax"):
        model = ExplainableBoostingRegressor(
            objective=objective.replace("squared", "rmse"), **settings
        )
        unit = max(y.mean(), y.var() / y.mean()) if objective != "squared" else 1.0
    else:
        model = ExplainableBoostingClassifier(**settings)
    model.set_params(feature_types={2: "nominal"}).fit(X, y, sample_weight=weights)

    columns = np.eye(3)[y] if objective == "softmax" else y[:, None] / unit
    expected = oracles.cyclic_scores(
        codes,
        columns,
        objective,
        12,
        0.2,
        weights=weights,
        pairs=pairs,
        nominal={2},
        max_leaves=max_leaves,
        min_rows=min_rows,
    )
    found = (model.eval_terms(X).sum(axis=1) + model.intercept_).reshape(expected.shape)
    if objective == "softmax":
        expected -= expected.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(found, expected + np.log(unit), atol=2e-4)


@pytest.mark.parametrize("seed", range(4))
def test_fast_finds_the_best_quadrants(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 12, 5)
    codes = np.array(
        [rng.permutation(np.arange(300 + seed) % size) for size in sizes], dtype=np.uint16
    )
    residual, curvature = rng.normal(size=300 + seed), rng.uniform(0.1, 1, 300 + seed)
    pairs = np.array(list(combinations(range(5), 2)))
    found = np.empty(len(pairs))
    pair_strengths(
        codes, sizes, pairs, residual + 1j * curvature, np.empty((2, 12, 12), complex), found
    )
    expected = [oracles.best_quadrants(*codes[pair], residual, curvature)[0] for pair in pairs]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("cuts", [0, 1, 2, 7, 8, 255])
def test_bin_search_agrees_with_numpy(cuts):
    rng = np.random.default_rng(cuts)
    edges = np.sort(rng.normal(size=cuts))
    values = np.concatenate([rng.normal(size=101), edges, [np.inf, -np.inf, 1e308, np.nan]])
    expected = np.where(np.isnan(values), 0, np.searchsorted(edges, values, side="right") + 1)
    np.testing.assert_array_equal(find_bins(values, edges), expected)


@pytest.mark.parametrize(
    ("loss", "factor"),
    [
        (SquaredError(), 2),
        (LogLoss(), 1),
        (SoftmaxLoss(), 1),
        *((TweedieDeviance(p), 2) for p in (1, 1.4, 2)),
    ],
)
def test_residuals_are_the_slopes_of_the_losses(loss, factor):
    rng = np.random.default_rng(0)
    width = 3 if isinstance(loss, SoftmaxLoss) else 1
    target = np.eye(3)[rng.integers(3, size=20)][:, :width] + (loss.link == "log") * 0.5
    score, step = rng.normal(size=(20, width)), np.eye(width)[0] * 1e-6
    slope = (loss.row_losses(target, score + step) - loss.row_losses(target, score - step)) / 2e-6
    np.testing.assert_allclose(-slope / factor, loss.derivatives(target, score)[0][:, 0], atol=1e-6)
