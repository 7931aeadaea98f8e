"""Which values, and which combinations of them, are common enough to advise."""

from collections.abc import Iterable, Mapping

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.model import MISSING, THIN_ROWS, Bins, Model

MOST_SEEN_ROWS = 10_000
_AMPLE_ROWS = 200
_TAIL_SHARE, _MOST_TAIL_ROWS = 0.025, 1000  # at each end, where a shape is least sure
_FEW_VALUES = 15  # up to this, each value is a code or a count, and cannot lean on its neighbours
_MOST_PARTNERS, _MOST_LEVELS, _MOST_RANGES = 100, 50, 20
_RARE_SHARE = 0.05  # of the rows that two unrelated features would have there
_LEAST_EXPECTED = 10  # rows, whose absence chance would explain once in 22,000 times

RowBins = Mapping[int, int]  # one row's bin for each of some features


def bin_rows(model: Model, position: int) -> Floats:
    """Count the training rows in a feature's bins, but not the missing ones.

    A feature that is only in pairs has coarser counts, which its bins share evenly.
    """
    term = model.main_term(position) or next(t for t in model.terms if position in t.features)
    side = term.features.index(position)
    totals, axis = term.counts.sum(axis=1 - side) if term.is_pair else term.counts, term.axes[side]
    rows: Floats = totals[axis] / np.bincount(axis)[axis]
    rows[MISSING] = 0
    return rows


def _rows_needed(rows: float) -> float:
    """Ask for 1% of the rows, from 20 to 200. In a small table a twentieth will do."""
    return max(min(max(rows / 100, THIN_ROWS), _AMPLE_ROWS, rows / 20), 1)


def nearby_rows(model: Model, position: int) -> Floats:
    """Count each bin's rows, with those of its neighbours if the feature is finely binned."""
    rows = bin_rows(model, position)
    values = len(rows) - 1
    if model.features[position].kind == "nominal" or values <= _FEW_VALUES or not rows.any():
        return rows
    reach = int(2 * values * _rows_needed(rows.sum()) / rows.sum())
    return np.convolve(rows, np.ones(2 * reach + 1))[reach : reach + len(rows)]


def supported_bins(model: Model, position: int) -> Flags:
    """Mark the bins that have enough rows close by, and are not in a thin tail."""
    rows = bin_rows(model, position)
    needed = _rows_needed(rows.sum())
    is_supported = (rows > 0) & (nearby_rows(model, position) >= needed)
    if model.features[position].kind != "nominal":
        tail = max(needed, min(_TAIL_SHARE * rows.sum(), _MOST_TAIL_ROWS))
        is_supported &= np.minimum(rows.cumsum(), rows[::-1].cumsum()[::-1]) >= tail
    return is_supported


class Clashes:
    """Clashes are pairs of common values that real rows hardly ever have together.

    A number with many values takes part by ranges. The row's own values never clash.
    """

    def __init__(self, model: Model, own: RowBins, changeable: Iterable[int], seen: Bins) -> None:
        self._own, self._sizes = own, {at: model.features[at].n_bins for at in own}
        self._tables: dict[int, dict[int, Flags]] = {at: {} for at in changeable}
        partners = sorted(seen, key=lambda at: at not in self._tables)[:_MOST_PARTNERS]
        self._ranges = {at: _ranges(model, at, len(seen[at])) for at in partners}
        found = {at: ranges[seen[at]] for at, ranges in self._ranges.items()}
        for at in (at for at in partners if at in self._tables):
            for other in (other for other in partners if other != at):
                shape = self._ranges[at][-1] + 1, self._ranges[other][-1] + 1
                table = _kept_apart(found[at], found[other], shape)
                table[self._range(at, {}), self._range(other, {})] = False
                if table.any():
                    self._tables[at][other] = table

    def _range(self, at: int, changes: RowBins) -> int:
        return int(self._ranges[at][changes.get(at, self._own[at])])

    def any_in(self, changes: RowBins, ignored: int | None = None) -> bool:
        return any(
            table[self._range(at, changes), self._range(other, changes)]
            for at in changes
            for other, table in self._tables[at].items()
            if ignored not in (at, other)
        )

    def free_bins(self, changes: RowBins, at: int) -> Flags:
        """Mark the bins of a feature with which the changed row would have no clash."""
        is_free = np.full(self._sizes[at], not self.any_in(changes, ignored=at))
        for other, table in self._tables[at].items():
            is_free &= ~table[self._ranges[at][:-1], self._range(other, changes)]
        return is_free


def _ranges(model: Model, position: int, seen_rows: int) -> Ints:
    """Map each bin to its range. An unseen level's bin is -1, so it has the last of its own."""
    rows = bin_rows(model, position)[1:]
    if model.features[position].kind == "nominal":  # the rarest levels share a place
        places = np.minimum(np.argsort(np.argsort(-rows, kind="stable")), _MOST_LEVELS)
    elif len(rows) <= _FEW_VALUES:
        places = np.arange(len(rows))
    else:
        ranges = int(np.clip(np.sqrt(seen_rows / THIN_ROWS), 2, _MOST_RANGES))
        places = (ranges * (rows.cumsum() - rows / 2) // max(rows.sum(), 1)).astype(np.intp)
    return np.concatenate([[MISSING], places + 1, [places.max(initial=0) + 2]])


def _kept_apart(first: Ints, second: Ints, shape: tuple[int, int]) -> Flags:
    counts = np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(len(first), 1)
    is_rare = (counts <= _RARE_SHARE * expected) & (counts < THIN_ROWS)
    return np.asarray(is_rare & (expected >= _LEAST_EXPECTED))
