"""Users' files and tables, made into rows that a model can learn from or be judged on."""

from ebm_engine.data.arguments import (
    checked_offset,
    checked_weights,
    class_labels,
    find_classes,
    finite_numbers,
    group_codes,
    one_per_row,
)
from ebm_engine.data.by_schema import (
    as_trained,
    exposure_offset,
    formula_columns,
    formula_values,
    model_columns,
    read_values,
    with_changes,
    with_formula_columns,
)
from ebm_engine.data.combining import combined
from ebm_engine.data.events import assumed_event, check_times, follow_up_values, with_event
from ebm_engine.data.formula_rows import checked_formulas, formula_doubts, with_formulas
from ebm_engine.data.frames import (
    changeable_frame,
    goes_by_name,
    named_column,
    named_features,
    role_column,
    scoring_frame,
    training_frame,
)
from ebm_engine.data.hints import likely_exposure, likely_time, looks_like_counts
from ebm_engine.data.reading.cells import FILE_KINDS, Cells, Expected, Form, is_text
from ebm_engine.data.reading.columns import ColumnReader, Request
from ebm_engine.data.reading.conditions import TESTS, parse_condition, rows_meeting
from ebm_engine.data.reading.containers import Source, read_cells
from ebm_engine.data.reading.delimited import RaggedError
from ebm_engine.data.reading.flags import READING_FLAGS, by_column, one_or_more, options_from_flags
from ebm_engine.data.reading.limits import LimitError, Limits
from ebm_engine.data.reading.missing_codes import code_text, code_values, with_code
from ebm_engine.data.reading.names import find_column, matching_column
from ebm_engine.data.reading.numbers import NumberReader
from ebm_engine.data.reading.odd_values import suspected_codes
from ebm_engine.data.reading.profile import (
    ColumnProfile,
    profile_table,
    why_numbers_identify,
    why_text_identifies,
)
from ebm_engine.data.reading.storage import IN_MEMORY, DiskStorage, Storage
from ebm_engine.data.reading.table import (
    EVERY_COLUMN,
    Reading,
    Table,
    column_rules,
    read_table,
    read_with,
    reading_of,
    rows_to_keep,
    typed_table,
)
from ebm_engine.data.reading.unread import UnreadError
from ebm_engine.data.reading.writing import csv_text, writing_csv
from ebm_engine.data.rows import Rows
from ebm_engine.data.spelling import in_known_spelling, in_own_spelling
from ebm_engine.data.splits import Fold, choose_test_rows, draw_folds, time_ranks
from ebm_engine.data.table_rows import (
    NO_TARGET,
    LeftOut,
    formula_schema,
    rows_by_recipe,
    target_by_recipe,
)
from ebm_engine.data.targets import infer_task, levels_in_order, make_target, target_values
from ebm_engine.text import WEEKDAYS

__all__ = [
    "EVERY_COLUMN",
    "FILE_KINDS",
    "IN_MEMORY",
    "NO_TARGET",
    "READING_FLAGS",
    "TESTS",
    "WEEKDAYS",
    "Cells",
    "ColumnProfile",
    "ColumnReader",
    "DiskStorage",
    "Expected",
    "Fold",
    "Form",
    "LeftOut",
    "LimitError",
    "Limits",
    "NumberReader",
    "RaggedError",
    "Reading",
    "Request",
    "Rows",
    "Source",
    "Storage",
    "Table",
    "UnreadError",
    "as_trained",
    "assumed_event",
    "by_column",
    "changeable_frame",
    "check_times",
    "checked_formulas",
    "checked_offset",
    "checked_weights",
    "choose_test_rows",
    "class_labels",
    "code_text",
    "code_values",
    "column_rules",
    "combined",
    "csv_text",
    "draw_folds",
    "exposure_offset",
    "find_classes",
    "find_column",
    "finite_numbers",
    "follow_up_values",
    "formula_columns",
    "formula_doubts",
    "formula_schema",
    "formula_values",
    "goes_by_name",
    "group_codes",
    "in_known_spelling",
    "in_own_spelling",
    "infer_task",
    "is_text",
    "levels_in_order",
    "likely_exposure",
    "likely_time",
    "looks_like_counts",
    "make_target",
    "matching_column",
    "model_columns",
    "named_column",
    "named_features",
    "one_or_more",
    "one_per_row",
    "options_from_flags",
    "parse_condition",
    "profile_table",
    "read_cells",
    "read_table",
    "read_values",
    "read_with",
    "reading_of",
    "role_column",
    "rows_by_recipe",
    "rows_meeting",
    "rows_to_keep",
    "scoring_frame",
    "suspected_codes",
    "target_by_recipe",
    "target_values",
    "time_ranks",
    "training_frame",
    "typed_table",
    "why_numbers_identify",
    "why_text_identifies",
    "with_changes",
    "with_code",
    "with_event",
    "with_formula_columns",
    "with_formulas",
    "writing_csv",
]
