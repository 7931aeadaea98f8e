"""Values that training gave no ground for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.errors import warn
from ebm_engine.model import MISSING, UNSEEN, Bins, Feature, Model, as_levels, combined_parts
from ebm_engine.text import near_match

_MOST_REMARKS = _MOST_LEVELS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Novelty:
    """A Novelty holds one feature's values in some rows.

    Each property marks the rows that are new in one way.
    """

    model: Model
    position: int
    column: pd.Series
    bins: Ints

    @property
    def feature(self) -> Feature:
        return self.model.features[self.position]

    @cached_property
    def numbers(self) -> Floats:
        """Return the values as numbers. A category has none, and so is never out of range."""
        if self.feature.has_levels:
            return np.full(len(self.bins), np.nan)
        return self.feature.numbers(self.column)

    @property
    def training_range(self) -> tuple[float, float]:
        if self.feature.has_levels:
            return np.nan, np.nan
        return float(self.feature.lowest[0]), float(self.feature.highest[-1])

    @property
    def unseen_level(self) -> Flags:
        return np.asarray(self.bins == UNSEEN)

    @cached_property
    def surprising_level(self) -> Flags:
        """Mark the unseen levels that are worth reporting.

        New combinations of known levels are to be expected, and a part that is a feature reports
        itself. That leaves the combinations with an unseen part that no other feature would report.
        """
        model, marks = self.model, self.unseen_level
        if not (columns := model.schema.combinations.get(self.feature.name)):
            return marks
        used = {model.features[at].name for at in model.used_features}
        known = {
            side: {None, *model.levels_by_name[column]}
            for side, column in enumerate(columns)
            if column not in used
        }
        if not known:
            return np.zeros_like(marks)
        codes, names = as_levels(self.column[marks])
        is_new = [any(combined_parts(n)[side] not in known[side] for side in known) for n in names]
        marks[marks] = np.array(is_new, bool)[codes]
        return marks

    @property
    def newly_missing(self) -> Flags:
        was_complete = not self.model.training_counts[self.position][1][MISSING]
        return np.asarray((self.bins == MISSING) & was_complete)

    @property
    def below(self) -> Flags:
        return self.numbers < self.training_range[0]

    @property
    def above(self) -> Flags:
        return self.numbers > self.training_range[1]

    @property
    def far(self) -> Flags:
        """Mark the values that lie outside the training range by more than its width."""
        low, high = self.training_range
        width = high - low or np.inf
        return (self.numbers < low - width) | (self.numbers > high + width)

    def remark(self) -> str | None:
        """Say what deserves a warning: unseen levels, or far values."""
        feature = self.feature
        marks = self.surprising_level if feature.has_levels else self.far
        if not (rows := np.count_nonzero(marks)):
            return None
        if not feature.has_levels:
            return (
                f"{feature.name!r} is far outside its training range in {rows:,} row(s); the end "
                "bin is used."
            )
        names = as_levels(self.column[marks])[1]
        shown = [f"{one!r}{near_match(one, feature.levels)}" for one in names[:_MOST_LEVELS_NAMED]]
        more = f" and {len(names) - len(shown):,} more" * (len(names) > len(shown))
        return (
            f"{feature.name!r} has a level that training did not see in {rows:,} row(s), "
            f"where it contributes zero: {', '.join(shown)}{more}."
        )


def _may_be_novel(feature: Feature, bins: Ints) -> bool:
    """A far value lies in an end bin."""
    if feature.has_levels:
        return UNSEEN in bins
    return 1 in bins or feature.n_bins - 1 in bins


def warn_of_novelty(model: Model, frame: pd.DataFrame, bins: Bins) -> None:
    doubted = (at for at in bins if _may_be_novel(model.features[at], bins[at]))
    found = (Novelty(model, at, frame[model.features[at].name], bins[at]) for at in doubted)
    if remarks := [remark for one in found if (remark := one.remark())]:
        more = len(remarks) - _MOST_REMARKS
        rest = f" {more:,} more column(s) have such values; see check_data." * (more > 0)
        warn(" ".join(remarks[:_MOST_REMARKS]) + rest)
