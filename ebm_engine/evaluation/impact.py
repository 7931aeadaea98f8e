"""What an edit does to the rows."""

from dataclasses import dataclass

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.evaluation.metrics import Estimate, differences
from ebm_engine.model import Model
from ebm_engine.scoring import Predictions, score_rows
from ebm_engine.training import BagModels


@dataclass(frozen=True)
class RowChanges:
    """RowChanges sum up what an edit does to the rows' predictions.

    `flips` counts the rows by their predicted class before and after, where that differs.
    `mean_move` and `largest_move` are of the affected rows' predictions or probabilities.
    """

    affected: int
    flips: dict[tuple[int, int], int]
    mean_move: float
    largest_move: float


def row_changes(old: Model, new: Model, rows: Rows) -> RowChanges:
    whole = score_rows(old, rows), score_rows(new, rows)
    size = np.abs(whole[0].scores[np.isfinite(whole[0].scores)]).max()
    is_affected = (np.abs(whole[1].scores - whole[0].scores) > 1e-9 * size).any(axis=1)
    before, after = (outputs.take(is_affected) for outputs in whole)
    moves = np.abs(after.expected - before.expected).max(axis=1)
    flips = {}
    if old.classes is not None:
        classes = np.column_stack([before.class_positions, after.class_positions])
        ways, sizes = np.unique(classes[classes[:, 0] != classes[:, 1]], axis=0, return_counts=True)
        flips = dict(zip(map(tuple, ways.tolist()), sizes.tolist(), strict=True))
    return RowChanges(len(moves), flips, moves.sum() / max(len(moves), 1), moves.max(initial=0))


def validation_changes(
    old: BagModels, new: BagModels, training: Rows
) -> dict[str, tuple[float, float, Estimate]]:
    """Return each out-of-bag metric before and after, and the difference.

    The result is empty if no row is out of bag.
    """
    before, after = old.out_of_bag(training), new.out_of_bag(training)
    if before is None or after is None:
        return {}
    (first, _), (second, gaps) = differences(
        training, [Predictions(old.models[0], before), Predictions(new.models[0], after)]
    )
    return {name: (first[name].value, second[name].value, gaps[name]) for name in gaps}
