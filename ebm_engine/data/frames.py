"""X as users pass it, checked and lined up with a model's features."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Ints
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.model import UNSEEN, Feature, Model, as_frame, as_levels
from ebm_engine.text import listing, near_match

_MOST_REMARKS = 3


def training_frame(table: Any, feature_names: Any) -> tuple[pd.DataFrame, bool]:
    """X with a different text name on each column, and whether the user gave those names."""
    frame, named = as_frame(table)
    for size, what in zip(frame.shape, ("sample(s)", "feature(s)"), strict=True):
        if not size:
            raise DataError(
                f"X has 0 {what} (shape={frame.shape}) while a minimum of 1 is required."
            )
    if feature_names is None:
        names = [str(name) if named else f"feature_{name:04d}" for name in frame.columns]
    else:
        names = [str(name) for name in feature_names]
        if isinstance(feature_names, str) or len(names) != frame.shape[1]:
            raise ParameterError(f"feature_names must list {frame.shape[1]} names, one per column.")
        if sorted(names) == sorted(map(str, frame.columns)):
            frame = frame.rename(columns=str)[names]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise DataError(f"More than one column is named {listing(repeated)}.")
    return frame.set_axis(names, axis=1), named or feature_names is not None


def scoring_frame(model: Model, table: Any, scorer: str = "the model") -> pd.DataFrame:
    """The model's features in order: by name where both sides have names, else by position."""
    frame, named = as_frame(table)
    given, wanted = [str(name) for name in frame.columns], [f.name for f in model.features]
    if named and model.named_columns and _has_real_names(model, frame):
        times, needed = Counter(given), [wanted[position] for position in model.used_features]
        if absent := [name for name in needed if not times[name]]:
            hint = near_match(absent[0], [name for name in given if name not in wanted])
            raise DataError(f"The model needs the column(s) {listing(absent)}{hint}.")
        if repeated := [name for name in needed if times[name] > 1]:
            raise DataError(f"More than one column is named {listing(repeated)}.")
        frame = frame.set_axis(given, axis=1)
        return frame.loc[:, ~frame.columns.duplicated()].reindex(columns=wanted)
    if len(given) != len(wanted):
        raise DataError(
            f"X has {len(given)} features, but {scorer} is expecting {len(wanted)} features as "
            "input."
        )
    return frame.set_axis(wanted, axis=1)


def _has_real_names(model: Model, frame: pd.DataFrame) -> bool:
    """False where `feature_names` replaced the training frame's names, and this frame has those."""
    if model.settings.get("feature_names") is None:
        return True
    return not {feature.name for feature in model.features}.isdisjoint(map(str, frame.columns))


def checked_bins(model: Model, frame: pd.DataFrame) -> dict[int, Ints]:
    """Each row's bins, with a warning about values that training gave no ground for."""
    bins = model.bins(frame)
    remarks = [
        remark
        for position, found in bins.items()
        if (remark := _remark(model.features[position], frame.iloc[:, position], found))
    ]
    if remarks:
        more = len(remarks) - _MOST_REMARKS
        rest = f" {more:,} more column(s) have such values; see check_data." * (more > 0)
        warn(" ".join(remarks[:_MOST_REMARKS]) + rest)
    return bins


def _remark(feature: Feature, column: pd.Series, bins: Ints) -> str | None:
    if feature.has_levels:
        if not (unseen := bins == UNSEEN).any():
            return None
        names = as_levels(column[unseen])[1]
        shown = ", ".join(f"{name!r}{near_match(name, feature.levels)}" for name in names[:3])
        more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
        return (
            f"{feature.name!r} has a level that training did not see in {unseen.sum():,} row(s), "
            f"where it contributes zero: {shown}{more}."
        )
    low, high = float(feature.lowest[0]), float(feature.highest[-1])
    values, width = feature.numbers(column), high - low
    if width and (far := np.count_nonzero((values < low - width) | (values > high + width))):
        return (
            f"{feature.name!r} is far outside its training range in {far:,} row(s); the end bin "
            "is used."
        )
    return None
