"""Features that are fitted in given bands: their bins, and their tables spread over those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import Feature, Term, bins_of_numbers, special_bins
from ebm_engine.text import level_name, listing

MOST_BANDS = 200
_WIDTH_OF_A_CODE = 1e-9  # relative, and wide enough for a spreadsheet's fifteen digits
_MOST_FINER_CUTS = 64


class Banding(NamedTuple):
    """A Banding has a number's edges or a category's groups of levels, and its special codes."""

    parts: Sequence[Any]
    special: Sequence[Any] = ()


def checked_banding(name: str, parts: Any, special: Any) -> Banding | None:
    if parts is None and special is not None:
        raise ParameterError(f"special names {name!r}, which has no entry in bands.")
    if parts is None:
        return None
    if not _is_list(parts):
        raise ParameterError(
            f"bands for {name!r} must list its edges, or its groups of levels, not {parts!r}."
        )
    codes = [] if special is None else list(special) if _is_list(special) else [special]
    if len(parts) + len(codes) > MOST_BANDS:
        raise ParameterError(f"{name!r} has more than {MOST_BANDS} bands, which is the limit.")
    return Banding(list(parts), codes)


def _is_list(entry: Any) -> bool:
    return hasattr(entry, "__len__") and not isinstance(entry, str | dict)


def in_bands(feature: Feature, column: pd.Series, banding: Banding) -> tuple[Feature, int]:
    """Give the feature these bands, and count those that stand outside its order."""
    if feature.has_levels:
        return _in_groups(feature, banding)
    if any(map(_is_list, banding.parts)):
        raise ParameterError(f"{feature.name!r} is no category, so its bands are a list of edges.")
    edges, codes = (_positions(feature, given) for given in banding)
    values = feature.numbers(column)
    values = values[np.isfinite(values)]
    is_whole = all((one == np.rint(one)).all() for one in (values, edges, codes))
    ends = codes + np.maximum(np.maximum(np.abs(codes), 1) * _WIDTH_OF_A_CODE, is_whole)
    cuts = np.unique(np.concatenate([edges, codes, ends]))
    cuts = np.union1d(cuts, _finer_cuts(feature.cuts, cuts, np.sort(values)))
    banded = _with_cuts(feature, values, cuts, codes)
    bands = np.append([0, 1], 1 + edges.searchsorted(cuts, "right"))
    bands[special_bins(banded)] = len(edges) + 2 + np.arange(len(codes))
    return replace(banded, bands=bands), len(codes)


def _finer_cuts(offered: Floats, fixed: Floats, values: Floats) -> Floats:
    """Keep some of the feature's own cuts, so that the model still knows where its rows lie."""
    offered = offered[:: 1 + len(offered) // _MOST_FINER_CUTS]
    taken = [0, *values.searchsorted(fixed), len(values)]
    return offered[~np.isin(values.searchsorted(offered), taken)]


def _positions(feature: Feature, given: Sequence[Any]) -> Floats:
    try:
        if feature.kind == "date" and not all(isinstance(one, str) for one in given):
            given = list(map(str, given))
        found = feature.numbers(pd.Series(given, dtype=object))
    except DataError as error:
        raise ParameterError(f"The bands cannot be read. {error}") from None
    if not np.isfinite(found).all():
        raise ParameterError(
            f"The edges and codes of {feature.name!r} must be finite, unlike {listing(given)}. "
            "Missing values always have a band of their own."
        )
    return np.unique(found)


def _with_cuts(feature: Feature, values: Floats, cuts: Floats, codes: Floats) -> Feature:
    """Keep every cut, as a band must mean the same in a month when it has no rows."""
    lowest = highest = feature.lowest[:1]
    if len(cuts):
        step = float(np.ceil(np.ptp(cuts) / 100)) if np.ptp(cuts) >= 1 else 0.01
        middles = np.concatenate(
            [[cuts[0] - step], cuts[1:] / 2 + cuts[:-1] / 2, [cuts[-1] + step]]
        )
        middles[cuts.searchsorted(codes, "right")] = codes
        lowest = highest = middles
    seen = pd.Series(values).groupby(bins_of_numbers(values, cuts) - 1).agg(["min", "max"])
    lowest, highest = lowest.copy(), highest.copy()
    lowest[seen.index], highest[seen.index] = seen["min"], seen["max"]
    return Feature(feature.name, feature.kind, cuts, lowest, highest, special=tuple(codes.tolist()))


def _in_groups(feature: Feature, banding: Banding) -> tuple[Feature, int]:
    """Levels in no group make one more band. Those that the rows lack stay in their group."""
    if not all(_is_list(group) and len(group) for group in banding.parts):
        raise ParameterError(
            f"{feature.name!r} is a category, so its bands are lists of levels, such as "
            "[['a', 'b'], ['c']]."
        )
    codes = list(dict.fromkeys(map(level_name, banding.special)))
    groups = [[one for one in map(level_name, part) if one not in codes] for part in banding.parts]
    listed = [level for group in groups for level in group]
    if len(set(listed)) < len(listed):
        twice = [level for level in dict.fromkeys(listed) if listed.count(level) > 1]
        raise ParameterError(f"The bands of {feature.name!r} list {listing(twice)} twice.")
    placed = {*listed, *codes}
    others = [level for level in feature.levels if level not in placed]
    ordered = [group for group in groups if group]
    apart = [group for group in (others, *([code] for code in codes)) if group]
    band_of = {level: at for at, group in enumerate(ordered + apart, 1) for level in group}
    levels = tuple(dict.fromkeys([*feature.levels, *band_of]))
    bands = np.array([0, *map(band_of.__getitem__, levels)])
    return replace(feature, levels=levels, bands=bands), len(apart)


def spread_over_bins(
    term: Term,
    by_bag: Floats,
    features: Sequence[Feature],
    table: pd.DataFrame,
    weights: Floats | None,
) -> tuple[Term, Floats]:
    """Restate a term, and its bags' differences, by bins where they were fitted by bands.

    Everything else then reads a banded model as it does any other.
    """
    own = [features[position] for position in term.features]
    if term.is_pair:
        pairs = zip(term.axes, own, strict=True)
        axes = tuple(axis if one.bands is None else axis[one.bands] for axis, one in pairs)
        return replace(term, axes=axes), by_bag
    if (bands := (feature := own[0]).bands) is None:
        return term, by_bag
    assert term.bag_differences is not None
    bins: Ints = feature.bins(table[feature.name])
    spread = Term(
        term.features,
        (np.arange(feature.n_bins),),
        term.scores[bands],
        term.standard_errors[bands],
        np.bincount(bins, minlength=feature.n_bins),
        weights=None
        if weights is None
        else np.bincount(bins, weights, feature.n_bins).astype(float),
        bag_differences=term.bag_differences[bands],
    )
    return spread, by_bag[bands]
