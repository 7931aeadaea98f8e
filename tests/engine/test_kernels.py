"""The default schedule's kernels against plain oracles, with other data in each of the 16 lanes."""

import kernel_oracles
import numpy as np
import pytest

from ebm_engine.kernels import (
    WIDTH,
    boost_levels,
    boost_ordered,
    boost_pair,
    keep_increasing,
    lane_array,
    smooth_step,
)
from ebm_engine.model import find_loss
from ebm_engine.training.bags import Bags
from ebm_engine.training.boosted_terms import BoostedTerm, allocate_scores, make_axis
from ebm_engine.training.outcome import Outcome
from ebm_engine.training.state import RowState
from ebm_engine.training.workers import Workers

# Rows in each cell. Some cuts and quadrants leave exactly 12, the larger `min_rows` below.
COLUMNS = {
    "no missing": [0, 9, 3, 25, 14, 30, 7, 5],
    "many missing": [40, 12, 20, 6, 31, 11],
    "few missing": [11, 20, 15, 30, 12],
    "just enough missing": [12, 20, 15, 30],
    "few present": [50, 4, 7],
    "only missing": [30, 0, 0, 0],
    "empty cells": [15, 0, 18, 0, 0, 22, 13, 0],
    "one cell": [25],
    "two cells": [14, 26],
    "one cut": [0, 14, 26],
}
GRIDS = {
    "wide": [[12, 3, 9, 4], [5, 14, 8, 2], [7, 6, 10, 12]],
    "tall": [[4, 11], [8, 9], [20, 3], [6, 12]],
    "no missing": [[0, 0, 0], [0, 15, 9], [0, 12, 20]],
    "empty cells": [[13, 0, 0], [0, 0, 17], [0, 0, 0], [8, 21, 0]],
    "one cut": [[12, 11], [30, 16]],
    "one row": [[12, 20, 9]],
    "one column": [[12], [20]],
    "one cell": [[25]],
}
# min_rows, threshold, rate, max_trees
LIMITS = {
    "capped": (1, 1e-3, 0.3, 3),
    "some bags stop": (1, 4.0, 0.3, 5),
    "all bags stop": (1, 2.2, 0.6, 100),
    "min_rows": (12, 1.0, 0.5, 4),
    "no gain is enough": (1, 1e30, 1.0, 1),
    "no trees": (1, 1.0, 0.3, 0),
}


def each(name, cases):
    return pytest.mark.parametrize(name, cases.values(), ids=cases)


def lanes(values):
    array = lane_array(values.size // WIDTH)
    array[:] = values.reshape(array.shape)
    return array


def dirty(rows):
    """Buffers are reused between visits, so a kernel must not count on zeros."""
    return lanes(np.full((rows, WIDTH), 77.0))


def draft_of(shape, *bins):
    sides = enumerate(zip(shape, bins, strict=True))
    return BoostedTerm(
        tuple(make_axis(side, np.arange(size), codes) for side, (size, codes) in sides)
    )


def histograms(counts):
    """Each bag misses some rows, and bag 3 all. Effects run from none to strong across the bags."""
    rng = np.random.default_rng(counts.sum())
    shape = (*counts.shape, WIDTH)
    in_bag = rng.binomial(counts[..., None], 0.8, shape) * (np.arange(WIDTH) != 3)
    hessian = in_bag * rng.uniform(0.2, 1.5, shape)
    effects = rng.normal(0.4, 1, shape) * rng.permutation(np.linspace(0, 1.5, WIDTH))
    return hessian * effects + np.sqrt(hessian) * rng.normal(0, 0.7, shape), hessian


def assert_same_trees(returned, update, by_bag):
    updates, trees, gains = zip(*by_bag, strict=True)
    np.testing.assert_allclose(update.T, np.reshape(updates, (WIDTH, -1)), rtol=2e-5, atol=5e-6)
    assert returned == (max(trees), pytest.approx(max(gains), rel=1e-4, abs=1e-6))


@each("limits", LIMITS)
@each("counts", COLUMNS)
def test_stumps(counts, limits):
    counts = np.array(counts)
    gradient, hessian = histograms(counts)
    scratch, update = dirty(8 * len(counts)), dirty(len(counts))
    returned = boost_ordered(lanes(gradient), lanes(hessian), counts, *limits, 2, scratch, update)
    bags = zip(gradient.T, hessian.T, strict=True)
    assert_same_trees(
        returned, update, [kernel_oracles.stumps(*sums, counts, *limits) for sums in bags]
    )


@pytest.mark.parametrize("max_leaves", [3, 5])
@each("limits", LIMITS)
@each("counts", COLUMNS)
def test_deep_trees(counts, limits, max_leaves):
    counts = np.array(counts)
    gradient, hessian = histograms(counts)
    scratch, update = dirty(8 * len(counts)), dirty(len(counts))
    settings = (counts, *limits, max_leaves)
    returned = boost_ordered(lanes(gradient), lanes(hessian), *settings, scratch, update)
    bags = zip(gradient.T, hessian.T, strict=True)
    assert_same_trees(
        returned, update, [kernel_oracles.deep_trees(*sums, *settings) for sums in bags]
    )


@pytest.mark.parametrize("noise", [0.5, 4.0])
@each("limits", LIMITS)
@each("counts", COLUMNS)
def test_levels(counts, limits, noise):
    counts = np.array(counts)
    gradient, hessian = histograms(counts)
    scores = np.random.default_rng(0).normal(0, 0.1, gradient.shape) * (hessian > 0)
    update = dirty(len(counts))
    returned = boost_levels(
        lanes(gradient), lanes(hessian), counts, *limits, lanes(scores), noise, update
    )
    expected = [
        kernel_oracles.levels(*sums, counts, *limits, earlier, noise)
        for *sums, earlier in zip(gradient.T, hessian.T, scores.T, strict=True)
    ]
    assert_same_trees(returned, update, expected)


@each("limits", LIMITS)
@each("counts", GRIDS)
def test_blended_pairs(counts, limits):
    counts = np.array(counts)
    gradient, hessian = histograms(counts)
    row_cells = np.repeat(np.arange(counts.size), counts.ravel())
    draft = draft_of(counts.shape, *np.unravel_index(row_cells, counts.shape))
    scratch, update = dirty(8 * counts.size), dirty(counts.size)
    settings = (draft.allowed_quadrants(limits[0]), draft.width, *limits[1:], True)
    returned = boost_pair(lanes(gradient), lanes(hessian), *settings, scratch, update)
    expected = [
        kernel_oracles.blended_pair(gradient[..., bag], hessian[..., bag], counts, *limits)
        for bag in range(WIDTH)
    ]
    assert_same_trees(returned, update, expected)


@pytest.mark.parametrize(
    ("oracle", "counts"),
    [
        (kernel_oracles.stumps, COLUMNS["many missing"]),
        (kernel_oracles.blended_pair, GRIDS["wide"]),
    ],
)
def test_the_limits_stop_bags_at_different_trees(oracle, counts):
    counts = np.array(counts)
    bags = list(zip(*(np.moveaxis(sums, -1, 0) for sums in histograms(counts)), strict=True))
    some, every = (
        {oracle(*sums, counts, *LIMITS[name])[1] for sums in bags}
        for name in ("some bags stop", "all bags stop")
    )
    assert some > {0, 5}
    assert len(every) > 2
    assert max(every) < 100


@pytest.mark.parametrize(
    "lines",
    [[[1, 2, 3, 4, 5, 6, 7, 8]], [[8, 7, 6, 5, 4]], [[3, 6], [4, 7], [5, 8]], [[1]], [[]]],
    ids=["rising", "falling", "across a pair", "one cell", "no cells"],
)
def test_a_monotone_update_is_the_nearest_one(lines):
    rng = np.random.default_rng(0)
    scores, wanted = rng.normal(size=(2, 9, WIDTH))
    hessian = rng.uniform(0.1, 20, (9, WIDTH)) * (rng.random((9, WIDTH)) < 0.7)
    update = lanes(wanted)
    keep_increasing(lanes(scores), lanes(hessian), np.array(lines, np.int64), update)
    expected = scores + wanted
    for line in lines:
        for bag in range(WIDTH):
            weights = hessian[line, bag] + 1e-6  # empty cells count a little, and alike
            expected[line, bag] = kernel_oracles.nearest_increasing(expected[line, bag], weights)
    np.testing.assert_allclose(scores + update, expected, atol=2e-6)


# A number is a variance power.
FAMILIES = [0, 1, 1.1, 1.5, 1.9, 2, "logistic", "softmax"]


def row_state(family, target, weights, offset, in_bag, drafts, workers):
    """`in_bag` has shape (blocks, 16, rows)."""
    if family in ("logistic", "softmax"):
        loss = find_loss("log_loss", max(2, target.shape[1]))
    else:
        names = {0: "rmse", 1: "poisson", 2: "gamma"}
        loss = find_loss(names.get(family, f"tweedie:variance_power={family}"))
    masks = (in_bag << np.arange(WIDTH)[:, None]).sum(axis=1).astype(np.uint16)
    bags = Bags(WIDTH * len(masks), 0.25, masks, ~masks)
    state = RowState(Outcome(loss, target, weights, offset), bags, workers)
    state.make_room(max(draft.cells for draft in drafts))
    allocate_scores(drafts, target.shape[1], len(masks))
    return state


def draw_target(family, rows, rng):
    if family == "softmax":
        return np.eye(3)[rng.choice(3, rows, p=[0.5, 0.3, 0.2])]
    if family == "logistic":
        return (rng.random((rows, 1)) < 0.3) * 1.0
    if family == 0:
        return rng.normal(1, 2, (rows, 1))
    amounts = rng.gamma(2, 1, (rows, 1))
    return amounts if family == 2 else amounts * (rng.random((rows, 1)) < 0.7)


def check_visits(family, rows, shapes, *, plain=False, blocks=1):
    """Visit a term of each shape in turn, so that each pass applies the update before it."""
    rng = np.random.default_rng(rows)
    target = draw_target(family, rows, rng)
    weights = np.ones(rows) if plain else rng.uniform(0.2, 3, rows)
    offset = np.zeros(target.shape) if plain else rng.normal(0, 0.5, target.shape)
    in_bag = rng.random((blocks, WIDTH, rows)) < 0.75
    bins = [[rng.integers(size, size=rows) for size in shape] for shape in shapes]
    drafts = [draft_of(shape, *codes) for shape, codes in zip(shapes, bins, strict=True)]
    with Workers(2) as workers:
        extras = (None, None) if plain else (weights, offset)
        state = row_state(family, target, *extras, in_bag, drafts, workers)
        scores = np.tile(state.baseline + offset, (blocks, WIDTH, 1, 1))
        for draft, codes, shape in zip(drafts, bins, shapes, strict=True):
            cells, size = np.ravel_multi_index(codes, shape), np.prod(shape)
            for klass, block in np.ndindex(target.shape[1], blocks):
                found = state.histogram(draft, klass, block)
                for bag in range(WIDTH):
                    parts = kernel_oracles.derivatives(family, target, scores[block, bag], klass)
                    for sums, part in zip(found, parts, strict=True):
                        terms = in_bag[block, bag] * weights * part
                        error = np.abs(sums[:size, bag] - np.bincount(cells, terms, size))
                        # Residuals cancel, so rounding goes by the size of what was added.
                        room = 2e-5 * np.bincount(cells, np.abs(terms) + (terms != 0), size)
                        assert (error <= room).all(), (shape, klass, block, bag, error.max())

                update = rng.normal(0, 0.4, (size, WIDTH))
                if draft is drafts[0]:
                    update[0, :2] = 3, -3
                state.commit(draft, klass, block, lanes(update))
                if family != 0:
                    update = update.clip(-kernel_oracles.MAX_STEP, kernel_oracles.MAX_STEP)
                np.testing.assert_allclose(draft.scores[klass, block], update, rtol=1e-6)
                scores[block, :, :, klass] += update[cells].T


@pytest.mark.parametrize("family", FAMILIES)
def test_row_passes_sum_the_derivatives_of_the_deviance(family):
    # Three chunks, the last ragged. Only the small tables are summed in interleaved copies.
    check_visits(family, 2_501, [(5,), (4, 7), (3, 2), (40,), (1,)])


@pytest.mark.parametrize("family", FAMILIES)
def test_row_passes_with_empty_cells_two_blocks_and_no_weights_or_offset(family):
    check_visits(family, 37, [(3,), (9, 6), (2,)], plain=True, blocks=2)


def test_row_passes_add_up_their_stripes():
    check_visits(2, 66_001, [(3, 4), (100,)])


def _pinball(errors, parameter):
    tilt, width, height = parameter
    return tilt + np.clip(errors / width, -1, 1) / 2, height / np.maximum(np.abs(errors), width)


def _martingale(signed, scores):
    """Each row's event less its expected events, by a sum over the risk sets of a null model."""
    times, events = np.abs(signed), signed >= 0
    hazard = (times <= times[:, None]) @ (events / (times >= times[:, None]).sum(axis=1))
    return events - hazard * np.exp(scores), hazard * np.exp(scores)


OTHER_LOSSES = {
    "quantile:alpha=0.8": lambda y, score, parameter: _pinball(y - score, parameter),
    "pseudo_huber:delta=0.7": lambda y, score, _: (
        (y - score) / np.sqrt(1 + ((y - score) / 0.7) ** 2),
        1 / np.sqrt(1 + ((y - score) / 0.7) ** 2),
    ),
    "rmse_log": lambda y, score, _: (np.log(y) - score, np.ones(len(y))),
    "cox": lambda y, score, _: _martingale(y, score),
}


@pytest.mark.parametrize("objective", OTHER_LOSSES)
def test_the_row_passes_of_percentiles_typical_values_and_survival(objective):
    rng, rows, loss = np.random.default_rng(0), 1100, find_loss(objective)
    y = rng.gamma(2, 1, rows).round(1) + 0.1
    y *= rng.choice([-1, 1], rows) if objective == "cox" else 1
    in_bag, cells = rng.random((WIDTH, rows)) < 0.75, rng.integers(6, size=rows)
    masks = (in_bag << np.arange(WIDTH)[:, None]).sum(axis=0).astype(np.uint16)[None]
    draft, update = draft_of((6,), cells), rng.normal(0, 0.4, (6, WIDTH))
    with Workers(1) as workers:
        state = RowState(Outcome(loss, y[:, None]), Bags(WIDTH, 0.25, masks, ~masks), workers)
        state.make_room(6)
        allocate_scores([draft], 1, 1)
        state.commit(draft, 0, 0, lanes(update))
        found = state.histogram(draft, 0, 0)
    parameter = loss.kernel_inputs(y[:, None], np.tile(state.baseline, (rows, 1)), None).parameter
    for bag in range(WIDTH):
        parts = OTHER_LOSSES[objective](y, state.baseline + update[cells, bag], parameter)
        for sums, part in zip(found, parts, strict=True):
            np.testing.assert_allclose(
                sums[:6, bag], np.bincount(cells, in_bag[bag] * part), atol=2e-3
            )


@pytest.mark.parametrize("shape", [(1, 23, 9), (5, 7, 3), (11, 1, 1), (2, 3, 6)])
@pytest.mark.parametrize("bags", [16, 5])
def test_a_smooth_step_is_a_ridge_fit_with_a_learned_penalty(shape, bags):
    (groups, places, amounts), rng = shape, np.random.default_rng(0)
    cells = rng.permutation(groups * places)
    gradient, scores = rng.normal(size=(2, len(cells), WIDTH))
    sizes, curves = rng.uniform(1, 9, (groups, places)), rng.normal(size=(places, amounts))
    information, directions = np.linalg.eigh(curves.T @ (sizes[..., None] * curves))
    fixed = [one.astype(np.float32).ravel() for one in (sizes, curves, directions)]
    seen = lanes(gradient), lanes(scores), np.uint16((1 << bags) - 1), cells
    learning = 0.7, (1e-9, 2.0, 1e9)
    scratch, update = lane_array(2 * groups * max(places, amounts)), lane_array(len(cells))
    penalty = smooth_step(*seen, *fixed, information.ravel(), groups, *learning, scratch, update)

    own = gradient[cells, :bags], sizes.ravel(), scores[cells, :bags]
    expected = kernel_oracles.smooth_step(*own, np.kron(np.eye(groups), curves), 0.7, 2.0)
    np.testing.assert_allclose(update[cells, :bags], expected[0], atol=1e-4)
    assert penalty == pytest.approx(expected[1], rel=1e-4)


def test_a_second_visit_to_a_term_sums_the_same_hessian_and_new_residuals():
    rng = np.random.default_rng(0)
    target, weights, codes = rng.normal(size=(300, 1)), rng.uniform(1, 2, 300), np.arange(300) % 5
    in_bag, drafts = rng.random((2, WIDTH, 300)) < 0.75, [draft_of((5,), codes) for _ in "ab"]
    with Workers(1) as workers:
        state = row_state(0, target, weights, None, in_bag, drafts, workers)
        for visit, block in np.ndindex(3, 2):
            gradient, hessian = state.histogram(drafts[visit % 2], 0, block)
            used = (in_bag[block] * weights).T
            residuals = target - state.baseline - visit
            np.testing.assert_allclose(hessian[:5], np.eye(5)[codes].T @ used, rtol=1e-5)
            np.testing.assert_allclose(
                gradient[:5], np.eye(5)[codes].T @ (used * residuals), atol=1e-3
            )
            state.commit(drafts[visit % 2], 0, block, lanes(np.ones((5, WIDTH))))
