"""Pieces of sentences: counts, lists and near matches."""

import difflib
from collections.abc import Iterable, Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ordinal(number: float) -> str:
    """Write 90 as "90th", and 2.5 as "2.5th"."""
    text = f"{number:.10g}"
    is_plain = "." in text or text[-2:] in ("11", "12", "13")
    return text + ("th" if is_plain else {"1": "st", "2": "nd", "3": "rd"}.get(text[-1], "th"))


def listing(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items, for use in a message."""
    items = list(items)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def near_match(text: str, candidates: Iterable[str]) -> str:
    """Return a remark that names the closest candidate, or nothing."""
    found = nearest(text, candidates)
    return "" if found is None else f" (nearest: {found!r})"


def all_of(names: Sequence[str], between: str = ", ") -> str:
    """Join the names as "a, b and c"."""
    return " and ".join(filter(None, [between.join(names[:-1]), *names[-1:]]))


def either(names: Sequence[str], most: int = 4) -> str:
    """Join the names as "a, b or c"."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} or {len(names) - most + 1:,} others"
    return " or ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else names[0]


def nearest(text: str, candidates: Iterable[str]) -> str | None:
    if text.isdigit():  # among many codes, one always looks alike
        return next((one for one in candidates if one.lstrip("0") == text.lstrip("0")), None)
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    close = difflib.get_close_matches(text.casefold(), by_folded, n=1, cutoff=0.75)
    return by_folded[close[0]] if close else None
