"""From an old rating table and a new one to the edits that turn one's model into the other's."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.export.bands import Bands
from ebm_engine.export.rating.base_levels import base_bins, base_span
from ebm_engine.export.rating.table import Factor, RatingTable
from ebm_engine.model import MISSING, ONLY_MISSING, REBASE, SET, Edit, Span
from ebm_engine.text import MISSING_LABEL, either, number_text

Described = tuple[Edit, str]
_Lines = tuple[int, ...]
_MOST_NAMED = 6


def rating_edits(before: RatingTable, after: RatingTable) -> list[Described]:
    """Give each edit with a sentence. A term first gets its base level, and then its scores."""
    own, found = base_bins(before.model), list[Described]()
    for old, new in zip(before.factors, after.factors, strict=True):
        is_set = (new.relativities != old.relativities) & ~old.is_unseen
        if is_set.any() or any(own[at] != before.bases[at] for at in old.term.features):
            found.append(_base_edit(before, old))
            found += _set_edits(old, np.where(is_set, new.relativities, 0))
    if after.base_rate != before.base_rate:
        was, now = (number_text(one.base_rate) for one in (before, after))
        shift = math.log(after.base_rate / before.base_rate)
        found.append((Edit(REBASE, (), amount=shift), f"Set the base rate to {now} (from {was})."))
    return found


def _base_edit(table: RatingTable, factor: Factor) -> Described:
    features = [side.feature for side in factor.sides]
    spans = map(base_span, features, (table.bases[at] for at in factor.term.features))
    where = " and ".join(
        f"{side.feature.name} is {side.labels[line]}"
        for side, line in zip(factor.sides, factor.base, strict=True)
    )
    edit = Edit(REBASE, tuple(feature.name for feature in features), tuple(spans))
    return edit, f"Put the base level where {where}."


def _set_edits(factor: Factor, wanted: Floats) -> Iterator[Described]:
    """Set what is not zero in `wanted`, with one edit for as many equal cells as spans can hold."""
    names, seen = tuple(side.feature.name for side in factor.sides), set()

    @cache
    def spans(side: int, lines: _Lines) -> list[tuple[Span, Ints]]:
        return _spans(factor.sides[side], lines)

    for value, sides in _blocks(wanted):
        for parts in product(*(spans(side, lines) for side, lines in enumerate(sides))):
            cells = np.ix_(*(lines for _, lines in parts))
            where = " and ".join(map(_lines_text, factor.sides, (lines for _, lines in parts)))
            old = factor.relativities[cells]
            was = " to ".join(dict.fromkeys(number_text(end, 4) for end in (old.min(), old.max())))
            said = f"Set the relativity to {number_text(value)} where {where} (it was {was})."
            if said in seen:  # a special code has divided the band
                said = f"Did the same for more values where {where}."
            seen.add(said)
            yield Edit(SET, names, tuple(span for span, _ in parts), math.log(value)), said


def _blocks(wanted: Floats) -> Iterator[tuple[float, tuple[_Lines, ...]]]:
    """Yield each value with lines of each side, all of whose cells have it."""
    if wanted.ndim == 1:
        for value in dict.fromkeys(wanted[wanted > 0].tolist()):
            yield value, (tuple(np.flatnonzero(wanted == value).tolist()),)
        return
    rows_by_block: dict[tuple[float, _Lines], list[int]] = {}
    for line, row in enumerate(wanted):
        for value, (columns,) in _blocks(row):
            rows_by_block.setdefault((value, columns), []).append(line)
    for (value, columns), rows in rows_by_block.items():
        yield value, (tuple(rows), columns)


def _spans(bands: Bands, lines: _Lines) -> list[tuple[Span, Ints]]:
    """Cover the lines' bins with spans, each with the lines that it touches."""
    feature, bins = bands.feature, np.flatnonzero(np.isin(bands.line_of_bin[:-1], lines))
    has_missing, values = bool(bins[0] == MISSING), bins[bins != MISSING]
    if feature.has_levels:
        levels = tuple(feature.levels[at - 1] for at in values)
        return [(Span(levels=levels, missing=has_missing), np.array(lines))]
    lows, highs = [None, *feature.cuts.tolist()], np.nextafter(feature.cuts, -np.inf).tolist()
    runs = np.split(values, np.flatnonzero(np.diff(values) > 1) + 1) if len(values) else []
    found = [
        (Span(lows[run[0] - 1], [*highs, None][run[-1] - 1]), np.unique(bands.line_of_bin[run]))
        for run in runs
    ]
    return found + [(ONLY_MISSING, bands.line_of_bin[:1])] * has_missing


def _lines_text(bands: Bands, lines: Ints) -> str:
    labels, feature = [bands.labels[line] for line in lines], bands.feature
    if feature.has_levels or feature.special or len(labels) < 3 or MISSING_LABEL in labels:
        return f"{feature.name} is {either(labels, _MOST_NAMED)}"
    return f"{feature.name} is in the bands from {labels[0]} through {labels[-1]}"
