"""How good a model is: its metrics, its findings, and the drift of new rows."""

from ebm_engine.evaluation.drift.check import DataCheck
from ebm_engine.evaluation.drift.stability import LARGE, MODERATE
from ebm_engine.evaluation.drift.tally import check_frame
from ebm_engine.evaluation.findings.columns import ROWS_FOR_COLUMN_CHECKS
from ebm_engine.evaluation.findings.ranking import find_all
from ebm_engine.evaluation.findings.together import related_features
from ebm_engine.evaluation.impact import RowChanges, row_changes, validation_changes
from ebm_engine.evaluation.measuring import known_targets, unweighted_remark
from ebm_engine.evaluation.metrics import (
    HIGHER_IS_BETTER,
    METRIC_NAMES,
    WHY_UNDEFINED,
    differences,
    measure,
)
from ebm_engine.evaluation.performance.curves import best_cutoff
from ebm_engine.evaluation.performance.intervals import (
    estimate_columns,
    few_rows_remark,
    mean_estimate,
)
from ebm_engine.evaluation.performance.report import Performance
from ebm_engine.evaluation.performance.segments import segments
from ebm_engine.evaluation.scored_file import (
    ScoredChunk,
    ScoredFile,
    check_chunks,
    score_chunks,
    score_file,
)

__all__ = [
    "HIGHER_IS_BETTER",
    "LARGE",
    "METRIC_NAMES",
    "MODERATE",
    "ROWS_FOR_COLUMN_CHECKS",
    "WHY_UNDEFINED",
    "DataCheck",
    "Performance",
    "RowChanges",
    "ScoredChunk",
    "ScoredFile",
    "best_cutoff",
    "check_chunks",
    "check_frame",
    "differences",
    "estimate_columns",
    "few_rows_remark",
    "find_all",
    "known_targets",
    "mean_estimate",
    "measure",
    "related_features",
    "row_changes",
    "score_chunks",
    "score_file",
    "segments",
    "unweighted_remark",
    "validation_changes",
]
