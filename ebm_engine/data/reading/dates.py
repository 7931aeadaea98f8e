"""Dates as people write them. The work is done once for each distinct text."""

import re
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from ebm_engine.data.reading.parsed import (
    MISSING_MARKS,
    Parsed,
    describe_strays,
    distinct_texts,
    few_strays,
    spread_sample,
)
from ebm_engine.model import Notation
from ebm_engine.text import WEEKDAYS

_ISO = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?\d\d)?)?)?"
_TIME = r"[ ,T]+(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)$"
_YEAR_LAST = r"\d{1,2}[/-]\d{1,2}[/-](?:\d\d|\d{4})|\d{1,2}\. ?\d{1,2}\. ?\d{4}|\d\d\.\d\d\.\d\d"
_YEAR_FIRST = r"\d{4}[-/.年년] ?\d{1,2}[-/.月월] ?\d{1,2}[.日일]?|\d{4}[/年년] ?\d{1,2}[月월]?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NAMED = (
    rf"(?:[A-Za-z]{{3,9}},? )?(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[ /-]?{_MONTH}[A-Za-z]*\.?"
    r"[ ,/-]*(?:\d\d|\d{4})"
    rf"|{_MONTH}[A-Za-z]*\.?[ /-](?:\d{{1,2}}(?:st|nd|rd|th)?[ ,/-]+)?\d{{4}})"
)
_ANY_DATE = re.compile(f"{_ISO}|{_YEAR_LAST}|{_YEAR_FIRST}|{_NAMED}")
_TIME_FORMATS = ("%H:%M:%S", "%H:%M", "%I:%M%p", "%I:%M:%S%p", "%H:%M:%S.%f")
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")
_WHOLE_YEARS = (set(range(1, 13)), {1, 4, 7, 10})


def _parse(texts: pd.Series, *formats: str) -> pd.Series:
    """Parse each text by the first format that fits it. Times with a zone become UTC."""
    moments = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    for pattern in formats:
        if len(left := texts[moments.isna()].dropna()):
            found = pd.to_datetime(left, format=pattern, errors="coerce", utc=True)
            moments[left.index] = found.dt.tz_localize(None).dt.as_unit("us")
    return moments


def _numbers_of(dates: pd.Series, pattern: str) -> pd.Series:
    """Return the dates that match the pattern, as numbers with a space between them."""
    return (
        dates.where(dates.str.fullmatch(pattern)).str.replace(r"\D+", " ", regex=True).str.strip()
    )


def _both_orders(dates: pd.Series) -> tuple[pd.Series, pd.Series]:
    fields = _numbers_of(dates, _YEAR_LAST)
    return _parse(fields, "%d %m %Y", "%d %m %y"), _parse(fields, "%m %d %Y", "%m %d %y")


def _votes(day_first: pd.Series, month_first: pd.Series) -> dict[bool, int]:
    return {
        True: int((day_first.notna() & month_first.isna()).sum()),
        False: int((month_first.notna() & day_first.isna()).sum()),
    }


def _monthly_order(by_day: pd.Series, by_month: pd.Series) -> bool | None:
    """Return the order that puts every date on one day of its month, if that is the likelier.

    The other would put them all in the first twelve days of one month, year after year.
    """
    for day_first, moments in ((True, by_day.dropna().dt), (False, by_month.dropna().dt)):
        months, is_first = moments.month.nunique(), (moments.day == 1).all()
        if moments.day.nunique() == 1 and months > 1:
            is_whole_year = is_first and set(moments.month) in _WHOLE_YEARS
            return day_first if moments.year.nunique() > 1 or is_whole_year else None
    return None


def monthly_order(column: pa.ChunkedArray) -> bool | None:
    """Say whether the day comes first, if the dates look like one for each month or quarter."""
    return _monthly_order(*_orders_of(column))


def _orders_of(column: pa.ChunkedArray) -> tuple[pd.Series, pd.Series]:
    return _both_orders(distinct_texts(column)[0].str.replace(_TIME, "", regex=True))


def looks_like_dates(column: pa.ChunkedArray) -> bool:
    sample = spread_sample(column).drop_null()
    cells = [
        cell.strip() for cell in (sample if len(sample) else column.drop_null())[:30].to_pylist()
    ]
    present = [cell for cell in cells if cell.casefold() not in MISSING_MARKS]
    return sum(bool(_ANY_DATE.match(cell)) for cell in present) > len(present) / 2


def order_votes(column: pa.ChunkedArray) -> dict[bool, int]:
    """Count the texts that make sense only with the day first (True), or only with the month."""
    return _votes(*_orders_of(column))


@dataclass(frozen=True)
class DateReader:
    """A DateReader reads columns of text as dates.

    `given` is the user's choice of day first. Without one a column decides, or else `usual`.
    `is_sure` says that `usual` rests on evidence.
    """

    given: bool | None
    usual: bool
    is_sure: bool

    def read(self, column: pa.ChunkedArray, *, forced: bool = False) -> Parsed | None:
        """Read the column as dates, or return None if it is not a column of dates."""
        texts, codes, counts = distinct_texts(column)
        parsed = Parsed(None)
        moments = _parse(texts.where(texts.str.fullmatch(_ISO)), "ISO8601")
        if texts[moments.notna()].str.contains(r":\d\d.*(?:Z|[+-]\d\d:?\d\d)$").any():
            parsed.remarks.append("times with a zone were converted to UTC.")
        missing = texts.str.lower().isin(MISSING_MARKS).to_numpy()
        if len(others := texts[moments.isna() & ~missing]):
            moments[others.index] = self._read_written(others, parsed, forced)
        readable = moments.notna().to_numpy()
        stray = ~readable & ~missing
        if not forced and not few_strays(readable, stray, counts):
            return None
        if stray.any():
            parsed.doubts.append(describe_strays(texts, stray, codes, "a date"))
        parsed.values = moments.to_numpy()[codes]
        parsed.remarks.insert(0, "read as dates.")
        return parsed

    def _read_written(self, texts: pd.Series, parsed: Parsed, forced: bool) -> pd.Series:
        dates = texts.str.replace(_TIME, "", regex=True)
        named = (
            dates.where(dates.str.fullmatch(_NAMED))
            .str.replace(r"^(?i:mon|tue|wed|thu|fri|sat|sun)[A-Za-z]*,? ", "", regex=True)
            .str.replace(rf"({_MONTH})[A-Za-z]*", r" \1 ", regex=True)
            .str.replace(r"(?:st|nd|rd|th)?[ ,./-]+", " ", regex=True)
            .str.strip()
        )
        days = (
            self._read_year_last(dates, parsed)
            .fillna(_parse(_numbers_of(dates, _YEAR_FIRST), "%Y %m %d", "%Y %m"))
            .fillna(_parse(named, "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y"))
        )
        if forced:  # numbers are dates only if the user says so
            days = days.fillna(_parse(dates.where(dates.str.fullmatch(r"\d{8}")), "%Y%m%d"))
            days = days.fillna(_parse(dates.where(dates.str.fullmatch(r"\d{6}")), "%Y%m"))
            serial = dates.where(dates.str.fullmatch(r"\d{5}(?:\.\d+)?")).astype(float)
            days = days.fillna(pd.to_timedelta((serial * 86_400).round(), unit="s") + _EXCEL_EPOCH)
        times = texts[dates != texts].str.extract(_TIME)[0].str.replace(" ", "")
        since_midnight = _parse(times, *_TIME_FORMATS) - pd.Timestamp("1900-01-01")
        return days + since_midnight.reindex(days.index, fill_value=pd.Timedelta(0))

    def _read_year_last(self, dates: pd.Series, parsed: Parsed) -> pd.Series:
        by_day, by_month = _both_orders(dates)
        votes = _votes(by_day, by_month)
        decided = votes[True] != votes[False]
        day_first = (
            self.given
            if self.given is not None
            else votes[True] > votes[False]
            if decided
            else self.usual
        )
        moments, order = (by_day, "day first") if day_first else (by_month, "month first")
        if moments.notna().any():
            parsed.notation = Notation(day_first=day_first)
        differing = dates[by_day.notna() & by_month.notna() & (by_day != by_month)]
        if (
            self.given is None
            and len(differing)
            and (all(votes.values()) or not (decided or self.is_sure))
        ):
            example = differing.index[0]
            parsed.doubts.append(
                "day and month cannot be told apart. "
                f"They were read {order}, so {dates[example]!r} "
                f"is {moments[example]:%d %B %Y}. Choose the date order to be sure."
            )
        elif moments.notna().any():
            parsed.remarks.append(f"dates are {order}.")
        return moments


def date_part(dates: pd.Series, part: str) -> pd.Series:
    if part != "weekday":
        found: pd.Series = getattr(dates.dt, part)
        return found
    days = dates.dt.day_of_week.fillna(-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(days, pd.Index(WEEKDAYS), ordered=True), dates.index)
