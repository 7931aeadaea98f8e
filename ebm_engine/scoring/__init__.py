"""The one path from rows to predictions, for frames, files and JSON."""

from ebm_engine.scoring.chunks import Chunks, Tell
from ebm_engine.scoring.fields import describe_fields, example_row
from ebm_engine.scoring.outcomes import known_outcomes, target_name
from ebm_engine.scoring.predictions import (
    checked_reasons,
    count_unscored,
    features_of,
    scored_columns,
    unscored_remarks,
    with_exposure,
)
from ebm_engine.scoring.reading import read_for_scoring
from ebm_engine.scoring.records import score_records
from ebm_engine.scoring.sources import Source, Training, role
from ebm_engine.scoring.spelling import as_number
from ebm_engine.scoring.values import RecordError

__all__ = [
    "Chunks",
    "RecordError",
    "Source",
    "Tell",
    "Training",
    "as_number",
    "checked_reasons",
    "count_unscored",
    "describe_fields",
    "example_row",
    "features_of",
    "known_outcomes",
    "read_for_scoring",
    "role",
    "score_records",
    "scored_columns",
    "target_name",
    "unscored_remarks",
    "with_exposure",
]
