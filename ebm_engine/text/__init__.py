"""Words for numbers, dates, levels and lists, as users read them."""

from ebm_engine.text.clocks import (
    CLOCK_KINDS,
    DAY,
    DURATION,
    TIME,
    WEEKDAYS,
    ClockTexts,
    clock_step,
    clock_text,
)
from ebm_engine.text.numbers import date_text, number_text, unabridged_text
from ebm_engine.text.values import (
    CELL_DIGITS,
    MISSING_LABEL,
    NO_BREAK_SPACE,
    VALUE_EXAMPLES,
    as_number,
    cell_text,
    level_key,
    level_name,
    likely_order,
    natural_order,
    value_text,
)
from ebm_engine.text.words import all_of, count, either, listing, near_match, nearest, ordinal

__all__ = [
    "CELL_DIGITS",
    "CLOCK_KINDS",
    "DAY",
    "DURATION",
    "MISSING_LABEL",
    "NO_BREAK_SPACE",
    "TIME",
    "VALUE_EXAMPLES",
    "WEEKDAYS",
    "ClockTexts",
    "all_of",
    "as_number",
    "cell_text",
    "clock_step",
    "clock_text",
    "count",
    "date_text",
    "either",
    "level_key",
    "level_name",
    "likely_order",
    "listing",
    "natural_order",
    "near_match",
    "nearest",
    "number_text",
    "ordinal",
    "unabridged_text",
    "value_text",
]
