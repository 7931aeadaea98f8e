"""Times of day and durations as text. Both are measured in seconds, a time from midnight."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Floats

TIME, DURATION = CLOCK_KINDS = ("time", "duration")
DAY = 86_400
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_ROUND_STEPS = (
    *(unit * step for unit in (1, 60) for step in (1, 2, 5, 10, 15, 30)),
    *(3600 * step for step in (1, 2, 3, 6, 12, 24)),
)
_UNITS = {
    "weeks": (7 * DAY, "weeks?|wks?|w|週間|주"),
    "days": (DAY, "days?|d|日|일"),
    "hours": (3600, r"hours?|hrs?|h|std|時間|時|시간|시|小时"),
    "minutes": (60, "minutes?|mins?|mn|m|分钟|分|분"),
    "seconds": (1, "seconds?|secs?|sek|s|秒|초"),
    "milliseconds": (0.001, "milliseconds?|ms"),
}
_WITH_UNITS = "^(?P<minus>-?){}$".format(
    "".join(
        rf"(?:(?P<{name}>\d+(?:[.,]\d+)?) ?(?:{words})\.?(?:,? ?| and ))?"
        for name, (_, words) in _UNITS.items()
    )
)
_WITH_COLONS = (
    r"^(?P<minus>-?)(?:(?P<days>\d+) ?(?P<word>days?|d),? ?\+?)?"
    r"(?P<first>\d+):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|uhr|h|hrs?)?$"
)
# Each of these turns another spelling into one of the two above.
_RESPELLINGS = {
    r"^(\d\d)\.(\d\d)\.(\d\d)$": r"\1:\2:\3",
    r"^(\d\d?) ?([ap]\.?m\.?)$": r"\1:00\2",
    r"^(?:午前|오전|上午) ?(.+)$": r"\1am",
    r"^(?:午後|오후|下午) ?(.+)$": r"\1pm",
    r"^(\d+h) ?([0-5]\d)$": r"\1\2m",
    r"^(-?)p(\d+[wd])?(?:t(.+))?$": r"\1\2\3",  # ISO 8601
}


def clock_text(seconds: float, kind: str) -> str:
    """Write a time as 06:05, and a duration as 6h 5m. Parts that are zero are left out."""
    whole, millionths = divmod(round(abs(seconds) * 1e6), 10**6)
    fraction = f".{millionths:06d}".rstrip("0").rstrip(".")
    (hours, minutes), rest = divmod(whole // 60, 60), whole % 60
    if kind == TIME:
        said = f"{hours:02d}:{minutes:02d}" + f":{rest:02d}{fraction}" * bool(rest or fraction)
    else:
        parts = f"{hours // 24}d", f"{hours % 24}h", f"{minutes}m", f"{rest}{fraction}s"
        said = " ".join(part for part in parts if part[:-1] != "0") or "0s"
    return f"-{said}" if seconds < 0 else said


def clock_step(least: float) -> float:
    """Return the shortest round length of time that is at least this many seconds."""
    if 1 <= least <= DAY:
        return float(next(step for step in _ROUND_STEPS if step >= least))
    unit = DAY if least > DAY else 1
    power = 10 ** np.floor(np.log10(least / unit))
    return float(
        next(unit * power * step for step in (1, 2, 5, 10) if unit * power * step >= least)
    )


class ClockTexts:
    """ClockTexts are cells that may spell times or durations, split into their fields.

    `colons` has the fields of those like 6:05:00, and `units` of those like 6h 5m.
    """

    def __init__(self, texts: pd.Series) -> None:
        cells = compute.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC")
        cells = compute.utf8_lower(compute.utf8_trim_whitespace(cells))
        for pattern, replacement in _RESPELLINGS.items():
            cells = compute.replace_substring_regex(cells, pattern, replacement)
        self.colons = _fields(cells, _WITH_COLONS)
        self.units = _fields(cells, _WITH_UNITS)

    @property
    def unit_amounts(self) -> pd.DataFrame:
        return pd.DataFrame({name: _amounts(self.units[name]) for name in _UNITS})

    def seconds(self, minutes_first: bool = False) -> Floats:
        """Return each text's seconds, or NaN. `minutes_first` makes 3:45 minutes and seconds."""
        sizes = [size for size, _ in _UNITS.values()]
        total = (self.unit_amounts * sizes).sum(axis=1, min_count=1)
        total = total.mask(self.units["minus"].notna(), -total)
        return np.asarray(self._by_colons(minutes_first).fillna(total).round(9), np.float64)

    def _by_colons(self, minutes_first: bool) -> pd.Series:
        fields = self.colons
        days, first, second, third, fraction = (
            _amounts(fields[name]) for name in ("days", "first", "second", "third", "fraction")
        )
        has_half, is_negative = fields["half"].notna(), fields["minus"].notna()
        first = first.mask(has_half, (first % 12 + 12 * (fields["half"] == "p")).where(first <= 12))
        # Only seconds have a fraction, so 1:23.4 is never an hour.
        is_short = third.isna() & ~has_half & days.isna() & (fraction.notna() | minutes_first)
        clock = (first * 60 + second) * np.where(is_short, 1, 60)
        clock += third.fillna(0) + fraction.fillna(0)
        # Python and pandas write minus one hour as "-1 day, 23:00:00".
        borrows = is_negative & fields["word"].isin(["day", "days"])
        clock += days.fillna(0) * np.where(borrows, -DAY, DAY)
        return clock.mask(is_negative & ~borrows, -clock)


def _fields(cells: pa.Array, pattern: str) -> pd.DataFrame:
    found = compute.extract_regex(cells, pattern)
    fields = {name: compute.struct_field(found, name) for name in re.compile(pattern).groupindex}
    frame = pd.DataFrame(fields, dtype="str")
    return frame.mask(frame == "")


def _amounts(texts: pd.Series) -> pd.Series:
    numbers = pa.array(texts.str.replace(",", ".")).cast(pa.float64())
    return pd.Series(numbers.to_numpy(zero_copy_only=False))
