"""How good a model is: its metrics, its findings, and the drift of new rows."""

from ebm_engine.evaluation.change import (
    UNEXPLAINED,
    Change,
    Ledger,
    Question,
    Side,
    ledger_of,
    question_of,
    table_weights,
    training_side,
)
from ebm_engine.evaluation.drift.check import DataCheck
from ebm_engine.evaluation.drift.stability import LARGE, MODERATE
from ebm_engine.evaluation.drift.tally import check_frame
from ebm_engine.evaluation.findings.cancelling import is_grouped
from ebm_engine.evaluation.findings.columns import ROWS_FOR_COLUMN_CHECKS
from ebm_engine.evaluation.findings.places import Coordinates, coordinates
from ebm_engine.evaluation.findings.ranking import find_all
from ebm_engine.evaluation.findings.together import related_features
from ebm_engine.evaluation.impact import RowChanges, row_changes, validation_changes
from ebm_engine.evaluation.judged_file import JudgedFile
from ebm_engine.evaluation.measuring import has_target, known_targets, unweighted_remark
from ebm_engine.evaluation.metrics import (
    HIGHER_IS_BETTER,
    METRIC_NAMES,
    WHY_UNDEFINED,
    concordance,
    differences,
    measure,
)
from ebm_engine.evaluation.performance.coverage import EVERY_ROW
from ebm_engine.evaluation.performance.curves import best_cutoff
from ebm_engine.evaluation.performance.expectations import (
    GROUP_COLUMNS,
    double_lift_table,
    expectation_table,
    lift_table,
    misfit,
)
from ebm_engine.evaluation.performance.experience import (
    Experience,
    experience_of,
    of_class,
    rival_predictions,
)
from ebm_engine.evaluation.performance.intervals import (
    estimate_columns,
    few_rows_remark,
    mean_estimate,
)
from ebm_engine.evaluation.performance.judging import GivenRows
from ebm_engine.evaluation.performance.lorenz import ranking_table
from ebm_engine.evaluation.performance.periods import period_groups, prediction_drift
from ebm_engine.evaluation.performance.report import Performance
from ebm_engine.evaluation.performance.segments import (
    PERIODS,
    Segments,
    group_title,
    line_kind,
    ordered_segments,
    periods,
    segments,
)
from ebm_engine.evaluation.performance.survival import risk_calibration
from ebm_engine.evaluation.scored_file import (
    ScoredChunk,
    ScoredFile,
    check_chunks,
    score_chunks,
    score_file,
)

__all__ = [
    "EVERY_ROW",
    "GROUP_COLUMNS",
    "HIGHER_IS_BETTER",
    "LARGE",
    "METRIC_NAMES",
    "MODERATE",
    "PERIODS",
    "ROWS_FOR_COLUMN_CHECKS",
    "UNEXPLAINED",
    "WHY_UNDEFINED",
    "Change",
    "Coordinates",
    "DataCheck",
    "Experience",
    "GivenRows",
    "JudgedFile",
    "Ledger",
    "Performance",
    "Question",
    "RowChanges",
    "ScoredChunk",
    "ScoredFile",
    "Segments",
    "Side",
    "best_cutoff",
    "check_chunks",
    "check_frame",
    "concordance",
    "coordinates",
    "differences",
    "double_lift_table",
    "estimate_columns",
    "expectation_table",
    "experience_of",
    "few_rows_remark",
    "find_all",
    "group_title",
    "has_target",
    "is_grouped",
    "known_targets",
    "ledger_of",
    "lift_table",
    "line_kind",
    "mean_estimate",
    "measure",
    "misfit",
    "of_class",
    "ordered_segments",
    "period_groups",
    "periods",
    "prediction_drift",
    "question_of",
    "ranking_table",
    "related_features",
    "risk_calibration",
    "rival_predictions",
    "row_changes",
    "score_chunks",
    "score_file",
    "segments",
    "table_weights",
    "training_side",
    "unweighted_remark",
    "validation_changes",
]
