"""One feature in fine cells, and the bands of it that some residuals call for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import Feature, bins_of_numbers
from ebm_engine.studies.banding.edges import round_edges
from ebm_engine.studies.banding.partition import TINY, Sums, best_bands
from ebm_engine.text import as_number, date_text, level_name
from ebm_engine.training import quantile_starts

# In units of chance: what an edge must gain, and what the choice of its place gains by luck.
_PRICE_OF_AN_EDGE, _LUCK_OF_AN_EDGE = 8.0, 5.0
_SHARE_PAID_FOR_A_DIGIT = 0.004  # of what the feature gains
_FEW_ROWS, _MOST_CELLS = 30, 64
_SHARE_OF_A_CODE = 0.005


class Limits(NamedTuple):
    """Limits say what bands are allowed. `false_alarms` is the chance that noise gets any."""

    most_bands: int
    least_rows: float
    false_alarms: float


class Proposal(NamedTuple):
    """A Proposal gives each cell a band. Noise has this `chance` of gaining as much."""

    band_of_cell: Ints
    direction: int
    gain: float
    chance: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A Candidate has each row's cell: 0 if missing, then the `plain` ones, then one for each code.

    `directions` lists the monotone constraints to choose from, where 0 is none.
    """

    feature: Feature
    cells: Ints
    plain: Sequence[Any]
    codes: Sequence[Any]
    roughness: Floats
    directions: tuple[int, ...]

    @property
    def size(self) -> int:
        return 1 + len(self.plain) + len(self.codes)

    @cached_property
    def rows(self) -> Floats:
        return np.bincount(self.cells, minlength=self.size).astype(np.float64)

    def propose(self, sums: Sums, noise: float, limits: Limits) -> Proposal:
        plain = sums.take(1 + np.arange(len(self.plain)))
        classes, is_sorted = sums.totals.shape[1], self.feature.kind == "nominal"
        units, order = (
            _sorted_levels(plain, noise) if is_sorted else (np.arange(len(self.plain)),) * 2
        )
        bands: Ints = np.zeros(len(self.plain), np.int64)
        direction = self.directions[0]
        if len(self.plain) > 1:
            row = plain.joined(order)
            digit = max(noise, _SHARE_PAID_FOR_A_DIGIT * row.gain)
            prices = np.full(len(row.rows) - 1, (_PRICE_OF_AN_EDGE + 2 * (classes - 1)) * noise)
            prices += 0 if self.feature.has_levels else digit * self.roughness
            found = {
                way: best_bands(row, prices, limits.most_bands, limits.least_rows, way)
                for way in self.directions
            }
            direction = max(found, key=lambda way: found[way][1])
            bands = found[direction][0][order]
        banded = sums.joined(band_of_cell := self._with_the_rest(bands))
        # Levels are sorted by these very rows, so only all their differences are a fair test.
        tested = sums.joined(self._with_the_rest(units)) if is_sorted else banded
        freedom = (np.count_nonzero(tested.rows) - 1) * classes
        luck = 0 if is_sorted else _LUCK_OF_AN_EDGE * bands.max(initial=0)
        chance = chdtrc(freedom, max(tested.chi_squared(noise) - luck, 0))
        is_split = np.count_nonzero(banded.rows) > 1
        return Proposal(band_of_cell, direction, banded.gain, float(chance) if is_split else 1.0)

    def _with_the_rest(self, plain: Ints) -> Ints:
        codes = 2 + plain.max(initial=0) + np.arange(len(self.codes))
        return np.concatenate([[0], 1 + plain, codes])

    def parts(self, proposal: Proposal | None) -> list[Any]:
        """Write a proposal as an entry of the `bands` parameter. None gives a single band."""
        if proposal is None:
            return []
        bands = proposal.band_of_cell[1 : 1 + len(self.plain)]
        if self.feature.has_levels:
            groups = (np.flatnonzero(bands == band).tolist() for band in np.unique(bands))
            return [[self.plain[cell] for cell in group] for group in groups]
        return [
            edge_value(self.feature, self.plain[at + 1])
            for at in np.flatnonzero(np.diff(bands)).tolist()
        ]


def edge_value(feature: Feature, position: float) -> Any:
    """Write a place along a feature as the `bands` parameter takes it."""
    if feature.kind == "date":
        return date_text(position)
    return int(position) if position.is_integer() and abs(position) < 2**53 else position


def _sorted_levels(levels: Sums, noise: float) -> tuple[Ints, Ints]:
    """Pool the rare levels, and sort the others. Return each level's unit, and its sorted place.

    A level's mean is drawn in by as much as chance explains, or luck would fill the end bands.
    """
    if not len(levels.rows):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    is_rare = levels.rows < min(_FEW_ROWS, levels.rows.sum() / 20)
    units = np.unique(np.where(is_rare, -1, np.arange(len(is_rare))), return_inverse=True)[1]
    pooled = levels.joined(units)
    by_class = (pooled.departures**2 / (pooled.sizes + TINY)).sum(axis=0)
    departures, sizes = (one[:, by_class.argmax()] for one in (pooled.departures, pooled.sizes))
    variance = max(by_class.max() - noise * (len(sizes) - 1), noise) / (sizes.sum() + TINY)
    order = np.argsort(departures / (sizes + noise / variance), kind="stable")
    return units, _coarse(pooled.rows[order])[np.argsort(order)][units]


def _coarse(rows: Floats) -> Ints:
    starts = np.zeros(len(rows), np.int64)
    starts[quantile_starts(rows.astype(np.int64), _MOST_CELLS)] = 1
    return starts.cumsum()


def make_candidate(
    feature: Feature, column: pd.Series, codes: Sequence[Any], directions: tuple[int, ...]
) -> Candidate:
    """Cut a feature into cells. Of the `codes`, those that the column holds get their own."""
    if feature.has_levels:
        wanted = set(map(level_name, codes))
        own: list[Any] = [level for level in feature.levels if level in wanted]
        plain: list[Any] = [level for level in feature.levels if level not in wanted]
        cell_of = {level: at for at, level in enumerate([*plain, *own], 1)}
        cells = np.array([0, *map(cell_of.__getitem__, feature.levels)])[feature.bins(column)]
        return Candidate(feature, cells, plain, own, np.empty(0), directions)
    values = feature.numbers(column)
    places = dict.fromkeys(_code_position(feature, code) for code in codes)
    own = [place for place in places if place is not None and (values == place).any()]
    edges, roughness = round_edges(values[~np.isin(values, own)], feature.kind)
    cells = bins_of_numbers(values, edges).astype(np.int64)
    for at, code in enumerate(own):
        cells[values == code] = len(edges) + 2 + at
    own = [edge_value(feature, code) for code in own]
    return Candidate(feature, cells, [-np.inf, *edges.tolist()], own, roughness, directions)


def is_code_in(feature: Feature, column: pd.Series, code: Any) -> bool:
    """Say whether a code for all columns is one here, and not an amount that a few rows have."""
    if feature.has_levels or (place := _code_position(feature, code)) is None:
        return True
    values = feature.numbers(column)
    is_inside = (values < place).any() and (values > place).any()
    return bool(not is_inside or np.mean(values == place) >= _SHARE_OF_A_CODE)


def _code_position(feature: Feature, code: Any) -> float | None:
    """One list of codes may serve all columns, so a code of another kind is passed over."""
    if feature.kind != "date":
        return as_number(code) if isinstance(code, str) else float(code)
    moment = pd.to_datetime(str(code), utc=True, errors="coerce", format="ISO8601")
    return None if pd.isna(moment) else moment.timestamp()
