"""Numbers and dates as text."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def number_text(value: float, digits: int = 6) -> str:
    """Format a number. Whole ones are in full, unseparated below 10,000 so that years read well."""
    if abs(value) >= 1e15 or (abs(value) < 10 ** min(digits, 4) and value != int(value)):
        return f"{value:.{digits}g}"
    if abs(value) < 10_000:
        return f"{value:.{max(digits, 4)}g}"
    return f"{value:,.{max(digits, len(str(int(abs(value)))))}g}"


def date_text(seconds: float) -> str:
    moment = _EPOCH + timedelta(seconds=round(seconds, 3))
    return moment.isoformat(" ").removesuffix("+00:00").removesuffix(" 00:00:00")
