"""From every bag's tables to the model's: purify, centre, average, and measure the spread.

None of this changes the prediction for a row whose values were all seen in training.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.model import Term
from ebm_engine.training.boosted_terms import Draft
from ebm_engine.training.evaluation import Residuals
from ebm_engine.training.outcome import Outcome, Units
from ebm_engine.training.state import RowState


class Finished(NamedTuple):
    """`by_bag` has each bag's difference from the intercept, and then from each term."""

    terms: tuple[Term, ...]
    intercept: Floats
    by_bag: list[Floats]


def marginal_effects(table: Floats, mass: Floats) -> tuple[Floats, Floats]:
    """The two one-feature effects whose sum best fits a pair's table over the training rows.

    `table` has shape (height, width, any). What is left of it averages zero along every row and
    column of cells.
    """
    by_row, by_column = np.maximum(mass.sum(axis=1), 1e-30), mass.sum(axis=0)
    weighted = table * mass[:, :, None]
    row_means = weighted.sum(axis=1) / by_row[:, None]
    shares = mass / by_row[:, None]
    # The ridge picks one answer where there are many, as when two features say the same thing.
    system = np.diag(by_column * (1 + 1e-9) + 1e-9) - mass.T @ shares
    second = np.linalg.solve(system, weighted.sum(axis=0) - mass.T @ row_means)
    return row_means - shares @ second, second


def _purify(pair: Draft, table: Floats, mass: Floats, mains: dict[int, Floats]) -> None:
    """Move what each feature does alone into its main effect, if that is among `mains`."""
    effects: Sequence[Floats]
    if all(feature in mains for feature in pair.features):
        effects = marginal_effects(table, mass)
    else:
        weighted = table * mass[:, :, None]
        effects = [
            weighted.sum(other) / np.maximum(mass.sum(other), 1e-30)[:, None] for other in (1, 0)
        ]
    for side, (axis, effect) in enumerate(zip(pair.axes, effects, strict=True)):
        if axis.feature in mains:
            table -= np.expand_dims(effect, 1 - side)
            mains[axis.feature] += effect[axis.positions]


def _thin_data_error(draft: Draft, information: Floats) -> Floats:
    """The standard error that a bin's own rows imply, in units of the noise.

    Bags agree on a one-row level, so their spread alone would call it certain. An ordered bin
    leans on its neighbours, and rests on the rows between it and the nearer end of the range.
    """
    support = information.copy()
    if not draft.unordered:
        present = information[1:]
        support[1:] = np.minimum(present.cumsum(axis=0), present[::-1].cumsum(axis=0)[::-1])
    variance = 1 / (support + 1) - 1 / (information.sum(axis=0) + 1)
    error: Floats = np.sqrt(np.maximum(variance, 0))
    return error


def _sum_by_cell(draft: Draft, by_class: Floats) -> Floats:
    cells = draft.row_cells.astype(np.intp)
    return np.column_stack([np.bincount(cells, values, draft.cells) for values in by_class])


def _settle_edges(draft: Draft, scores: Floats, spread: Floats) -> None:
    counts = draft.counts.reshape(draft.shape)
    for side, axis in enumerate(draft.axes):
        if axis.direction:  # exactly, where boosting kept it only to float32's rounding
            present = scores.swapaxes(0, side)[1:][:: axis.direction]
            np.maximum.accumulate(present, axis=0, out=present)
    for side in range(counts.ndim):  # a missing value that training never saw says nothing
        if not counts.swapaxes(0, side)[0].any():
            scores.swapaxes(0, side)[0] = spread.swapaxes(0, side)[0] = 0


def finish_terms(
    drafts: Sequence[Draft], state: RowState, fit: Residuals, original: Outcome, units: Units
) -> Finished:
    """On the scale of the original target."""
    bags, classes, weights = state.bags, original.classes, state.outcome.weights
    tables = {draft: draft.bag_scores(bags.count).reshape(*draft.shape, -1) for draft in drafts}
    masses = {
        draft: np.asarray(
            draft.counts if weights is None else _sum_by_cell(draft, weights[None]), float
        ).reshape(draft.shape)
        for draft in drafts
    }
    # Purifying into a monotone shape could bend it.
    mains = {d.features[0]: tables[d] for d in drafts if not d.is_pair and not d.axes[0].direction}
    for draft in drafts:
        if draft.is_pair:
            _purify(draft, tables[draft], masses[draft], mains)

    # Bags overlap, so they differ less than fresh samples would: the delete-d jackknife's factor.
    jackknife = np.sqrt(1 / bags.share_left_out - 1) if bags.share_left_out else 0.0
    weighted_target = original.target.T if weights is None else original.target.T * weights
    intercept, terms = state.baseline.copy(), []
    by_bag = [np.zeros((classes, bags.count))]
    for draft in drafts:
        table, mass = tables.pop(draft).reshape(*draft.shape, classes, bags.count), masses[draft]
        if classes > 1:  # the same amount added to every class changes nothing
            table -= table.mean(axis=-2, keepdims=True)
        level = np.tensordot(mass, table, mass.ndim) / mass.sum()
        intercept += level.mean(axis=-1)
        by_bag[0] += (level - level.mean(axis=-1, keepdims=True)) * units.stretch
        table -= level
        scores = table.mean(axis=-1)
        table -= scores[..., None]
        spread = jackknife * np.sqrt(np.einsum("...b,...b", table, table) / bags.count)
        by_bag.append(np.multiply(table, units.stretch, out=table))
        observed = None
        if not draft.is_pair:
            thin = _thin_data_error(draft, _sum_by_cell(draft, fit.curvature))
            # A level's two errors measure the same thing. A curve's add: bags share its smoothing.
            spread = (np.maximum if draft.unordered else np.hypot)(
                spread, np.sqrt(fit.noise) * thin
            )
            observed = _sum_by_cell(draft, weighted_target) / np.where(mass > 0, mass, 1)[:, None]
        _settle_edges(draft, scores, spread)
        terms.append(
            Term(
                draft.features,
                tuple(axis.positions for axis in draft.axes),
                scores * units.stretch,
                spread * units.stretch,
                draft.counts.reshape(draft.shape),
                observed,
                None if weights is None else mass,
            )
        )
    return Finished(tuple(terms), intercept * units.stretch + units.shift, by_bag)
