"""Which bin a category's value belongs to, as plain mappings that any target can search."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

from ebm_engine.model import MISSING, level_aliases
from ebm_engine.text import as_number, level_key, level_name

SPACES = " \t\n\r\u00a0\u3000"  # what counts as blank where the target has no such notion
_LARGEST_CODE = 1e15  # longer ones are not safe as doubles
_CASES = (str, str.lower, str.upper, str.title, str.capitalize, str.casefold)


@dataclass(frozen=True, eq=False)
class Levels:
    """Levels map a category's values to its bins.

    Search `exact`, then `folded` (or `lowered`), then `numbers`. A blank is missing. `is_loose`
    follows `ebm predict`: text is trimmed first, letter case does not matter, and text that reads
    as a number is that number. Otherwise only a typed number is searched in `numbers`. A boolean is
    the text True or False.
    """

    names: tuple[str, ...]
    missing: tuple[str, ...]
    is_loose: bool

    @property
    def unseen(self) -> int:
        return len(self.names) + 1

    @cached_property
    def bins(self) -> dict[str, int]:
        return {name: position + 1 for position, name in enumerate(self.names)}

    @cached_property
    def aliases(self) -> dict[str, int]:
        """Map the names that levels have in other dtypes, such as 1 for True, to their bins."""
        taken = set(map(level_key, self.missing))
        return {
            alias: self.bins[level]
            for alias, level in level_aliases(self.names).items()
            if level_key(alias) not in taken
        }

    @cached_property
    def exact(self) -> dict[str, int]:
        """Map exact spellings to bins, except those that any target surely finds in `lowered`."""
        return {
            name: found
            for name, found in (self.bins | self.aliases).items()
            if self.folded.get(level_key(name)) != found or name.lower() != _ascii_lower(name)
        }

    @cached_property
    def folded(self) -> dict[str, int]:
        """Map each level's `level_key` to its bin, if the levels are loose."""
        if not self.is_loose:
            return {}
        return {level_key(text): found for text, found in self._declared.items()}

    @cached_property
    def lowered(self) -> dict[str, int]:
        """Adapt `folded` to a target that can only make text lower case, perhaps only A to Z."""
        return {
            lower(spelling): self.folded[level_key(text)]
            for text in (self._declared if self.is_loose else ())
            for spelling in _spellings(text.strip())
            for lower in (str.lower, _ascii_lower)
        }

    @cached_property
    def numbers(self) -> dict[float, int]:
        plain = {
            float(name): found
            for name, found in (self.bins | self.aliases).items()
            if _is_plain_number(name)
        }
        if not self.is_loose:
            return plain
        spelled = {as_number(text): found for text, found in self._declared.items()}
        return {number: found for number, found in spelled.items() if number is not None} | plain

    @property
    def _declared(self) -> dict[str, int]:
        return self.aliases | dict.fromkeys(self.missing, MISSING) | self.bins

    @property
    def has_booleans(self) -> bool:
        return any(text in self.exact or text.lower() in self.folded for text in ("True", "False"))


def _ascii_lower(text: str) -> str:
    return "".join(letter.lower() if letter.isascii() else letter for letter in text)


def _spellings(text: str) -> list[str]:
    if text.isascii():
        return [text]
    forms = [unicodedata.normalize(form, case(text)) for form in ("NFC", "NFD") for case in _CASES]
    return [form for form in forms if level_key(form) == level_key(text)]


def _is_plain_number(name: str) -> bool:
    try:
        return abs(float(name)) < _LARGEST_CODE and level_name(float(name)) == name
    except ValueError:
        return False
