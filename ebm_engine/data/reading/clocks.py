"""Times of day and durations as people write them. The work is done once for each distinct text."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Floats
from ebm_engine.data.reading.parsed import (
    MISSING_MARKS,
    Parsed,
    advice,
    describe_strays,
    distinct_texts,
    few_strays,
    spread_sample,
)
from ebm_engine.model import Notation, Style, clock_column
from ebm_engine.text import DAY, DURATION, TIME, ClockTexts, clock_text

_HOUR = 3600
_MIGHT_BE_ONE = re.compile(r"(?i)\d:\d\d|^\d\d\.\d\d\.\d\d$|^-?(pt?)?[\d.,]+ ?[^\W\d]")
_LONE_CAPITAL = r"^\d[\d.,]* ?[A-Z]$"  # 12D is a seat, and 3M three million
_LONE_M = r"^-?[\d.,]+ ?m\.?$"
_DURATION_NAME = re.compile(
    r"(?i)dur(ation|ée|ación)|dauer|elapsed|length|(?<![a-z])(lap|pace|split|wait|delay|run ?time)"
)


def looks_like_clocks(column: pa.ChunkedArray) -> bool:
    sample = spread_sample(column).drop_null()
    cells = [
        cell.strip() for cell in (sample if len(sample) else column.drop_null())[:30].to_pylist()
    ]
    present = [cell for cell in cells if cell.casefold() not in MISSING_MARKS]
    if sum(bool(_MIGHT_BE_ONE.search(cell)) for cell in present) <= len(present) / 2:
        return False
    return bool(np.isfinite(ClockTexts(pd.Series(present)).seconds()).mean() > 0.5)


def read_clocks(
    column: pa.ChunkedArray, name: str, kind: str | None, style: Style | None
) -> Parsed | None:
    """Read the column as times of day or as durations.

    Without a `kind`, the cells and the name decide, and a column of something else gives None.
    """
    texts, codes, counts = distinct_texts(column)
    fields, parsed = ClockTexts(texts), Parsed(None)
    missing = texts.str.lower().isin(MISSING_MARKS).to_numpy()
    if kind is None:
        seconds = np.where(texts.str.contains(_LONE_CAPITAL), np.nan, fields.seconds())
        readable = ~np.isnan(seconds)
        units = fields.unit_amounts[readable].notna().any().sum()
        is_number = units < 2 and fields.colons["first"].isna().all()  # such as 45 min
        if is_number or not few_strays(readable, ~readable & ~missing, counts):
            return None
        if _may_have_months(fields, texts):
            if fields.unit_amounts[["hours", "seconds"]].isna().all(axis=None):
                return None
            parsed.changes["'m' was read as minutes, not months."] = advice(
                "keep the text", "category"
            )
        kind = _likely_kind(fields, seconds[readable], name, parsed)
    if kind == DURATION:
        style = style or _likely_style(fields, texts, parsed)
        parsed.notation = Notation(style)
    seconds = fields.seconds(minutes_first=style == Style.MINUTES_SECONDS)
    bare = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(np.float64)
    if (bare != 0)[np.isfinite(bare)].any():
        parsed.doubts.append("numbers without a unit were read as seconds.")
    values = clock_column(np.where(np.isnan(seconds), bare, seconds), kind)
    if (stray := values.isna().to_numpy() & ~missing).any():
        parsed.doubts.append(describe_strays(texts, stray, codes, f"a {kind}"))
    parsed.values = values.array.take(codes)
    parsed.remarks.insert(0, "read as times of day." if kind == TIME else "read as durations.")
    return parsed


def _may_have_months(fields: ClockTexts, texts: pd.Series) -> bool:
    """Say whether 3m stands beside days or weeks, with no cell such as 1h 5m to explain it."""
    has = fields.unit_amounts.notna()
    is_explained = (has["minutes"] & (has["hours"] | has["seconds"])).any()
    has_days = (has["weeks"] | has["days"]).any()
    return bool(has_days and not is_explained and texts.str.contains(_LONE_M).any())


def _likely_kind(fields: ClockTexts, seconds: Floats, name: str, parsed: Parsed) -> str:
    colons = fields.colons.dropna(subset="first")
    if colons["half"].notna().any():
        return TIME
    is_short = colons["third"].isna()
    if (
        len(colons) < len(seconds)
        or seconds.min() < 0
        or seconds.max() >= DAY
        or colons["days"].notna().any()
        or (is_short & colons["fraction"].notna()).any()
        or _DURATION_NAME.search(name)
        or (seconds.max() < 5 * _HOUR and not is_short.all())
    ):
        return DURATION
    if is_short.all() and seconds.max() < 13 * _HOUR and (colons["first"].str.len() < 2).any():
        parsed.doubts.append(
            "these may be durations rather than times of day. "
            f"{advice('read 3:45 as 3m 45s', Style.MINUTES_SECONDS)} "
            + advice("keep them as times", TIME)
        )
    return TIME


def _likely_style(fields: ClockTexts, texts: pd.Series, parsed: Parsed) -> Style | None:
    """Decide whether 3:45 starts with hours or with minutes, if any cell is written like that."""
    colons = fields.colons.dropna(subset="first")
    short = colons[colons["third"].isna() & colons["days"].isna()]
    if short.empty:
        return None
    if short["fraction"].notna().any():
        return Style.MINUTES_SECONDS
    longest = short["first"].astype(float).max()
    # Hours tend to end on round minutes. Beside 1:02:03, the short ones have dropped their hour.
    are_hours = len(short) == len(colons) and (
        (short["second"].astype(int) % 5 == 0).all() or longest == 24
    )
    style, other = (Style.HOURS_MINUTES, Style.MINUTES_SECONDS)[:: 1 if are_hours else -1]
    taken, instead = (
        clock_text(fields.seconds(one == Style.MINUTES_SECONDS)[short.index[0]], DURATION)
        for one in (style, other)
    )
    parsed.doubts.append(
        f"{texts[short.index[0]]!r} was read as {taken}. {advice(f'read {instead}', other)}"
    )
    return style
