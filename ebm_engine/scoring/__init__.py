"""The one path from rows to predictions, for frames, files and JSON."""

from ebm_engine.scoring.chunks import Chunk, Chunks, Tell
from ebm_engine.scoring.columns import added_columns, input_names
from ebm_engine.scoring.fields import describe_fields, example_row
from ebm_engine.scoring.later_files import read_like
from ebm_engine.scoring.new_files import read_for_scoring
from ebm_engine.scoring.novelty import Novelty, warn_of_novelty
from ebm_engine.scoring.outputs import Outputs, Predictions, score, score_rows
from ebm_engine.scoring.reasons import NO_REASON, checked_reasons, weighed
from ebm_engine.scoring.records import answer_of, score_records
from ebm_engine.scoring.statements import feature_text, is_group, partners
from ebm_engine.scoring.styles import (
    DIRECTIONS,
    DOWN,
    REASON_OPTIONS,
    UP,
    ReasonStyle,
    reason_style,
)
from ebm_engine.scoring.values import RecordError, frame_of_records

__all__ = [
    "DIRECTIONS",
    "DOWN",
    "NO_REASON",
    "REASON_OPTIONS",
    "UP",
    "Chunk",
    "Chunks",
    "Novelty",
    "Outputs",
    "Predictions",
    "ReasonStyle",
    "RecordError",
    "Tell",
    "added_columns",
    "answer_of",
    "checked_reasons",
    "describe_fields",
    "example_row",
    "feature_text",
    "frame_of_records",
    "input_names",
    "is_group",
    "partners",
    "read_for_scoring",
    "read_like",
    "reason_style",
    "score",
    "score_records",
    "score_rows",
    "warn_of_novelty",
    "weighed",
]
