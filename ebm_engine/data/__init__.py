"""Users' files and tables, made into rows that a model can learn from or be judged on."""

from ebm_engine.data.arguments import (
    checked_offset,
    checked_weights,
    class_labels,
    find_classes,
    finite_numbers,
    group_codes,
    one_per_row,
    warn_of_rare_classes,
    with_class_weights,
)
from ebm_engine.data.frames import checked_bins, scoring_frame, training_frame
from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.columns import ColumnReader, Habits, Request
from ebm_engine.data.reading.conditions import COMPARISONS, TESTS, parse_condition, rows_meeting
from ebm_engine.data.reading.containers import read_cells
from ebm_engine.data.reading.dates import WEEKDAYS, DateReader, date_part
from ebm_engine.data.reading.delimited import RaggedError
from ebm_engine.data.reading.limits import LimitError, Limits
from ebm_engine.data.reading.names import find_column, matching_column
from ebm_engine.data.reading.numbers import NumberReader
from ebm_engine.data.reading.options import (
    COLUMN_TYPES,
    DATE_PARTS,
    SEPARATORS,
    ColumnRule,
    ReadOptions,
)
from ebm_engine.data.reading.profile import (
    ColumnProfile,
    profile_table,
    why_numbers_identify,
    why_text_identifies,
)
from ebm_engine.data.reading.storage import IN_MEMORY, DiskStorage, Storage
from ebm_engine.data.reading.table import (
    Reading,
    Table,
    column_rules,
    part_name,
    read_table,
    read_with,
    rows_to_keep,
)
from ebm_engine.data.reading.writing import csv_text, writing_csv
from ebm_engine.data.rows import Rows
from ebm_engine.data.splits import choose_test_rows, draw_folds, training_weights
from ebm_engine.data.targets import (
    CLASSIFICATION,
    REGRESSION,
    TASKS,
    THRESHOLD_TESTS,
    Recipe,
    Target,
    exposure_offset,
    infer_task,
    levels_in_order,
    make_target,
)

__all__ = [
    "CLASSIFICATION",
    "COLUMN_TYPES",
    "COMPARISONS",
    "DATE_PARTS",
    "IN_MEMORY",
    "REGRESSION",
    "SEPARATORS",
    "TASKS",
    "TESTS",
    "THRESHOLD_TESTS",
    "WEEKDAYS",
    "Cells",
    "ColumnProfile",
    "ColumnReader",
    "ColumnRule",
    "DateReader",
    "DiskStorage",
    "Form",
    "Habits",
    "LimitError",
    "Limits",
    "NumberReader",
    "RaggedError",
    "ReadOptions",
    "Reading",
    "Recipe",
    "Request",
    "Rows",
    "Storage",
    "Table",
    "Target",
    "checked_bins",
    "checked_offset",
    "checked_weights",
    "choose_test_rows",
    "class_labels",
    "column_rules",
    "csv_text",
    "date_part",
    "draw_folds",
    "exposure_offset",
    "find_classes",
    "find_column",
    "finite_numbers",
    "group_codes",
    "infer_task",
    "levels_in_order",
    "make_target",
    "matching_column",
    "one_per_row",
    "parse_condition",
    "part_name",
    "profile_table",
    "read_cells",
    "read_table",
    "read_with",
    "rows_meeting",
    "rows_to_keep",
    "scoring_frame",
    "training_frame",
    "training_weights",
    "warn_of_rare_classes",
    "why_numbers_identify",
    "why_text_identifies",
    "with_class_weights",
    "writing_csv",
]
