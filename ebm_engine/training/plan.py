"""Which terms to fit, and how: the settings that name features, resolved against the columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.model import FEATURE_KINDS
from ebm_engine.text import near_match
from ebm_engine.training.banded import Banding, checked_banding
from ebm_engine.training.cuts import METHODS
from ebm_engine.training.settings import MULTIPLE, TrainingSettings

Pair = tuple[int, int]

# The most pairs that "auto" tries. It keeps only those that earn their place.
_PAIRS_PER_FEATURE_CLASSIFYING, _PAIRS_PER_FEATURE_REGRESSING, _MOST_AUTO_PAIRS = 3, 5, 250
_MORE_IF_PROVEN = 1.5
IGNORED = "ignore"
_TYPE_NAMES = {name: name for name in (*FEATURE_KINDS, *METHODS)} | {
    "auto": None,
    IGNORED: IGNORED,
    "winsorized": "quantile",  # it is for cuts that outliers do not stretch
    "rounded_quantile": "quantile_humanized",
}


class DeclaredTypes(dict[str, Any]):
    """DeclaredTypes are the `feature_types` that a file's reading gave.

    A later fit need not have every column.
    """


@dataclass(frozen=True)
class Plan:
    """A Plan says which terms to fit, and how.

    `listed_pairs` are fitted as given; otherwise FAST chooses `pair_count` of them, of which
    `kept_pairs` come first. With `at_most`, that is a ceiling, and others must earn their place.
    `kept_mains` are not among `mains`, as they come from an earlier model.
    """

    types: list[Any]
    directions: list[int]
    mains: list[int]
    listed_pairs: list[Pair]
    pair_count: int
    kept_pairs: list[Pair]
    excluded_pairs: frozenset[Pair]
    at_most: bool
    smoothness: list[float]
    bandings: list[Banding | None]
    kept_mains: list[int]

    @property
    def most_proven(self) -> int:
        """Raise the ceiling of "auto" for pairs that are stronger than chance."""
        return min(round(_MORE_IF_PROVEN * self.pair_count), _MOST_AUTO_PAIRS)


def plan_terms(names: Sequence[str], settings: TrainingSettings, classifying: bool) -> Plan:
    types = _declared_types(names, settings.feature_types)
    directions = _directions(names, settings.monotone_constraints)
    excluded = _excluded_terms(names, settings.exclude)
    for ignored in (at for at, kind in enumerate(types) if kind is IGNORED):
        excluded |= {tuple(sorted({ignored, other})) for other in range(len(names))}
    kept_terms = settings.kept_from.kept_terms if settings.kept_from else ()
    excluded |= (given := {_term(names, term, "keep") for term in kept_terms})
    mains = [position for position in range(len(names)) if (position,) not in excluded]
    smoothness, bandings = _forms(names, settings)
    with_codes = [at for at, banding in enumerate(bandings) if banding and banding.special]
    choice, listed, count = settings.interactions, [], 0
    if choice is None or isinstance(choice, str | Real):
        count = _pair_count(choice, len(names), classifying)
        # A pair would put steps into a smooth feature's effect.
        for alone in (*with_codes, *(at for at, amount in enumerate(smoothness) if amount)):
            excluded |= {(min(alone, at), max(alone, at)) for at in range(len(names))}
    else:
        pairs = dict.fromkeys(_pair(names, entry) for entry in choice)
        listed = [pair for pair in pairs if pair not in excluded]
        if coded := [names[at] for pair in listed for at in pair if at in with_codes]:
            raise ParameterError(f"{coded[0]!r} has special codes, so it cannot be in a pair.")
    excluded_pairs = frozenset((t[0], t[1]) for t in excluded if len(t) == 2 and t[0] != t[1])
    at_most = isinstance(choice, str) and choice == "auto"
    wanted = (_pair(names, pair) for pair in settings.kept_pairs if set(pair) <= set(names))
    kept = [pair for pair in wanted if pair not in excluded_pairs][:count]
    forms = smoothness, bandings, sorted(term[0] for term in given if len(term) == 1)
    return Plan(types, directions, mains, listed, count, kept, excluded_pairs, at_most, *forms)


def _forms(
    names: Sequence[str], settings: TrainingSettings
) -> tuple[list[float], list[Banding | None]]:
    """Give each feature's smoothness and bands. Bands take the place of a smooth curve."""
    amounts, parts, codes = (
        _per_feature(names, getattr(settings, parameter), parameter)
        for parameter in ("smoothness", "bands", "special")
    )
    for name, amount in zip(names, amounts, strict=True):
        if amount is not None and not (isinstance(amount, Real) and 0 <= float(amount) <= 1):
            raise ParameterError(f"smoothness for {name!r} must be from 0 to 1, not {amount!r}.")
    bandings = list(map(checked_banding, names, parts, codes))
    both = zip(amounts, bandings, strict=True)
    return [0.0 if banding else float(amount or 0) for amount, banding in both], bandings


def _per_feature(names: Sequence[str], given: Any, parameter: str) -> list[Any]:
    """Return one entry for each feature, from a list or from a dict that names some of them."""
    if given is None:
        return [None] * len(names)
    if isinstance(given, DeclaredTypes):
        return [given.get(name) for name in names]
    if isinstance(given, Mapping):
        by_position = {_position(names, key, parameter): entry for key, entry in given.items()}
        return [by_position.get(position) for position in range(len(names))]
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != len(names):
        raise ParameterError(
            f"{parameter} must be a dict by column name, or have one entry for each of the "
            f"{len(names)} features."
        )
    return list(given)


def _declared_types(names: Sequence[str], feature_types: Any) -> list[Any]:
    types = _per_feature(names, feature_types, "feature_types")
    for name, kind in zip(names, types, strict=True):
        if not (
            kind in _TYPE_NAMES if isinstance(kind, str) else kind is None or _is_listing(kind)
        ):
            raise ParameterError(
                f"feature_types for {name!r} must be one of {', '.join(_TYPE_NAMES)}, a list of "
                f"its levels as text, or a list of cuts, not {kind!r}."
            )
    return [_TYPE_NAMES[kind] if isinstance(kind, str) else kind for kind in types]


def _is_listing(entries: Any) -> bool:
    return hasattr(entries, "__len__") and (
        all(isinstance(entry, str) for entry in entries)
        or all(isinstance(entry, Real) and math.isfinite(entry) for entry in entries)
    )


def _directions(names: Sequence[str], constraints: Any) -> list[int]:
    directions = _per_feature(names, constraints, "monotone_constraints")
    for name, direction in zip(names, directions, strict=True):
        if direction not in (None, -1, 0, 1):
            raise ParameterError(
                f"monotone_constraints for {name!r} must be -1, 0 or 1, not {direction!r}."
            )
    return [int(direction or 0) for direction in directions]


def _pair(names: Sequence[str], entry: Any) -> Pair:
    term = _term(names, entry, "interactions")
    if len(term) != 2:
        raise ParameterError(f"interactions must list pairs of different features, not {entry!r}.")
    return term[0], term[1]


def _pair_count(choice: Any, n_features: int, classifying: bool) -> int:
    if choice == "auto":
        each = _PAIRS_PER_FEATURE_CLASSIFYING if classifying else _PAIRS_PER_FEATURE_REGRESSING
        return min(each * n_features, _MOST_AUTO_PAIRS)
    if isinstance(choice, str):
        multiple = MULTIPLE.fullmatch(choice)
        assert multiple
        return math.ceil(float(multiple[1]) * n_features)
    if choice is None:
        return 0
    return math.ceil(choice * n_features) if choice < 1 else int(choice)


def _excluded_terms(names: Sequence[str], exclude: Any) -> set[tuple[int, ...]]:
    if exclude is None:
        return set()
    if isinstance(exclude, str) and exclude == "mains":
        return {(position,) for position in range(len(names))}
    if isinstance(exclude, str) or not hasattr(exclude, "__iter__"):
        raise ParameterError(
            f"exclude must be 'mains' or a list of features and pairs, not {exclude!r}."
        )
    return {_term(names, entry, "exclude") for entry in exclude}


def _term(names: Sequence[str], entry: Any, parameter: str) -> tuple[int, ...]:
    parts = [entry] if isinstance(entry, str) or not hasattr(entry, "__iter__") else entry
    return tuple(sorted({_position(names, part, parameter) for part in parts}))


def _position(names: Sequence[str], feature: Any, parameter: str) -> int:
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if isinstance(feature, Integral) and 0 <= int(feature) < len(names):
        return int(feature)
    hint = near_match(str(feature), names)
    raise ParameterError(f"{parameter} names {feature!r}, which is not one of the features{hint}.")
