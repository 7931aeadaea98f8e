"""Values that were read as they stand, but may not be what they seem."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.parsed import MISSING_MARKS, advice, spread_sample
from ebm_engine.data.reading.styles import has_spread_or_power
from ebm_engine.model import Style
from ebm_engine.text import count, listing, number_text

_BARE = re.compile(r"[^\w<>≤≥~≈]{0,2}\d[\d.,' ]*[^\w+*]{0,2}")
# A label such as A101 ends in its number. A quantity has a unit, a bound or a fraction.
_QUANTITY = re.compile(
    r"\D{0,12}\d[\d.,']*[^\d*]{1,12}[23]?|[<>≤≥~≈]=? ?[\d.,]+|\D{1,12}\d[\d,']*[.,]\d+"
)
# These are values, but no type reads them: 12 1/2, 5 ft 3 in, and a time with a zone.
_COMPOUND = re.compile(
    r"(?i)-?(?:\d+[ -]\d\d?/\d\d?|\d* ?[¼-¾⅐-⅞])\D{0,12}"
    r"|\d+ ?(?:ft|feet|['\u2032]|st|lbs?|y|yrs?|years?)[., ]*\d[\d.]* ?"
    r"(?:in|inch(?:es)?|[\"\u2033]|lbs?|oz|m|mos?|months?|)\.?"
    r"|\d\d?:\d\d(?::\d\d[\d.]*(?: ?[+-]\d\d(?::?\d\d)?)?|\+\d\d:?\d\d)?"
    r"(?: ?[ap]m)? ?(?:z|utc|gmt|[a-z]{1,2}[sde]t)?"
)
_LEAST_QUANTITIES = 4  # fewer are labels, such as 2WD and 4WD
_NINES = re.compile(r"9{2,}[78]?|9+\.9+")


def why_kept_as_text(column: pa.ChunkedArray) -> str | None:
    """Give a doubt about a column of text in which most cells hold a number."""
    sample = spread_sample(column).drop_null()
    texts = (sample if len(sample) else spread_sample(column.drop_null())).to_pylist()
    rows = Counter(text.strip() for text in texts if text.strip().casefold() not in MISSING_MARKS)
    if rows and all(text.isdecimal() for text in rows):
        return "kept as text, as codes with leading zeros or very many digits. " + advice(
            "read numbers", "number"
        )
    bare = [text for text in rows if _BARE.fullmatch(text)]
    compounds = [text for text in rows if _COMPOUND.fullmatch(text)]
    if (
        len(compounds) >= _LEAST_QUANTITIES
        and sum(rows[text] for text in {*compounds, *bare}) > rows.total() / 2
    ):
        return (
            f"kept as text, as no type reads cells like {listing(compounds[:3])}. Write them as "
            f"plain numbers or times. {advice('keep the text', 'category')}"
        )
    quantities = [
        text
        for text in rows
        if text in bare or _QUANTITY.fullmatch(text) or has_spread_or_power(text)
    ]
    if sum(rows[text] for text in bare) > rows.total() / 2:
        odd = [text for text in rows if text not in bare] or bare
    elif (
        sum(rows[text] for text in quantities) > rows.total() / 2
        and len({re.sub(r"\D", "", text) for text in quantities}) >= _LEAST_QUANTITIES
    ):
        odd = [text for text in quantities if text not in bare]
    else:
        return None
    return (
        f"kept as text, though most cells hold a number, because of cells like "
        f"{listing([text[:30] for text in odd[:3]])}. "
        + advice("read each number and drop the text around it", Style.DIGITS)
    )


def note_odd_values(frame: pd.DataFrame, notes: Notes) -> None:
    """Raise a doubt for infinite cells, and for a value that marks the gaps of several columns."""
    for name, column in frame.items():
        if column.dtype.kind == "f" and len(rows := np.flatnonzero(np.isinf(column.to_numpy()))):
            remark = (
                f"infinite in {count(len(rows), 'row')}, starting with row {rows[0] + 1:,}. "
                "A model takes that as beyond every other value. "
                f"Declare '{column.iloc[rows[0]]}' missing if it is."
            )
            notes.add(remark, str(name), doubt=True)
    for value, names in suspected_codes(frame).items():
        for name in names:
            remark = (
                f"{number_text(value, 7)} lies far from the other values, and may mark a gap. If "
                "it does, declare it missing."
            )
            notes.add(remark, name, doubt=True)


def suspected_codes(frame: pd.DataFrame) -> dict[float, list[str]]:
    """Find each value, such as -200 or 9999, that stands apart at one end of several columns."""
    ends: dict[float, dict[str, Floats]] = defaultdict(dict)
    for name, column in frame.items():
        if column.dtype.kind in "if" and len(values := column.to_numpy()):
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            if low < 0 and (low.is_integer() or _NINES.fullmatch(f"{-low:.12g}")):
                ends[low][str(name)] = values
            if _NINES.fullmatch(f"{high:.12g}"):
                ends[high][str(name)] = values
    return {
        code: list(columns)
        for code, columns in ends.items()
        if len(columns) > 1 and sum(_stands_apart(code, one) for one in columns.values()) > 1
    }


def _stands_apart(code: float, values: Floats) -> bool:
    rest = values[(values != code) & np.isfinite(values)]
    if len(rest) < 5 or (values == code).sum() < 2:
        return False
    low, high = float(rest.min()), float(rest.max())
    gap = max(low - code, code - high)
    return high > low and (gap > high - low or (code <= -9 and low >= 0))
