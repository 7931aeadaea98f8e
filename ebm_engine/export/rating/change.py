"""A change of rates, for reviewing before or as it is made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.export.rating.base_levels import base_bins
from ebm_engine.export.rating.edits import rating_edits
from ebm_engine.export.rating.portfolio import Effect, Portfolio, growth, move_text
from ebm_engine.export.rating.table import RatingTable
from ebm_engine.model import Edit
from ebm_engine.text import number_text


@dataclass(frozen=True, eq=False)
class RateChange:
    """A RateChange leads from one rating table to another with the same bands and base levels.

    `remarks` say what a workbook asked for that is not done as it stands.
    """

    before: RatingTable
    after: RatingTable
    portfolio: Portfolio | None = None
    remarks: tuple[str, ...] = ()

    @cached_property
    def changes(self) -> pd.DataFrame:
        """List `feature`, `band`, `exposure`, `before` and `after` for each rate that was set."""
        old, new = (one.table(all_bands=True) for one in (self.before, self.after))
        is_unseen = np.concatenate(
            [[False], *(one.is_unseen.ravel() for one in self.after.factors)]
        )
        table = old[["feature", "band", "exposure"]]
        table = table.assign(before=old["relativity"], after=new["relativity"])
        return table[(table["before"] != table["after"]) & ~is_unseen].reset_index(drop=True)

    @cached_property
    def effect(self) -> Effect | None:
        return Effect.of(self.before, self.after, self.portfolio) if self.portfolio else None

    @property
    def is_empty(self) -> bool:
        return self.changes.empty and self.before.bases == base_bins(self.before.model)

    def edits(self) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
        """Give the edits that make the change, and a sentence for each."""
        found = rating_edits(self.before, self.after)
        return tuple(edit for edit, _ in found), tuple(said for _, said in found)

    def sentences(self) -> list[str]:
        if self.changes.empty:
            return ["Nothing changes." if self.is_empty else "Only the base levels change."]
        has_new_base = self.before.base_rate != self.after.base_rate
        number = len(self.changes) - has_new_base
        said = {0: "No relativity changes.", 1: "1 relativity changes."}
        was, now = (number_text(one.base_rate) for one in (self.before, self.after))
        found = [
            said.get(number, f"{number:,} relativities change."),
            f"The base rate {f'goes from {was} to' if has_new_base else 'stays'} {now}.",
        ]
        if self.effect:
            return found + self.effect.sentences(self.before.model)
        move = move_text(round(growth(self.before, self.after, None) - 1, 9), 2)
        return [*found, f"Without the rows, the change in the total is estimated at {move}."]

    def __repr__(self) -> str:
        return " ".join([*self.sentences(), *self.remarks])
