"""Training a model again, on other rows or in bands, with its edits and the terms that it keeps."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.editing import Draft, drafted, same_pairs
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.model import (
    MONOTONIZE,
    REMOVE,
    Edit,
    Model,
    Revision,
    class_names,
    term_position,
    worded_like,
)
from ebm_engine.studies.banding.request import BandRequest, banded_names, banded_settings
from ebm_engine.text import level_name, listing
from ebm_engine.training import BagModels, Observer, TrainingSettings, plan_terms, train

TermNames = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Reshaping:
    """A Reshaping says how a model is trained again: which terms are `kept`, and any new `bands`.

    With None, the terms that the model kept before are kept again.
    """

    kept: TermNames | None = None
    bands: BandRequest | None = None


def named_terms(model: Model, keys: Iterable[Any]) -> TermNames:
    """Give the features of each term that a user names, by its name, position or features."""
    names = (" & ".join(map(str, key)) if isinstance(key, list | tuple) else key for key in keys)
    terms = (model.terms[term_position(model, name)] for name in names)
    return tuple(dict.fromkeys(map(model.feature_names, terms)))


def edited_terms(model: Model) -> TermNames:
    return tuple(model.feature_names(term) for term in model.terms if term.edited is not None)


def train_again(
    model: Model,
    rows: Rows,
    settings: TrainingSettings,
    reshaping: Reshaping,
    observer: Observer | None = None,
) -> tuple[Model, BagModels]:
    """Train on these rows with the model's pairs, make its edits again, and keep its wording."""
    _check_classes(model, rows)
    kept = model.kept_terms if reshaping.kept is None else reshaping.kept
    kept = tuple(names for names in map(model.feature_names, model.terms) if names in kept)
    revisions = model.revisions
    if request := reshaping.bands:
        settings = banded_settings(model, rows, settings, request)
        banded = set(banded_names(model, request))
        kept = tuple(names for names in kept if banded.isdisjoint(names))
        revisions = _without_edits_of(revisions, banded, is_whole=request.features is None)
    earlier = replace(model, kept_terms=kept)
    exact = replace(settings, kept_from=earlier, **({} if request else same_pairs(model)))
    fit = train(rows, _held_monotone(exact, earlier, list(rows.features.columns)), observer)
    steps = _possible_edits(fit.model, revisions)
    edited = replace(
        worded_like(_edited_again(fit.model, steps), model),
        settings=settings.for_task(model.classes is not None).parameters(model.loss.classifies),
        recipe=model.recipe,
        cutoff=model.cutoff,
        purpose=model.purpose,
    )
    return edited, fit.bags().changed(lambda bag: _edited_again(bag, steps))


def _check_classes(model: Model, rows: Rows) -> None:
    found = [] if rows.classes is None else list(map(level_name, rows.classes))
    if found != class_names(model):
        raise DataError(
            f"The model's classes are {listing(class_names(model), 20)}, but these rows have "
            f"{listing(found, 20)}. Train a new model on them instead."
        )


def _held_monotone(settings: TrainingSettings, model: Model, names: list[str]) -> TrainingSettings:
    """Where a kept shape was made monotone, its pairs must not bend the prediction back."""
    edits = (edit for revision in model.revisions for edit in revision.edits)
    held = {
        edit.features[0]: int(edit.amount)
        for edit in edits
        if edit.action == MONOTONIZE and edit.features in model.kept_terms
    }
    if not held:
        return settings
    directions = plan_terms(names, settings, model.loss.classifies).directions
    return replace(settings, monotone_constraints=dict(zip(names, directions, strict=True)) | held)


def _without_edits_of(
    revisions: Iterable[Revision], banded: Collection[str], is_whole: bool
) -> tuple[Revision, ...]:
    """Drop the edits that new bands outdate, as an edit of a few values would move a whole band."""
    left, lost = [], dict[str, None]()
    for revision in revisions:
        stays = [not (is_whole or set(edit.features) & set(banded)) for edit in revision.edits]
        for edit, is_staying in zip(revision.edits, stays, strict=True):
            if not is_staying and edit.action not in (MONOTONIZE, REMOVE):
                lost[" & ".join(edit.features) or "the base"] = None
        left += _only(revision, stays)
    if lost:
        warn(f"The new bands take the place of the edits of {listing(lost)}.")
    return tuple(left)


def _only(revision: Revision, chosen: list[bool]) -> list[Revision]:
    edits, changes = compress(revision.edits, chosen), compress(revision.changes, chosen)
    return [replace(revision, edits=tuple(edits), changes=tuple(changes))] * any(chosen)


def _possible_edits(model: Model, revisions: Iterable[Revision]) -> list[Revision]:
    """Fit the edits to the new model's levels, and warn of any that cannot be made on it."""
    possible = []
    for revision in revisions:
        edits, is_made = [], []
        keeps_some = any(edit.features in model.kept_terms for edit in revision.edits)
        for edit, change in zip(revision.edits, revision.changes, strict=True):
            edits.append(edit := _with_known_levels(model, edit))
            if keeps_some and not edit.features:  # it may only have made up for a kept term's edit
                warn(f"The baseline was fitted to the rows, so this edit was left out: {change}")
                is_made.append(False)
                continue
            try:
                if edit.features not in model.kept_terms:
                    Draft(model).with_edit(edit)
                is_made.append(True)
            except ParameterError:
                warn(f"This edit does not apply to the new rows, and was left out: {change}")
                is_made.append(False)
        possible += _only(replace(revision, edits=tuple(edits)), is_made)
    return possible


def _with_known_levels(model: Model, edit: Edit) -> Edit:
    known = (set(model.levels_by_name.get(name, ())) for name in edit.features)
    spans = tuple(
        replace(span, levels=tuple(filter(levels.__contains__, span.levels)))
        if span.levels
        else span
        for span, levels in zip(edit.spans, known, strict=False)
    )
    return replace(edit, spans=spans)


def _edited_again(model: Model, revisions: Iterable[Revision]) -> Model:
    """Make the edits again. A kept term has its own already, so they are only recorded."""
    kept = {
        term.features: term for term in model.terms if model.feature_names(term) in model.kept_terms
    }
    for revision in revisions:
        is_due = [edit.features not in model.kept_terms for edit in revision.edits]
        edits, texts = compress(revision.edits, is_due), compress(revision.changes, is_due)
        saved = drafted(model, list(edits), list(texts)).saved(revision.note, revision.when)
        said = iter(saved.revisions[-1].changes)
        changes = (
            next(said) if made else old for made, old in zip(is_due, revision.changes, strict=True)
        )
        model = replace(
            saved, revisions=(*model.revisions, replace(revision, changes=tuple(changes)))
        )
    # Saving centres every edited term, the kept ones too.
    moved = [(term, kept[term.features]) for term in model.terms if term.features in kept]
    intercept = model.intercept + np.sum([now.mean - own.mean for now, own in moved], axis=0)
    terms = tuple(kept.get(term.features, term) for term in model.terms)
    return replace(model, terms=terms, intercept=intercept)
