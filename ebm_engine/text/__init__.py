"""Words for numbers, dates, levels and lists, as users read them."""

from ebm_engine.text.numbers import date_text, number_text, unabridged_text
from ebm_engine.text.values import (
    MISSING_LABEL,
    NO_BREAK_SPACE,
    as_number,
    cell_text,
    level_key,
    level_name,
    natural_order,
)
from ebm_engine.text.words import count, either, listing, near_match, nearest

__all__ = [
    "MISSING_LABEL",
    "NO_BREAK_SPACE",
    "as_number",
    "cell_text",
    "count",
    "date_text",
    "either",
    "level_key",
    "level_name",
    "listing",
    "natural_order",
    "near_match",
    "nearest",
    "number_text",
    "unabridged_text",
]
