"""A pair's two features, as the axes of a chart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.charts.sharing import shared
from dashboard.charts.theme import (
    axis,
    plain,
    rows_text,
)
from dashboard.wording import signed
from ebm_engine.arrays import Flags, Ints
from ebm_engine.explain import merged_pair
from ebm_engine.model import (
    MISSING,
    Feature,
    Model,
    Term,
    axis_title,
    bins_by_position,
    shown_labels,
    value_texts,
)

GAP = -1  # a blank line that sets the missing values apart
_MOST_NUMBER_TICKS, _LONG_AXIS = 10, 32

merged = shared(merged_pair)


@dataclass(frozen=True, eq=False)
class Side:
    """A Side is one feature of a pair: its positions in drawing order, and their labels."""

    side: int
    name: str
    title: str
    has_levels: bool
    is_ordered: bool
    order: list[int]
    labels: list[str]
    ticks: list[str]

    @shared
    def axis(
        self, most_ticks: int = _MOST_NUMBER_TICKS, *, has_neighbour: bool = False
    ) -> dict[str, Any]:
        values = [place for place, position in enumerate(self.order) if position > MISSING]
        if not self.has_levels and len(values) > most_ticks:
            # The last value's label would touch that of the missing values, or the next panel's.
            to_the_end = MISSING not in self.order and not has_neighbour
            spread = np.linspace(0, len(values) - 1 + has_neighbour, most_ticks, to_the_end)
            values = [values[at] for at in spread.round().astype(int)]
        places = values + [
            place for place, position in enumerate(self.order) if position == MISSING
        ]
        texts = [plain(self.ticks[self.order[place]], 26) for place in places]
        ends = [-0.5, len(self.order) - 0.5]
        return axis(
            plain(self.title, 50),
            tickvals=places,
            ticktext=texts,
            range=ends,
            showgrid=False,
            ticklabelstandoff=4,
        )


def _first_values(feature: Feature, positions: Ints, labels: list[str]) -> list[str]:
    """Label each range by its first value, which is enough on an axis. Hover gives both ends."""
    first_bins = [bins[0] - 1 for bins in bins_by_position(positions)[1:]]
    ticks = [labels[MISSING], *value_texts(feature, feature.lowest[first_bins])]
    ticks[-1] += "+" * (" to " in labels[-1])
    return ticks


@shared
def sides_of(model: Model, term: Term, swap: bool = False) -> tuple[Side, Side]:
    """Return the horizontal side and the vertical side."""
    sides = []
    for side, (position, positions) in enumerate(zip(term.features, term.axes, strict=True)):
        feature, rows = model.features[position], term.counts.sum(axis=1 - side)
        order = [at for at in range(1, len(rows)) if rows[at]]
        if rows[MISSING]:
            order += [GAP] * (len(order) > 8) + [MISSING]
        labels = shown_labels(model, feature, positions)
        is_named = feature.has_levels or bool(model.schema.caption(feature.name).labels)
        ticks = labels if is_named else _first_values(feature, positions, labels)
        titles = model.title(feature.name), axis_title(model, feature.name)
        is_ordered = feature.kind != "nominal"
        sides.append(Side(side, *titles, feature.has_levels, is_ordered, order, labels, ticks))
    # Level names read best on the left, and a long axis across.
    # A number's own bins decide, so that a pair with merged cells faces the same way.
    first, second = (
        (0, len(side.order)) if side.has_levels else (1, min(model.features[at].n_bins, _LONG_AXIS))
        for side, at in zip(sides, term.features, strict=True)
    )
    return (sides[0], sides[1]) if (first >= second) != swap else (sides[1], sides[0])


def as_drawn(table: np.ndarray, across: Side) -> np.ndarray:
    """Turn one of the term's tables so that it is indexed as [vertical, horizontal]."""
    return table if across.side else table.T


@shared
def _picks(across: Side, up: Side) -> tuple[Ints, Flags]:
    """Give each drawn cell's place in the term's flattened table, and mark those in no gap."""
    x, y = np.array(across.order, np.intp)[None, :], np.array(up.order, np.intp)[:, None]
    flat = y * len(across.labels) + x if across.side else x * len(up.labels) + y
    is_cell = (x > GAP) & (y > GAP)
    return np.where(is_cell, flat, 0), is_cell


def in_order(table: Any, across: Side, up: Side, gap: Any = 0) -> Any:
    """Lay one of the term's tables out as it is drawn: line by line, with `gap` in the gaps."""
    flat, is_cell = _picks(across, up)
    return np.where(is_cell, table.take(flat), gap)


@shared
def pair_title(model: Model, term: Term) -> str:
    return " & ".join(model.title(model.features[position].name) for position in term.features)


def cell_name(across: Side, up: Side, i: int, j: int) -> str:
    return (
        f"<b>{plain(across.name, 40)}: {plain(across.labels[j])}<br>"
        f"{plain(up.name, 40)}: {plain(up.labels[i])}</b>"
    )


@shared
def cell_names(across: Side, up: Side) -> list[list[str]]:
    return [[cell_name(across, up, i, j) for j in across.order] for i in up.order]


def cell_text(across: Side, up: Side, i: int, j: int, score: float, rows: int) -> str:
    return f"{cell_name(across, up, i, j)}<br>Effect {signed(score, 5)}<br>{rows_text(rows)}"


def scope_text(with_mains: bool) -> str:
    return (
        "The pair with both features' own effects"
        if with_mains
        else "Beyond each feature's own effect, the pair"
    )
