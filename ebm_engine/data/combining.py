"""Two columns of categories as one, whose levels are their combinations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ebm_engine.arrays import Ints
from ebm_engine.model import as_levels, combined_name


def combined(first: pd.Series, second: pd.Series) -> pd.Series:
    """Name each row's combination. It is missing only where both parts are."""
    return combined_levels(as_levels(first), as_levels(second)).set_axis(first.index)


def combined_levels(
    first: tuple[Ints, Sequence[str]], second: tuple[Ints, Sequence[str]]
) -> pd.Series:
    """Combine two columns that are given as `as_levels` gives them. Names may repeat."""
    down, across = [None, *first[1]], [None, *second[1]]
    codes, numbers = pd.factorize((first[0].astype(np.int64) + 1) * len(across) + second[0] + 1)
    names = [
        combined_name(down[number // len(across)], across[number % len(across)]) if number else None
        for number in numbers.tolist()
    ]
    places, distinct = pd.factorize(pd.Index(names, dtype="str"))
    return pd.Series(pd.Categorical.from_codes(places[codes], distinct))
