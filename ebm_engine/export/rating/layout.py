"""What the writer and the reader of a rating workbook agree on."""

import re
from itertools import accumulate
from typing import NamedTuple, Self

from ebm_engine.export.rating.table import RatingTable, fingerprint

MAIN_SHEET = "Relativities"
LINE, FEATURE, BAND, RELATIVITY = HEADINGS = ("Line", "Feature", "Band", "Relativity")
_STAMP = re.compile(
    r"Rating table (\w{10})-(\w{10}), version (\d{1,9}), base bins ((?:\d{1,9}-?)+)"
)


class Stamp(NamedTuple):
    """A Stamp says which model a workbook was made of, and against which base levels."""

    bins: str
    rates: str
    version: int
    bases: tuple[int, ...]

    @classmethod
    def of(cls, table: RatingTable) -> Self:
        return cls(*fingerprint(table.model), table.model.version, tuple(table.bases.values()))

    @classmethod
    def parsed(cls, text: str) -> Self | None:
        if not (found := _STAMP.search(" ".join(text.split()))):
            return None
        bases = tuple(map(int, found[4].strip("-").split("-")))
        return cls(found[1], found[2], int(found[3]), bases)

    @property
    def text(self) -> str:
        return (
            f"Rating table {self.bins}-{self.rates}, version {self.version}, base bins "
            f"{'-'.join(map(str, self.bases))}. Keep this cell."
        )


def first_lines(table: RatingTable) -> dict[int, int]:
    """Give each main effect's factor the number of its first line. The base rate has line 1."""
    mains = {at: one for at, one in enumerate(table.factors) if not one.term.is_pair}
    firsts = accumulate((len(one.labels) for one in mains.values()), initial=2)
    return dict(zip(mains, firsts, strict=False))


def pair_names(table: RatingTable) -> dict[int, str]:
    """Give each pair's factor the words that start its sheet's name and mark its table."""
    pairs = (at for at, one in enumerate(table.factors) if one.term.is_pair)
    return {at: f"Pair {number}" for number, at in enumerate(pairs, 1)}
