"""The level or value that a shape is read against, as a bin of its feature."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags
from ebm_engine.errors import EBMError, ParameterError
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    UNSEEN,
    Feature,
    Model,
    Term,
    axis_labels,
    shown_labels,
    shown_value,
)
from ebm_engine.text import MISSING_LABEL, near_match, value_text

AUTO_REFERENCE = "auto"
LARGEST_GROUP, COMMONEST_VALUE, MEDIAN = "the largest group", "the commonest value", "the median"
_LARGE_SHARE, _HEAP_SHARE = 0.2, 0.05
_ROUNDING = 1e-4


class Reference(NamedTuple):
    """A Reference is a `bin`, and its `name` for readers. The default one has a `reason`."""

    bin: int
    name: str
    reason: str = ""


def default_reference(model: Model, term: Term) -> Reference:
    """Take the level with the most rows or exposure, or a number's commonest value or median.

    A number's bins are cut to be equally full, so the fullest would be a matter of chance.
    """
    feature = model.features[term.features[0]]
    found, reason = _most_usual(feature, term, model.is_rate)
    return Reference(found, bin_name(model, feature, found), reason)


def _most_usual(feature: Feature, term: Term, is_rate: bool) -> tuple[int, str]:
    sizes = term.cell_exposures
    if feature.has_levels or term.counts[1:].sum() < min(THIN_ROWS, term.counts[MISSING]):
        largest = int(sizes.argmax())
        if term.counts[largest] == term.counts.max():
            return largest, LARGEST_GROUP
        return largest, f"{LARGEST_GROUP} by {'exposure' if is_rate else 'weight'}"
    shares = sizes[1:] / (sizes[1:].sum() or 1)
    of_one_value = shares * (feature.lowest == feature.highest)
    second, first = np.sort(np.append(of_one_value, 0))[-2:]
    if first >= _LARGE_SHARE or first >= max(_HEAP_SHARE, 2 * second, 3 * np.median(shares)):
        return 1 + int(of_one_value.argmax()), COMMONEST_VALUE
    return 1 + int(np.argmax(shares.cumsum() >= 0.5)), MEDIAN


def bin_name(model: Model, feature: Feature, found: int) -> str:
    """Name a bin by its level, or by the roundest value that has the bin's very score."""
    if found == MISSING:
        return f"({MISSING_LABEL})" if MISSING_LABEL in feature.levels else MISSING_LABEL
    if feature.has_levels:
        return shown_value(model, feature.name, feature.levels[found - 1])
    low, high = float(feature.lowest[found - 1]), float(feature.highest[found - 1])
    if feature.kind != "continuous":
        return value_text(low, feature.kind)
    rounder = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 18))
    slack = _ROUNDING * max(abs(low), abs(high))  # a stored 1.199951 reads as 1.2
    near = [value for value in rounder if low - slack <= value <= high + slack]
    inside = (value for value in near if feature.bins(pd.Series([value]))[0] == found)
    return shown_value(model, feature.name, next(inside, low))


def known_bins(term: Term) -> Flags:
    """Mark the bins whose score means something: those with training rows, or an edit."""
    return np.asarray((term.counts > 0) | (term.edited is not None and term.edited.any(axis=-1)))


def reference_of(model: Model, term: Term, wanted: Any) -> Reference:
    """Find the bin of a level, a value, NaN, a bin's label or "auto", in that order."""
    name = model.term_names[model.terms.index(term)]
    if term.is_pair:
        raise ParameterError(f"{name!r} is a pair, and only a single feature has a reference.")
    if not pd.api.types.is_scalar(wanted):
        raise ParameterError(f"reference must be one level or value, not {wanted!r:.60}.")
    feature = model.features[term.features[0]]
    try:
        found = int(feature.bins(pd.Series([wanted]))[0])
    except EBMError:
        found = UNSEEN
    is_date_as_number = feature.kind == "date" and isinstance(wanted, int | float | np.number)
    if not pd.isna(wanted) and (found == MISSING or is_date_as_number):
        found = UNSEEN
    if found == UNSEEN and isinstance(wanted, str):
        labels = axis_labels(feature, term.axes[0]) + shown_labels(model, feature, term.axes[0])
        if wanted in labels:
            found = labels.index(wanted) % feature.n_bins
        elif wanted == AUTO_REFERENCE:
            return default_reference(model, term)
    if found == UNSEEN and feature.has_levels:
        hint = near_match(str(wanted), feature.levels)
        raise ParameterError(f"{name!r} has no level {wanted!r:.60}{hint} to be the reference.")
    if found == UNSEEN:
        kind = "number" if feature.kind == "continuous" else feature.kind
        raise ParameterError(f"The reference for {name!r} must be a {kind}, not {wanted!r:.60}.")
    if not known_bins(term)[found]:
        what = "missing" if found == MISSING else f"= {wanted!r:.60}"
        raise ParameterError(f"No training row has {name!r} {what}, so it cannot be the reference.")
    is_own_name = (
        feature.kind == "continuous"
        and isinstance(wanted, int | float | np.number)
        and feature.lowest[0] <= wanted <= feature.highest[-1]
    )
    shown = shown_value(model, name, wanted) if is_own_name else bin_name(model, feature, found)
    return Reference(found, shown)
