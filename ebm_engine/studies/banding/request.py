"""What a user asks of bands, made into the settings that train them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.editing import same_pairs
from ebm_engine.errors import ParameterError, warn
from ebm_engine.model import MONOTONIZE, REMOVE, Model, Span
from ebm_engine.scoring import score_rows
from ebm_engine.studies.banding.candidates import Candidate, Limits, is_code_in, make_candidate
from ebm_engine.studies.banding.search import search_bands
from ebm_engine.text import listing, near_match
from ebm_engine.training import (
    MOST_BANDS,
    Plan,
    TrainingSettings,
    declared_type,
    fit_feature,
    plan_terms,
    training_weights,
)

_FALSE_ALARMS = 0.01  # the chance that any feature of pure noise gets bands
EITHER_WAY = "auto"
SET_BY_BANDS = ("bands", "special", "monotone_constraints", "interactions", "exclude")


@dataclass(frozen=True)
class BandRequest:
    """A BandRequest asks for bands of some `features`, or of all, which also drops the pairs.

    `given` has bands that the user made, and `special` the codes by feature, or under "" for all.
    `monotone` gives a feature 1, -1, 0 or "auto", and "" again stands for all.
    """

    max_bands: int = 6
    max_features: int | None = None
    min_share: float = 0.05
    features: tuple[str, ...] | None = None
    monotone: Mapping[str, int | str] = field(default_factory=dict)
    special: Mapping[str, Sequence[float | str]] = field(default_factory=dict)
    given: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def check(self, model: Model) -> None:
        most, features, share = self.max_bands, self.max_features, self.min_share
        if not (isinstance(most, Integral) and 2 <= most <= MOST_BANDS // 2):
            raise ParameterError(f"max_bands must be from 2 to {MOST_BANDS // 2}, not {most!r}.")
        if not (features is None or (isinstance(features, Integral) and features >= 1)):
            raise ParameterError(f"max_features must be 1 or more, not {features!r}.")
        if not (isinstance(share, Real) and 0 <= share <= 0.5):
            raise ParameterError(f"min_share must be from 0 to 0.5, not {share!r}.")
        if features is not None and self.features is not None:
            raise ParameterError("Give features or max_features, not both.")
        known = {feature.name: feature for feature in model.features}
        for name in (*(self.features or ()), *self.monotone, *self.special, *self.given):
            if name and name not in known:
                raise ParameterError(f"The model has no feature {name!r}{near_match(name, known)}.")
        for name, way in self.monotone.items():
            if way not in (1, -1, 0, EITHER_WAY):
                raise ParameterError(f"monotone must be 1, -1, 0 or 'auto', not {way!r}.")
            if way and model.is_multiclass:
                raise ParameterError("Only a regression or two classes can have monotone bands.")
            if way and name and known[name].kind == "nominal":
                raise ParameterError(f"{name!r} cannot be monotone, as its levels have no order.")


def banded_names(model: Model, request: BandRequest) -> list[str]:
    """List the features to band. One that an earlier banding left out gets another chance."""
    if request.features is not None:
        return list(dict.fromkeys([*request.features, *request.given]))
    earlier = model.settings.get("bands")
    again = {*request.given, *(earlier if isinstance(earlier, Mapping) else ())}
    return [
        one.name
        for at, one in enumerate(model.features)
        if at in model.used_features or one.name in again
        if one.name in request.given or not _was_removed(model, one.name)
    ]


def _was_removed(model: Model, name: str) -> bool:
    edits = (edit for revision in model.revisions for edit in revision.edits)
    return any(edit.action == REMOVE and edit.features == (name,) for edit in edits)


def banded_settings(
    model: Model, rows: Rows, settings: TrainingSettings, request: BandRequest
) -> TrainingSettings:
    """Choose the bands on these rows, and return the model's settings with them."""
    request.check(model)
    every = list(rows.features.columns)
    plan, names = plan_terms(every, settings, model.loss.classifies), banded_names(model, request)
    if not names:
        raise ParameterError("The model has no feature left to band.")
    ways = {name: _directions(model, plan, every.index(name), request) for name in names}
    candidates = [
        _candidate(rows, plan, name, ways[name], request)
        for name in names
        if name not in request.given
    ]
    rows = replace(rows, weights=training_weights(rows, settings))
    limits = Limits(request.max_bands, request.min_share * len(rows), _FALSE_ALARMS / len(names))
    most = (request.max_features or len(names)) - len(request.given)
    start = _other_scores(model, rows, request, [one.feature.name for one in candidates])
    chosen = search_bands(rows, model.loss, start, candidates, limits, most)

    earlier = {name: one for name, one in zip(every, plan.bandings, strict=True) if one}
    bands = {name: list(one.parts) for name, one in earlier.items()}
    special = {name: list(one.special) for name, one in earlier.items()}
    directions = dict(zip(every, plan.directions, strict=True))
    for one in candidates:
        name, proposal = one.feature.name, chosen.get(one)
        bands[name], special[name] = one.parts(proposal), _codes(one, request) * bool(proposal)
        directions[name] = proposal.direction if proposal else directions[name]
    for name, parts in request.given.items():
        bands[name], directions[name] = list(parts), ways[name][0]
        special[name] = _codes(_candidate(rows, plan, name, ways[name], request), request)
    flat = [one.feature.name for one in candidates if one not in chosen]
    _tell_of(flat, request, len(chosen) + len(request.given))
    banded = replace(
        settings,
        bands=bands,
        special={name: codes for name, codes in special.items() if codes} or None,
        monotone_constraints={name: way for name, way in directions.items() if way} or None,
    )
    return _with_terms(banded, model, plan, every, [n for n in names if n not in flat], request)


def edited_directions(model: Model) -> dict[str, int]:
    """Give the direction of each feature that an edit made monotone over its whole range."""
    edits = (edit for revision in model.revisions for edit in revision.edits)
    whole = (edit for edit in edits if edit.action == MONOTONIZE and edit.spans == (Span(),))
    return {edit.features[0]: int(edit.amount) for edit in whole}


def _directions(model: Model, plan: Plan, position: int, request: BandRequest) -> tuple[int, ...]:
    """List the directions that are allowed. The likelier comes first.

    A constraint or a monotone edit holds until it is changed.
    """
    name = model.features[position].name
    own = edited_directions(model).get(name, plan.directions[position])
    wanted = request.monotone.get(name, own or request.monotone.get("", 0))
    if model.features[position].kind == "nominal":
        return (0,)
    if wanted == EITHER_WAY:
        main = model.main_term(position)
        return (-1, 1) if main and main.trend < 0 else (1, -1)
    return (int(wanted),)


def _candidate(
    rows: Rows, plan: Plan, name: str, directions: tuple[int, ...], request: BandRequest
) -> Candidate:
    position, column = list(rows.features.columns).index(name), rows.features[name]
    declared = declared_type(rows, name, plan.types[position])
    feature, _ = fit_feature(name, column, declared, 3, "quantile")
    earlier = banding.special if (banding := plan.bandings[position]) else ()
    shared = (code for code in request.special.get("", ()) if is_code_in(feature, column, code))
    codes = request.special.get(name, [*earlier, *shared])
    return make_candidate(feature, column, codes, directions)


def _codes(one: Candidate, request: BandRequest) -> list[Any]:
    """A code that was named for this feature gets its band even if no row has it yet."""
    return list(request.special.get(one.feature.name, one.codes))


def _other_scores(model: Model, rows: Rows, request: BandRequest, searched: list[str]) -> Floats:
    """Score the rows by the terms that are there while the bands are chosen."""
    terms = tuple(
        term
        for term in model.terms
        if term.is_pair or model.feature_names(term)[0] not in searched
        if request.features is not None
        or (not term.is_pair and model.feature_names(term)[0] in request.given)
    )
    rest = replace(model, terms=terms)
    scores = score_rows(rest, rows).scores
    return np.asarray(scores + rows.best_shift(model.loss, scores))


def _tell_of(flat: list[str], request: BandRequest, features: int) -> None:
    if flat and features != request.max_features:
        warn(
            f"No bands of {listing(flat, 12)} add more than chance would, so "
            f"{'it is' if len(flat) == 1 else 'they are'} left out."
        )


def _with_terms(
    settings: TrainingSettings,
    model: Model,
    plan: Plan,
    every: list[str],
    banded: list[str],
    request: BandRequest,
) -> TrainingSettings:
    """Say which terms the banded model has. A feature with special codes joins no pair."""
    mains, pairs = set(banded), []
    if request.features is not None:
        flat = {*request.features} - mains
        mains |= {every[position] for position in plan.mains} - flat
        lone = {*flat, *(settings.special or ())}
        pairs = [pair for pair in same_pairs(model)["interactions"] or () if lone.isdisjoint(pair)]
    exclude = [[name] for name in every if name not in mains]
    return replace(settings, interactions=pairs or 0, exclude=exclude or None)
