"""Each feature's base level, which is known by one of its bins."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.export.bands import Bands
from ebm_engine.model import (
    MISSING,
    ONLY_MISSING,
    REBASE,
    UNSEEN,
    Feature,
    Model,
    Span,
    band_axis,
    bins_of_numbers,
)
from ebm_engine.text import level_name, listing, near_match

BaseBins = dict[int, int]  # by the feature's position


def base_bins(model: Model, chosen: Any = None) -> BaseBins:
    """Take the `chosen` values or bands, or else the history's, or else the most exposed bands.

    Rounding and capping merge bands, so the history keeps a table against the same base levels.
    """
    if not isinstance(chosen, Mapping | None):
        raise ParameterError(f"The base levels must be a dict by feature, not {chosen!r:.60}.")
    positions = {model.features[at].name: at for at in model.used_features}
    spans = {
        name: span
        for revision in model.revisions
        for edit in revision.edits
        if edit.action == REBASE
        for name, span in zip(edit.features, edit.spans, strict=True)
    }
    found = {}
    for name, at in positions.items():
        bands, exposures = feature_bands(model, at)
        own = _bin_of_span(bands.feature, spans[name]) if name in spans else UNSEEN
        if chosen and name in chosen:
            line = _line_of(bands, chosen[name])
            if own == UNSEEN or bands.line_of_bin[own] != line:
                own = _fullest_bin(bands, exposures, line)
        elif own == UNSEEN:
            own = _fullest_bin(bands, exposures, int(bands.totals(exposures).argmax()))
        found[at] = own
    if unknown := [name for name in chosen or () if name not in positions]:
        hint = near_match(str(unknown[0]), positions)
        raise ParameterError(f"The rating table has no feature {unknown[0]!r}{hint}.")
    return found


def feature_bands(model: Model, position: int) -> tuple[Bands, Floats]:
    """Give a feature's bands, and each bin's exposure. Without a main effect, a pair's serve."""
    feature = model.features[position]
    if main := model.main_term(position):
        return Bands.of(model, feature, band_axis(feature, main)), main.cell_exposures
    pair = next(term for term in model.terms if position in term.features)
    axis = pair.axes[side := pair.features.index(position)]
    exposures = pair.cell_exposures.sum(axis=1 - side) / np.bincount(axis)
    return Bands.of(model, feature, axis), exposures[axis]


def _fullest_bin(bands: Bands, exposures: Floats, line: int) -> int:
    return int(np.where(bands.line_of_bin[:-1] == line, exposures, -1).argmax())


def _line_of(bands: Bands, wanted: Any) -> int:
    feature, labels = bands.feature, bands.labels[: bands.unseen]
    if isinstance(wanted, str) and wanted in labels:
        return labels.index(wanted)
    if pd.api.types.is_scalar(wanted):
        with suppress(DataError):
            found = int(feature.bins(pd.Series([wanted]))[0])
            if found > MISSING or pd.isna(wanted):
                return int(bands.line_of_bin[found])
    raise ParameterError(
        f"{feature.name!r} has no value or band {wanted!r:.60}"
        f"{near_match(level_name(wanted)[:100], labels)}. Its bands are {listing(labels)}."
    )


def base_span(feature: Feature, base: int) -> Span:
    """Name a bin by a single value, which any other binning also has in just one bin."""
    if base == MISSING:
        return ONLY_MISSING
    if feature.has_levels:
        return Span(levels=(feature.levels[base - 1],))
    values = np.concatenate([feature.lowest, feature.cuts, np.nextafter(feature.cuts, -np.inf)])
    value = float(values[bins_of_numbers(values, feature.cuts) == base][0])
    return Span(value, value)


def _bin_of_span(feature: Feature, span: Span) -> int:
    """Return UNSEEN if the feature was trained again without that level, or as another kind."""
    if span == ONLY_MISSING:
        return MISSING
    if feature.has_levels:
        known = [level for level in span.levels or () if level in feature.levels]
        return feature.levels.index(known[0]) + 1 if known else UNSEEN
    return (
        UNSEEN if span.low is None else int(bins_of_numbers(np.array([span.low]), feature.cuts)[0])
    )
