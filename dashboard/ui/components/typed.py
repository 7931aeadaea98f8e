"""Numbers and dates that the user types into the form."""

import math
import re
from typing import Any

import pandas as pd

from ebm_engine import ParameterError
from ebm_engine.model import clock_column
from ebm_engine.text import CLOCK_KINDS, DURATION, VALUE_EXAMPLES, ClockTexts

_CURRENCY_AT_AN_END = re.compile(r"(?<![\d.,])[$€£¥₩₹] ?| ?[$€£¥₩₹]$")


def typed_number(label: str, text: str | None) -> float:
    """Accept 0,5 and 10,000 and $20 too. As in a file, 10% is 0.1. A whole number stays whole."""
    written = (text or "").strip().replace("\u2212", "-")
    digits = _CURRENCY_AT_AN_END.sub("", written.removesuffix("%").rstrip(), count=1)
    has_thousands = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits)
    try:
        number = float(digits.replace(",", "" if has_thousands else "."))
    except ValueError:
        number = math.nan
    if written.endswith("%"):
        number = float(f"{number / 100:.15g}")
    if not math.isfinite(number):
        raise ParameterError(f"{label} must be a number, not {written!r}.")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _typed_clock(label: str, text: str, kind: str) -> Any:
    """Refuse a duration such as 3:45, which could start with hours or with minutes."""
    texts = ClockTexts(pd.Series(["0s" if text.strip() == "0" else text]))
    (value,) = clock_column(texts.seconds(), kind)
    if pd.isna(value) or (kind == DURATION and texts.seconds() != texts.seconds(True)):
        raise ParameterError(f"{label} must be {VALUE_EXAMPLES[kind]}, not {text!r}.")
    return value


def typed_value(label: str, text: str, kind: str) -> Any:
    """Read a value of a feature of this kind. A level or a date stays text."""
    if kind == "continuous":
        return typed_number(label, text)
    if kind in CLOCK_KINDS:
        return _typed_clock(label, text, kind)
    if kind == "date" and pd.isna(pd.to_datetime(text, errors="coerce", format="ISO8601")):
        raise ParameterError(f"{label} must be a date such as 2024-01-31, not {text!r}.")
    return text
