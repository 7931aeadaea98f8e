"""Which rows each bag trains on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Codes, Flags
from ebm_engine.data import Rows, group_codes
from ebm_engine.errors import ParameterError
from ebm_engine.kernels import WIDTH
from ebm_engine.training.outcome import Outcome


@dataclass(frozen=True)
class Bags:
    """Bags record which rows each bag trains on.

    Masks have shape (blocks, rows): bit i of block b stands for bag 16 * b + i.
    """

    count: int
    share_left_out: float
    in_bag: Codes
    out_of_bag: Codes

    def left_out(self) -> Flags:
        """Mark the rows that each bag left out, in shape (bags, rows)."""
        return np.array(
            [self.out_of_bag[bag // WIDTH] & (1 << bag % WIDTH) > 0 for bag in range(self.count)]
        )

    def lanes_in_use(self, block: int) -> np.uint16:
        return np.uint16((1 << min(WIDTH, self.count - block * WIDTH)) - 1)


def with_group_codes(rows: Rows) -> Rows:
    """Number the groups of these rows without gaps, as `draw_bags` needs them."""
    if rows.groups is None:
        return rows
    return replace(rows, groups=group_codes(pd.Series(rows.groups)))


def validation_share(validation_size: float, rows: int) -> float:
    share = validation_size / rows if validation_size >= 1 else float(validation_size)
    if share >= 1:
        raise ParameterError(f"validation_size leaves none of the {rows:,} rows to train on.")
    return share


def draw_bags(
    outcome: Outcome, count: int, validation_size: float, rng: np.random.Generator
) -> Bags:
    """Draw bags as repeated k-fold splits, so that rows are left out equally often.

    Folds keep each group together or, without groups, the shares of the classes.
    """
    rows, groups = outcome.rows, outcome.groups
    share = validation_share(validation_size, rows)
    out_of_bag = np.zeros((-(-count // WIDTH), rows), np.uint16)
    if share:
        units, strata = (
            (rows, outcome.strata()) if groups is None else (int(groups.max()) + 1, None)
        )
        folds = int(1 / share + 1e-9)
        # Stepping round a circle by `share` meets each fold once per turn.
        fold_by_rank = ((np.arange(units) + 0.5) * share % 1 / share).astype(np.int32)
        fold_of_unit = np.empty(units, np.int32)
        for bag in range(count):
            if bag % folds == 0:
                order = rng.permutation(units)
                if strata is not None:
                    order = order[np.argsort(strata[order], kind="stable")]
                fold_of_unit[order] = fold_by_rank
                fold_of_row = fold_of_unit if groups is None else fold_of_unit[groups]
            out_of_bag[bag // WIDTH] |= (fold_of_row == bag % folds) * np.uint16(1 << bag % WIDTH)
    bags = Bags(count, share, ~out_of_bag, out_of_bag)
    for block, mask in enumerate(bags.in_bag):
        mask &= bags.lanes_in_use(block)
    return bags
