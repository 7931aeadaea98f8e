"""Numbers and dates as text."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SUFFIXES = (("T", 1e12), ("B", 1e9))
_MOST_ABRIDGED_DIGITS = 6


def number_text(value: float, digits: int = 6) -> str:
    """Format a number for reading, with billions and trillions abridged, as in 1.41T.

    Asking for over six digits, as for a cell of the user's own, writes those in full too.
    """
    if digits <= _MOST_ABRIDGED_DIGITS and abs(value) >= 1e9:
        digits = max(digits - 1, 3)  # the letter takes a digit's place
        rounded = float(f"{value:.{digits}g}")
        if abs(rounded) >= 1e15:
            return f"{value:.{digits}g}"
        suffix, size = next(one for one in _SUFFIXES if abs(rounded) >= one[1])
        return f"{rounded / size:g}{suffix}"
    return unabridged_text(value, digits)


def unabridged_text(value: float, digits: int = 6) -> str:
    """Format a number as it could be typed.

    Whole ones are in full, unseparated below 10,000 so that years read well.
    """
    if not 1 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    separator = "," if abs(value) >= 10_000 else ""
    return f"{value:{separator}.{max(digits, len(str(round(abs(value)))))}g}"


def date_text(seconds: float) -> str:
    moment = _EPOCH + timedelta(seconds=round(seconds, 3))
    return moment.isoformat(" ").removesuffix("+00:00").removesuffix(" 00:00:00")
