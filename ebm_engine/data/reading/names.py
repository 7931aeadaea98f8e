"""The names of columns, and finding the one that a user means."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.writing import unguarded
from ebm_engine.errors import DataError
from ebm_engine.text import level_key, listing, near_match


def name_key(name: str) -> str:
    """Ignore case, surrounding spaces, and the apostrophe that guards a formula."""
    return level_key(unguarded(name))


def matching_column(wanted: str, names: Iterable[str]) -> str | None:
    """Return the exact name, or the only one that differs just in how it was typed or saved."""
    names, key = list(names), name_key(wanted)
    alike = [wanted] if wanted in names else [name for name in names if name_key(name) == key]
    return alike[0] if len(alike) == 1 else None


def find_column(wanted: str, names: Iterable[str]) -> str:
    names = list(names)
    found = matching_column(wanted, names)
    if found is None:
        hint = near_match(wanted, names) or f"; it has {listing(names, 8)}"
        raise DataError(f"The table has no column {wanted!r}{hint}.")
    return found


def distinct_names(given: list[str], notes: Notes) -> list[str]:
    tidy = [unicodedata.normalize("NFC", " ".join(name.splitlines()).strip()) for name in given]
    taken, seen, names = set(tidy), Counter[str](), []
    for position, name in enumerate(tidy, 1):
        base = name or f"column_{position}"
        seen[base] += 1
        new, number = base, seen[base]
        while (new != name or seen[base] > 1) and new in taken:
            new, number = f"{base}_{max(number, 2)}", max(number, 2) + 1
        taken.add(new)
        names.append(new)
    renamed = [new for new, old in zip(names, tidy, strict=True) if new != old]
    if renamed and any(tidy):
        notes.add(f"Columns with a repeated or empty name became {listing(renamed)}.")
    return names
