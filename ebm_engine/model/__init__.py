"""The fitted model: its terms, loss and schema, and its file."""

from ebm_engine.model.columns import as_frame, as_levels, as_numbers, as_seconds, infer_kind
from ebm_engine.model.counts import training_counts
from ebm_engine.model.edits import (
    FLATTEN,
    INTERPOLATE,
    MONOTONIZE,
    ONLY_MISSING,
    REMOVE,
    SET,
    SHIFT,
    SMOOTH,
    Edit,
    Revision,
    Span,
)
from ebm_engine.model.features import (
    FEATURE_KINDS,
    MAX_BINS,
    MISSING,
    UNSEEN,
    Feature,
    bins_of_numbers,
)
from ebm_engine.model.file import read_model, write_model
from ebm_engine.model.findings import (
    CAPPED,
    FINDING_KINDS,
    IDENTIFIER,
    INFORMATIVE_MISSING,
    LEAK,
    REDUNDANT,
    SUSPICIOUS_VALUE,
    THIN_DATA,
    THIN_ROWS,
    Finding,
)
from ebm_engine.model.keys import class_position, label_position, term_position
from ebm_engine.model.labels import (
    axis_labels,
    bins_by_position,
    class_names,
    outcome_name,
    outcome_words,
    value_texts,
)
from ebm_engine.model.links import Link
from ebm_engine.model.losses.log_loss import LogLoss, SoftmaxLoss, class_columns
from ebm_engine.model.losses.loss import Loss
from ebm_engine.model.losses.registry import USUAL_OBJECTIVE, every_loss, find_loss
from ebm_engine.model.losses.squared_error import SquaredError
from ebm_engine.model.losses.tweedie import TweedieDeviance
from ebm_engine.model.model import BEFORE_EDITS, BEFORE_REFIT, Model, checked_cutoff
from ebm_engine.model.terms import BAND_WIDTH, Bins, Term

__all__ = [
    "BAND_WIDTH",
    "BEFORE_EDITS",
    "BEFORE_REFIT",
    "CAPPED",
    "FEATURE_KINDS",
    "FINDING_KINDS",
    "FLATTEN",
    "IDENTIFIER",
    "INFORMATIVE_MISSING",
    "INTERPOLATE",
    "LEAK",
    "MAX_BINS",
    "MISSING",
    "MONOTONIZE",
    "ONLY_MISSING",
    "REDUNDANT",
    "REMOVE",
    "SET",
    "SHIFT",
    "SMOOTH",
    "SUSPICIOUS_VALUE",
    "THIN_DATA",
    "THIN_ROWS",
    "UNSEEN",
    "USUAL_OBJECTIVE",
    "Bins",
    "Edit",
    "Feature",
    "Finding",
    "Link",
    "LogLoss",
    "Loss",
    "Model",
    "Revision",
    "SoftmaxLoss",
    "Span",
    "SquaredError",
    "Term",
    "TweedieDeviance",
    "as_frame",
    "as_levels",
    "as_numbers",
    "as_seconds",
    "axis_labels",
    "bins_by_position",
    "bins_of_numbers",
    "checked_cutoff",
    "class_columns",
    "class_names",
    "class_position",
    "every_loss",
    "find_loss",
    "infer_kind",
    "label_position",
    "outcome_name",
    "outcome_words",
    "read_model",
    "term_position",
    "training_counts",
    "value_texts",
    "write_model",
]
