"""The rows and folds on which a stored model is studied."""

import numpy as np

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage.records import RunKind
from ebm_engine import DataError
from ebm_engine.data import Fold, Rows, draw_folds
from ebm_engine.studies import TEST, TRAINING, USUAL_FOLDS
from ebm_engine.text import count


def fold_count(rows: Rows, wanted: int) -> int:
    """Allow no more folds than there are groups to hold out."""
    if rows.groups is None or rows.spans_time:
        return wanted
    return min(wanted, len(np.unique(rows.groups)))


def comparison_folds(scored: ScoredRows, wanted: int) -> tuple[Rows, list[Fold], str]:
    """Give the rows, their folds and a sentence on them. With none wanted, the test is the fold."""
    rows = scored.known(TRAINING, TEST)
    if not wanted:
        is_test = scored.having(TEST)[scored.having(TRAINING, TEST)]
        return rows, [Fold(~is_test, is_test)], f"Measured on {is_test.sum():,} test rows."
    folds = draw_folds(rows, fold_count(rows, wanted))
    return rows, folds, folds_sentence(scored, rows, folds)


def folds_sentence(scored: ScoredRows, rows: Rows, folds: list[Fold]) -> str:
    held_out = sum(fold.held_out.sum() for fold in folds)
    said = f"Measured on {held_out:,} rows, in {count(len(folds), 'fold')}."
    if scored.recipe and rows.spans_time:
        said += f" Each is predicted from the rows before it by {scored.recipe.time}."
    return said


def check_study(scored: ScoredRows, kind: RunKind, wanted_folds: int) -> None:
    """Refuse a study whose folds cannot be drawn or trained on, before it becomes a run."""
    if kind == RunKind.COMPARE:
        rows, folds, _ = comparison_folds(scored, wanted_folds)
    elif (rows := scored.known(TRAINING)).spans_time or kind == RunKind.TUNE:
        folds = draw_folds(rows, fold_count(rows, USUAL_FOLDS))
    else:
        return
    if rows.groups is not None and any(np.ptp(rows.groups[one.training]) == 0 for one in folds):
        raise DataError("There are too few groups: a fold would have only one to train on.")
