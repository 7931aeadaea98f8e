"""The levels of `combine(a, b)`: their names, and the arithmetic that finds them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model.features import MISSING, UNSEEN, Feature, bins_of_numbers
from ebm_engine.model.formulas.steps import Constant, Formula, Operation, Read, Step
from ebm_engine.text import MISSING_LABEL

_SIGN, _NO_LEVEL = "×", f"({MISSING_LABEL})"
_PART = rf'("(?:[^"]|"")*"|[^{_SIGN}]+)'
_NAME = re.compile(f"{_PART} {_SIGN} {_PART}")

Parts = tuple[str | None, str | None]  # None is missing


def combined_name(first: str | None, second: str | None) -> str:
    """Name a combination. A part that could be misread is quoted, so no two share a name."""
    return f"{_written(first)} {_SIGN} {_written(second)}"


def _written(part: str | None) -> str:
    if part is None:
        return _NO_LEVEL
    is_plain = _SIGN not in part and part != _NO_LEVEL and not part.startswith('"')
    return part if is_plain else '"' + part.replace('"', '""') + '"'


def combined_parts(name: str) -> Parts:
    """Undo `combined_name`. Text that it cannot have written has no parts."""
    found = _NAME.fullmatch(name)
    return (_read(found[1]), _read(found[2])) if found else (None, None)


def _read(part: str) -> str | None:
    if part.startswith('"'):
        return part[1:-1].replace('""', '"')
    return None if part == _NO_LEVEL else part


def levels_of_parts(names: Iterable[str]) -> list[list[str]]:
    """List the levels that each of the two columns has in these combinations."""
    parts = list(map(combined_parts, names))
    return [[one[side] or "" for one in parts if one[side]] for side in (0, 1)]


class Arithmetic(NamedTuple):
    """Arithmetic gives a formula's bin by numbers alone, as exports and searches need it.

    The result of the `formula` falls among the `cuts`, and `bins` has the feature's own bin for a
    missing result and then for each range.
    """

    formula: Formula
    cuts: Floats
    bins: Ints

    def bins_of(self, results: Floats) -> Ints:
        return np.asarray(self.bins[bins_of_numbers(results, self.cuts)])


def as_arithmetic(
    formula: Formula, feature: Feature, levels: Mapping[str, Sequence[str]]
) -> Arithmetic:
    """Number a combination by its parts' positions among their columns' `levels`.

    Each number that training saw gets a range of its own, and the gaps between them are unseen.
    """
    if not formula.combines:
        return Arithmetic(formula, feature.cuts, np.arange(feature.n_bins))
    reads = [Read(name, levels=tuple(levels[name]), by_position=True) for name in formula.columns]
    down, across = ({n: at for at, n in enumerate([None, *levels[r.column]])} for r in reads)
    width = len(across) + 1  # an unseen level comes last
    parts = enumerate(map(combined_parts, feature.levels), 1)
    bins = {down[first] * width + across[second]: at for at, (first, second) in parts}
    bins[0] = MISSING
    starts = sorted({*bins, *(number + 1 for number in bins)})
    steps: list[Step] = [*reads, Constant(float(width))]
    steps += [Operation("*", (0, 2)), Operation("+", (3, 1))]
    return Arithmetic(
        replace(formula, steps=tuple(steps), combines=False),
        np.array(starts[1:], np.float64),
        np.array([MISSING, *(bins.get(number, UNSEEN) for number in starts)]),
    )
