"""The rows that rates are judged on, and what new rates do to them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError
from ebm_engine.export.rating.table import RatingTable
from ebm_engine.model import Bins, Model, amount_text
from ebm_engine.text import count

_STEPS = (0.01, 0.05, 0.1, 0.2)
_STILL = 1e-9


@dataclass(frozen=True, eq=False)
class Portfolio:
    """A Portfolio has each row's bins, and its `volume`: the exposure times any weight."""

    bins: Bins
    volumes: Floats

    @classmethod
    def of(
        cls, model: Model, frame: pd.DataFrame, weights: Floats | None, offset: Floats | None
    ) -> Self:
        """Leave out the rows that have no usable exposure or weight, and so no part in a total."""
        volumes = np.ones(len(frame)) if offset is None else np.exp(offset[:, 0])
        volumes = volumes if weights is None else volumes * weights
        usable = np.isfinite(volumes) & (volumes > 0)
        if not usable.any():
            raise DataError("No row has an exposure and a weight above zero.")
        return cls(model.bins(frame[usable]), volumes[usable])

    def amounts(self, table: RatingTable) -> Floats:
        model = table.as_model()
        rates = model.loss.link.inverse(model.sum_terms(self.bins, len(self.volumes)))
        return np.asarray(rates[:, 0] * self.volumes)


def growth(before: RatingTable, after: RatingTable, portfolio: Portfolio | None) -> float:
    """Return the new total over the old.

    Without rows, each factor's growth on the training rows is taken as independent of the others'.
    """
    if portfolio is not None:
        return float(portfolio.amounts(after).sum() / portfolio.amounts(before).sum())
    found = after.base_rate / before.base_rate
    for old, new in zip(before.factors, after.factors, strict=True):
        known = (old.expected, np.nan_to_num(old.observed) * old.exposures, old.exposures)
        weights = next(one for one in known if one is not None and one.sum() > 0)
        found *= float(np.average(new.relativities / old.relativities, weights=weights))
    return found


@dataclass(frozen=True, eq=False)
class Effect:
    """An Effect says what new rates do to some `rows`, of which so many `moved`.

    Moves are shares of the old prediction. `by_size` counts the rows by the size of their move.
    """

    rows: int
    moved: int
    mean_move: float
    lowest_move: float
    highest_move: float
    total_before: float
    total_after: float
    by_size: pd.DataFrame

    @classmethod
    def of(cls, before: RatingTable, after: RatingTable, portfolio: Portfolio) -> Self:
        old, new = portfolio.amounts(before), portfolio.amounts(after)
        moves = new / old - 1
        moves[np.abs(moves) < _STILL] = 0
        sizes = np.searchsorted([0, *_STEPS], np.abs(moves).round(9))
        labels = _size_labels()
        lines = len(labels) // 2 + np.sign(moves).astype(np.intp) * sizes
        columns = {"rows": None, "before": old, "after": new}
        totals = {name: np.bincount(lines, one, len(labels)) for name, one in columns.items()}
        by_size = pd.DataFrame({"move": labels, **totals})
        moved = np.abs(moves[moves != 0])
        return cls(
            len(moves),
            len(moved),
            float(moved.sum() / max(len(moved), 1)),
            float(moves.min()),
            float(moves.max()),
            float(old.sum()),
            float(new.sum()),
            by_size[by_size["rows"] > 0].reset_index(drop=True),
        )

    def sentences(self, model: Model) -> list[str]:
        if not self.moved:
            return [f"None of {count(self.rows, 'row')} moves."]
        old, new = (amount_text(model, one, 6) for one in (self.total_before, self.total_after))
        change = self.total_after / self.total_before - 1
        total = f"stays {old}" if abs(change) < _STILL else f"goes from {old} to {new}"
        return [
            f"{self.moved:,} of {count(self.rows, 'row')} move{'s' * (self.moved == 1)}, by "
            f"{self.mean_move:.1%} on average. Moves go from {move_text(self.lowest_move)} to "
            f"{move_text(self.highest_move)}.",
            f"The total {total}" + f" ({move_text(change, 2)})" * (abs(change) >= _STILL) + ".",
        ]


def move_text(share: float, decimals: int = 1) -> str:
    return f"{share:+z,.{decimals}%}".replace("-", "−") if share else "0%"


def _size_labels() -> list[str]:
    between = (f"{low:.0%} to {high:.0%}" for low, high in pairwise(_STEPS))
    sizes = [f"{_STEPS[0]:.0%} or less", *between, f"over {_STEPS[-1]:.0%}"]
    return [*(f"down {one}" for one in sizes[::-1]), "unchanged", *(f"up {one}" for one in sizes)]
