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
    REBASE,
    REMOVE,
    Edit,
    Model,
    Revision,
    baseline_hazard,
    class_names,
    term_position,
    worded_like,
)
from ebm_engine.scoring import score_rows
from ebm_engine.studies.banding.request import (
    BandRequest,
    banded_names,
    banded_settings,
    edited_directions,
)
from ebm_engine.studies.chosen_link import check_chosen_link, with_link_of
from ebm_engine.text import level_name, listing
from ebm_engine.training import (
    BagModels,
    Observer,
    TrainingSettings,
    plan_terms,
    train,
    with_present_hazard,
    with_spread,
)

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
    check_chosen_link(model, settings, rows.values)
    rows = replace(rows, classes=model.classes)  # a file has as text what Python had as booleans
    kept = model.kept_terms if reshaping.kept is None else reshaping.kept
    kept = tuple(names for names in map(model.feature_names, model.terms) if names in kept)
    revisions = model.revisions
    if request := reshaping.bands:
        settings = banded_settings(model, rows, settings, request)
        banded = set(banded_names(model, request))
        if freed := [" & ".join(names) for names in kept if not banded.isdisjoint(names)]:
            warn(f"{listing(freed)} must follow the new bands, and so is no longer kept.")
        kept = tuple(names for names in kept if banded.isdisjoint(names))
        revisions = _without_edits_of(revisions, banded, is_whole=request.features is None)
    earlier = replace(model, kept_terms=kept)
    exact = replace(settings, kept_from=earlier, **({} if request else same_pairs(model)))
    if model.is_survival and settings.horizon is None:
        exact = replace(exact, horizon=baseline_hazard(model).horizon)
    fit = train(rows, _held_monotone(exact, earlier, list(rows.features.columns)), observer)
    steps = _possible_edits(fit.model, revisions, rows)
    edited = replace(
        with_link_of(model, worded_like(_edited_again(fit.model, steps), model)),
        settings=settings.for_task(model.classes is not None).parameters(model.loss.classifies),
        recipe=model.recipe,
        cutoff=model.cutoff,
        purpose=model.purpose,
    )
    bags = fit.bags().changed(lambda bag: _edited_again(bag, steps))
    if settings.intervals:
        edited = with_spread(edited, rows, bags.out_of_bag(rows), bags.left_out, settings)
    return with_present_hazard(edited, rows), bags


def _check_classes(model: Model, rows: Rows) -> None:
    found = [] if rows.classes is None else list(map(level_name, rows.classes))
    if found != class_names(model):
        raise DataError(
            f"The model's classes are {listing(class_names(model), 20)}, but these rows have "
            f"{listing(found, 20)}. Train a new model on them instead."
        )


def _held_monotone(settings: TrainingSettings, model: Model, names: list[str]) -> TrainingSettings:
    """Where a kept shape was made monotone, its pairs must not bend the prediction back."""
    held = {
        name: way for name, way in edited_directions(model).items() if (name,) in model.kept_terms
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

    def is_valid(edit: Edit) -> bool:
        if edit.action == REMOVE:
            return not is_whole if len(edit.features) == 2 else edit.features[0] not in banded
        return not (is_whole or set(edit.features) & set(banded))

    for revision in revisions:
        stays = list(map(is_valid, revision.edits))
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


def _is_due(model: Model, edit: Edit) -> bool:
    """A kept term has its edits already, and one that was not fitted needs no removing."""
    is_gone = edit.action == REMOVE and edit.features not in map(model.feature_names, model.terms)
    return not (is_gone or edit.features in model.kept_terms)


def _possible_edits(model: Model, revisions: Iterable[Revision], rows: Rows) -> list[Revision]:
    """Fit the edits to the new model's levels, and warn of any that cannot be made on it."""
    possible: list[Revision] = []
    for revision in revisions:
        edits, is_made = [], []
        for edit, change in zip(revision.edits, revision.changes, strict=True):
            edits.append(edit := _with_known_levels(model, edit))
            try:
                if _is_due(model, edit):
                    Draft(model).with_edit(edit)
                is_made.append(bool(edit.features))
            except ParameterError:
                warn(f"This edit does not apply to the new rows, and was left out: {change}")
                is_made.append(False)
        steps = _only(replace(revision, edits=tuple(edits)), is_made)
        if any(edit.action == REBASE for edit in edits):
            steps = _rebalanced(_edited_again(model, possible), revision, steps, rows)
        possible += steps
    return possible


def _rebalanced(model: Model, old: Revision, steps: list[Revision], rows: Rows) -> list[Revision]:
    """Give a rating table's edits the base rate that fits these rows, in place of their own."""
    if not all(edit.features for edit in old.edits):
        warn("The base rate was fitted to the rows again, in place of the one that you had set.")
    if not any(_is_due(model, edit) for step in steps for edit in step.edits):
        return steps
    warn(
        "The relativities that you had set were set again. The others are new, and may be beyond "
        "your caps or not round."
    )
    before, after = (
        rows.weights_or_ones @ score_rows(one, rows).values
        for one in (model, _edited_again(model, steps))
    )
    edit, said = Edit(REBASE, (), amount=float(np.log(before / after))), "Rebalanced the base rate."
    return [replace(s, edits=(*s.edits, edit), changes=(*s.changes, said)) for s in steps]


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
    """Make the edits again. Those that are not due are only recorded."""
    kept = {
        term.features: term for term in model.terms if model.feature_names(term) in model.kept_terms
    }
    for revision in revisions:
        is_due = [_is_due(model, edit) for edit in revision.edits]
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
