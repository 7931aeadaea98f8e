"""From every bag's tables to the model's: purify, centre, average, and measure the spread.

None of this changes the prediction for a row whose values were all seen in training.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.model import Term, rounded
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.evaluation import Residuals
from ebm_engine.training.outcome import Outcome, Units
from ebm_engine.training.state import RowState

_DIGITS_OF_A_BAG = 4


class Finished(NamedTuple):
    """Finished holds the model's final terms and intercept.

    `by_bag` has each bag's difference from the intercept, and then from each term.
    """

    terms: tuple[Term, ...]
    intercept: Floats
    by_bag: list[Floats]


def marginal_effects(table: Floats, cell_weights: Floats) -> tuple[Floats, Floats]:
    """Return the two one-feature effects whose sum best fits a pair over the training rows.

    `table` has shape (height, width, any). What is left of it averages zero along every row and
    column of cells.
    """
    by_row, by_column = np.maximum(cell_weights.sum(axis=1), 1e-30), cell_weights.sum(axis=0)
    row_means = (cell_weights[:, None] @ table)[:, 0] / by_row[:, None]
    column_sums = (cell_weights.T[:, None] @ table.swapaxes(0, 1))[:, 0]
    shares = cell_weights / by_row[:, None]
    # The ridge picks one answer where there are many, as when two features say the same thing.
    system = np.diag(by_column * (1 + 1e-9) + 1e-9) - cell_weights.T @ shares
    second = np.linalg.solve(system, column_sums - cell_weights.T @ row_means)
    return row_means - shares @ second, second


def _purify(
    pair: BoostedTerm, table: Floats, cell_weights: Floats, mains: dict[int, Floats]
) -> None:
    """Move what each feature does alone into its main effect, if that is among `mains`."""
    effects: Sequence[Floats]
    if all(feature in mains for feature in pair.features):
        effects = marginal_effects(table, cell_weights)
    else:
        weighted = table * cell_weights[:, :, None]
        effects = [
            weighted.sum(other) / np.maximum(cell_weights.sum(other), 1e-30)[:, None]
            for other in (1, 0)
        ]
    for side, (axis, effect) in enumerate(zip(pair.axes, effects, strict=True)):
        if axis.feature in mains:
            table -= np.expand_dims(effect, 1 - side)
            mains[axis.feature] += effect[axis.positions]


def _thin_data_error(term: BoostedTerm, information: Floats) -> Floats:
    """Return the standard error that a bin's own rows imply, in units of the noise.

    Bags agree on a one-row level, so their spread alone would call it certain. An ordered bin
    leans on its neighbours, and rests on the rows between it and the nearer end of the range.
    """
    support = information.copy()
    if not (term.unordered or term.is_banded):
        present = information[1:]
        support[1:] = np.minimum(present.cumsum(axis=0), present[::-1].cumsum(axis=0)[::-1])
    variance = 1 / (support + 1) - 1 / (information.sum(axis=0) + 1)
    error: Floats = np.sqrt(np.maximum(variance, 0))
    return error


def _sum_by_cell(term: BoostedTerm, by_class: Floats) -> Floats:
    cells = term.row_cells.astype(np.intp)
    return np.column_stack([np.bincount(cells, values, term.cells) for values in by_class])


def _pool_thin_cells(term: BoostedTerm, table: Floats, weights: Floats, least_rows: int) -> None:
    """Give the average score to missing values, and to levels, that have too few rows."""
    counts, is_thin = term.counts.reshape(term.shape), np.zeros(term.shape, bool)
    for side in range(counts.ndim):
        is_thin.swapaxes(0, side)[0] |= 0 < counts.swapaxes(0, side)[0].sum() < least_rows
    if term.unordered:
        is_thin |= (counts > 0) & (counts < least_rows)
    if is_thin.any():
        solid = weights * ~is_thin
        table[is_thin] = np.tensordot(solid, table, solid.ndim) / (solid.sum() or 1)


def _settle_edges(term: BoostedTerm, scores: Floats, errors: Floats) -> None:
    counts = term.counts.reshape(term.shape)
    for side, axis in enumerate(term.axes):
        if axis.direction:  # exactly, where boosting kept it only to float32's rounding
            along = scores.swapaxes(0, side)
            along[axis.in_order] = np.maximum.accumulate(along[axis.in_order], axis=0)
    for side in range(counts.ndim):  # a missing value that training never saw says nothing
        if not counts.swapaxes(0, side)[0].any():
            scores.swapaxes(0, side)[0] = errors.swapaxes(0, side)[0] = 0


def finish_terms(
    terms: Sequence[BoostedTerm],
    state: RowState,
    fit: Residuals,
    original: Outcome,
    units: Units,
    least_rows: int,
) -> Finished:
    """Turn the bags' tables into the model's terms, on the scale of the original target."""
    bags, classes, weights = state.bags, original.classes, state.outcome.weights
    tables = {term: term.bag_scores(bags.count).reshape(*term.shape, -1) for term in terms}
    weights_by_term = {
        term: np.asarray(
            term.counts if weights is None else _sum_by_cell(term, weights[None]), float
        ).reshape(term.shape)
        for term in terms
    }
    mains = {d.features[0]: tables[d] for d in terms if d.has_free_shape}
    for term in terms:
        if term.is_pair:
            _purify(term, tables[term], weights_by_term[term], mains)

    # Bags overlap, so they differ less than fresh samples would: the delete-d jackknife's factor.
    jackknife = np.sqrt(1 / bags.share_left_out - 1) if bags.share_left_out else 0.0
    equally = np.full(bags.count, 1 / bags.count)  # a product is quicker than a short mean
    intercept, finished = state.baseline.copy(), []
    by_bag = [np.zeros((classes, bags.count))]
    for term in terms:
        table, cell_weights = (
            tables.pop(term).reshape(*term.shape, classes, bags.count),
            weights_by_term[term],
        )
        if classes > 1:  # the same amount added to every class changes nothing
            table -= table.mean(axis=-2, keepdims=True)
        if least_rows > 1:
            _pool_thin_cells(term, table, cell_weights, least_rows)
        level = (cell_weights.ravel() @ table.reshape(term.cells, -1)).reshape(classes, -1)
        level /= cell_weights.sum()
        intercept += level @ equally
        by_bag[0] += (level - level @ equally[:, None]) * units.stretch
        table -= level
        scores = (table.reshape(-1, bags.count) @ equally).reshape(table.shape[:-1])
        table -= scores[..., None]
        errors = jackknife * np.sqrt(np.einsum("...b,...b", table, table) / bags.count)
        by_bag.append(np.multiply(table, units.stretch, out=table))
        differences = None
        if not term.is_pair:
            thin = _thin_data_error(term, _sum_by_cell(term, fit.curvature))
            # A level's two errors measure the same thing. A curve's add: bags share its smoothing.
            combine = np.maximum if term.unordered or term.is_banded else np.hypot
            errors = combine(errors, np.sqrt(fit.noise) * thin)
            differences = rounded(jackknife * table, _DIGITS_OF_A_BAG)
            differences[0] *= term.counts[0] > 0  # as `_settle_edges` does for the score
        _settle_edges(term, scores, errors)
        finished.append(
            Term(
                term.features,
                tuple(axis.positions for axis in term.axes),
                scores * units.stretch,
                errors * units.stretch,
                term.counts.reshape(term.shape),
                weights=None if weights is None else cell_weights,
                bag_differences=differences,
            )
        )
    return Finished(tuple(finished), intercept * units.stretch + units.shift, by_bag)
