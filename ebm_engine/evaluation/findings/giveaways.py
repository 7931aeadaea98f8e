"""The finding that a few columns give the outcome away together, though none does alone.

Sets of columns are judged without training again: the model's terms on them are only scaled anew.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.association import strengths
from ebm_engine.evaluation.findings.words import what_is_explained
from ebm_engine.model import TOO_GOOD, Bins, Finding, Model
from ebm_engine.text import all_of

_LEAST_ROWS, _MOST_SCORES = 200, 3000
_CANDIDATES, _MOST_TOGETHER = 4, 3
# A physical law explains an amount far better than anything foretells a class.
_NEARLY_ALL_OF_CLASSES, _NEARLY_ALL_OF_AMOUNTS = 0.8, 0.98
_BEYOND_THEIR_SUM, _BEYOND_THE_BEST = 0.1, 0.03
_EXACT = 0.995  # a formula, but for the steps between bins
_STEPS, _HALVINGS, _SETTLED = 12, 8, 1e-3


def too_good_findings(model: Model, rows: Rows) -> Iterator[Finding]:
    """Yield a finding if two or three columns explain nearly all, and more than the rest.

    In a table that is honestly easy, each good column tells much alone. Those of a leak, such as
    a start and an end, tell more together than they do one by one, or make up a formula.
    """
    if len(rows) < _LEAST_ROWS or len(model.used_features) < 2:
        return
    rows = rows.sample(max(_MOST_SCORES // len(model.intercept), 2 * _LEAST_ROWS))
    if rows.classes is not None and len(np.unique(rows.codes)) < len(rows.classes):
        return  # the sample lacks a rare class, so no constant fits it
    bins = model.bins(rows.features)
    needed = _NEARLY_ALL_OF_AMOUNTS if model.classes is None else _NEARLY_ALL_OF_CLASSES
    scores = model.sum_terms(bins, len(rows)) + (0 if rows.offset is None else rows.offset)
    if not _loss(model, rows, scores) < (1 - needed) * _loss_without_model(model, rows):
        return
    explained, strength = _explainer(model, rows, bins), strengths(model)
    strongest = sorted(strength, key=lambda position: -strength[position])[:_CANDIDATES]
    if explained(strongest) < needed:
        return
    for size in range(2, _MOST_TOGETHER + 1):
        shares = {columns: explained(columns) for columns in combinations(strongest, size)}
        if (share := max(shares.values(), default=0)) < needed:
            continue
        columns = max(shares, key=shares.__getitem__)
        alone = [explained([one]) for one in columns]
        is_formula = model.classes is None and share >= max(_EXACT, max(alone) + _BEYOND_THE_BEST)
        if is_formula or share >= sum(alone) + _BEYOND_THEIR_SUM:
            if explained(set(model.used_features) - set(columns)) < share:
                yield _finding(model, rows, columns, share)
            return


def _loss(model: Model, rows: Rows, scores: Floats) -> float:
    return float(rows.weights_or_ones @ rows.losses(model, scores))


def _loss_without_model(model: Model, rows: Rows) -> float:
    return _loss(model, rows, rows.constant_scores(model.loss))


def _explainer(model: Model, rows: Rows, bins: Bins) -> Callable[[Collection[int]], float]:
    """Make a function that gives the share of the loss that some features' terms can remove."""
    table = model.contributions(bins, len(rows)).transpose(0, 2, 1)
    table = table / np.maximum(np.abs(table).max(axis=(0, 1)), 1e-300)
    classes, whole = len(model.intercept), _loss_without_model(model, rows)
    constants = np.broadcast_to(np.eye(classes), (len(rows), classes, classes))

    def explained(features: Collection[int]) -> float:
        own = [set(term.features) <= set(features) for term in model.terms]
        design = np.concatenate([constants, table[..., own]], axis=-1)
        return 1 - _least_loss(model, rows, design.reshape(len(rows) * classes, -1)) / whole

    return explained


def _least_loss(model: Model, rows: Rows, design: Floats) -> float:
    """Fit a factor for each of the design's columns, by Newton's method, and return the loss."""
    scores = rows.constant_scores(model.loss)
    loss = start = _loss(model, rows, scores)
    for _ in range(_STEPS):
        residual, curvature = model.loss.weighted_derivatives(rows.target, scores, rows.weights)
        hessian = design.T @ (design * curvature.reshape(-1, 1))
        if not np.isfinite(hessian).all():
            break
        factors = np.linalg.lstsq(hessian, design.T @ residual.ravel(), rcond=1e-10)[0]
        step = (design @ factors).reshape(scores.shape)
        tries = (scores + step / 2**halvings for halvings in range(_HALVINGS))
        scores = next((one for one in tries if _loss(model, rows, one) < loss), scores)
        before, loss = loss, _loss(model, rows, scores)
        if before - loss < _SETTLED * start:
            break
    return loss


def _finding(model: Model, rows: Rows, columns: tuple[int, ...], share: float) -> Finding:
    first, *others = names = [model.features[position].name for position in columns]
    said = (
        f"{all_of(names)} may give {rows.name or 'the target'} away: together they explain "
        f"{'over 99%' if share > 0.99 else f'{share:.0%}'} of the {what_is_explained(rows)}, which "
        "none of them does alone. Check that each is known before the outcome is. If so, nothing "
        "is wrong."
    )
    return Finding(TOO_GOOD, first, None, said, tuple(others))
