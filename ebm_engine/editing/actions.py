"""Carrying out one edit, and saying what it did."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.editing import curves
from ebm_engine.editing.monotone import is_monotone, monotone_tables
from ebm_engine.editing.spans import bins_text, chosen_bins
from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    FLATTEN,
    INTERPOLATE,
    MISSING,
    MONOTONIZE,
    REBASE,
    REMOVE,
    SET,
    SHIFT,
    Edit,
    Feature,
    Model,
    Span,
    Term,
    outcome_name,
    special_bins,
)
from ebm_engine.text import count, listing, number_text

_Promise = tuple[int, Ints, int]  # a feature's position, some of its bins, and a direction
NO_LONGER_MONOTONE = " The prediction is no longer monotone in "
_MOST_LOG_AMOUNT = 100  # far beyond certainty, and short of overflowing a prediction


def carry_out(model: Model, edit: Edit, earlier: Sequence[Edit]) -> tuple[Model, str]:
    """Return the edited model, and a sentence on what the edit did.

    Making one feature monotone keeps others so. Any other edit says if it has not.
    """
    promises = kept_promises(model, earlier)
    if edit.action == MONOTONIZE:
        edited, said = _monotonized(model, edit, promises)
    else:
        edited, said = {REMOVE: _removed, REBASE: rebased}.get(edit.action, _rescored)(model, edit)
    return edited, said + monotone_warning(edited, promises)


def kept_promises(model: Model, earlier: Sequence[Edit]) -> list[_Promise]:
    return [one for one in _promises(model, earlier) if is_monotone(model, *one)]


def monotone_warning(edited: Model, promises: Sequence[_Promise]) -> str:
    broken = {edited.features[one[0]].name for one in promises if not is_monotone(edited, *one)}
    return f"{NO_LONGER_MONOTONE}{listing(sorted(broken))}." * bool(broken)


def _position(model: Model, name: str) -> int:
    return [feature.name for feature in model.features].index(name)


def _promises(model: Model, earlier: Sequence[Edit]) -> list[_Promise]:
    """List what was made monotone, by a constraint in training or by an edit."""
    given = model.settings.get("monotone_constraints")
    constraints = (
        given.items() if isinstance(given, Mapping) else enumerate([] if given is None else given)
    )
    wanted = [(key, Span(), way) for key, way in constraints if way]
    wanted += [(e.features[0], e.spans[0], e.amount) for e in earlier if e.action == MONOTONIZE]
    promises: list[_Promise] = []
    for key, span, way in wanted:
        position = _position(model, key) if isinstance(key, str) else key
        bins = np.flatnonzero(chosen_bins(feature := model.features[position], span))
        promises.append((position, np.setdiff1d(bins, special_bins(feature)), int(way)))
    return promises


def term_index(model: Model, edit: Edit) -> int:
    wanted = tuple(_position(model, name) for name in edit.features)
    for index, term in enumerate(model.terms):
        if term.features == wanted:
            return index
    raise ParameterError(f"The model has no term {' & '.join(edit.features)!r}.")


def with_scores(term: Term, scores: Floats, touched: Flags) -> Term:
    if not touched.any():
        return term
    edited = touched if term.edited is None else term.edited | touched
    return replace(
        term,
        scores=scores,
        standard_errors=np.where(edited, 0, term.standard_errors),
        edited=edited,
    )


def _with_tables(model: Model, tables: Mapping[int, Floats]) -> Model:
    terms = list(model.terms)
    for index, scores in tables.items():
        term = terms[index]
        moved = np.abs(scores - term.scores) > 1e-8 * np.abs(term.scores).max()
        terms[index] = replace(with_scores(term, scores, moved), scores=scores)
    return replace(model, terms=tuple(terms))


def _removed(model: Model, edit: Edit) -> tuple[Model, str]:
    index = term_index(model, edit)
    term = model.terms[index]
    terms = model.terms[:index] + model.terms[index + 1 :]
    staying = sum(term.features[0] in other.features for other in terms) * (not term.is_pair)
    said = f"Removed {model.term_names[index]}."
    said += f" It still acts in {count(staying, 'pair')}." * bool(staying)
    return replace(model, terms=terms, intercept=model.intercept + term.mean), said


def rebased(model: Model, edit: Edit) -> tuple[Model, str]:
    """Shift the intercept or, if the edit names a term, make its span that term's base level.

    A base level has the effect zero, so that a score which is set afterwards is relative to it.
    """
    if not edit.features:
        way = "Raised" if edit.amount > 0 else "Lowered"
        said = f"{way} the baseline by {number_text(abs(edit.amount))}."
        return replace(model, intercept=model.intercept + edit.amount), said
    term = model.terms[index := term_index(model, edit)]
    features = [model.features[position] for position in term.features]
    chosen = list(map(chosen_bins, features, edit.spans))
    base = term.scores[tuple(axis[bins][0] for axis, bins in zip(term.axes, chosen, strict=True))]
    terms = list(model.terms)
    terms[index] = replace(term, scores=term.scores - base)
    said = f"Put the base level where {' and '.join(map(bins_text, features, chosen))}."
    return replace(model, terms=tuple(terms), intercept=model.intercept + base), said


def _ordered_bins(feature: Feature, span: Span, action: str, least: int) -> Ints:
    if feature.kind == "nominal":
        raise ParameterError(f"To {action} {feature.name!r}, its levels need an order.")
    chosen = np.flatnonzero(chosen_bins(feature, span))
    bins: Ints = np.setdiff1d(chosen, [MISSING, *special_bins(feature)])
    if len(bins) < least:
        raise ParameterError(f"To {action}, choose a range of {least} or more bins.")
    return bins


def _monotonized(model: Model, edit: Edit, promises: list[_Promise]) -> tuple[Model, str]:
    if model.is_multiclass:
        raise ParameterError("Only a regression or a model of two classes can be made monotone.")
    position, direction = _position(model, edit.features[0]), int(edit.amount)
    feature = model.features[position]
    bins = _ordered_bins(feature, edit.spans[0], "monotonize", min(2, feature.n_bins - 1))
    edited = _with_tables(model, tables := monotone_tables(model, position, bins, direction))
    where = bins_text(feature, np.isin(np.arange(feature.n_bins), bins))
    said = f"Made the prediction never {'fall' if direction > 0 else 'rise'} with {feature.name}"
    said += f", where {where}" * (len(bins) < feature.n_bins - 1)
    said += f".{_about_pairs(model, position, tables)}" if tables else ", as it already did."
    for other, own_bins, way in promises:
        if other != position and (
            repair := monotone_tables(edited, other, own_bins, way, spare_pairs=True)
        ):
            edited = _with_tables(edited, repair)
            said += f" {model.features[other].name} was adjusted to stay monotone."
    return edited, said


def _about_pairs(model: Model, position: int, tables: Mapping[int, Floats]) -> str:
    pairs = [
        at for at, term in enumerate(model.terms) if term.is_pair and position in term.features
    ]
    moves = {
        model.term_names[at]: np.abs(tables[at] - term.scores)[term.counts > 0].max()
        for at, term in enumerate(model.terms)
        if at in pairs and at in tables
    }
    if not moves:
        return (
            f" Its {count(len(pairs), 'pair')} needed no change." if pairs else " It is in no pair."
        )
    return (
        f" {len(moves)} of its {count(len(pairs), 'pair')} went the wrong way by more than the "
        f"shape makes up, and had those steps levelled, by at most "
        f"{number_text(max(moves.values()), 3)} in a cell with training rows: "
        f"{listing(sorted(moves, key=moves.__getitem__, reverse=True))}."
    )


def _rescored(model: Model, edit: Edit) -> tuple[Model, str]:
    if abs(edit.amount) > (most := 1e30 if model.loss.link.is_additive else _MOST_LOG_AMOUNT):
        raise ParameterError(f"The amount must be from {-most:g} to {most:g}, not {edit.amount:g}.")
    term = model.terms[index := term_index(model, edit)]
    features = [model.features[position] for position in term.features]
    if edit.action in (SET, SHIFT, FLATTEN):
        sides = [
            np.unique(axis[chosen_bins(feature, span)])
            for feature, span, axis in zip(features, edit.spans, term.axes, strict=True)
        ]
    else:
        sides = [_ordered_bins(features[0], edit.spans[0], edit.action, 3)]
    classes = np.arange(len(model.intercept)) if edit.klass is None else np.array([edit.klass])
    cells, scores = np.ix_(*sides, classes), term.scores.copy()
    scores[cells], verb = _new_scores(
        edit, features[0], sides[0], scores[cells], term.cell_weights[sides[0]]
    )
    touched = np.zeros(scores.shape, bool)
    touched[cells] = True
    terms = list(model.terms)
    terms[index] = with_scores(term, scores, touched)
    where = " and ".join(
        bins_text(feature, np.isin(axis, side))
        for feature, axis, side in zip(features, term.axes, sides, strict=True)
    )
    subject = "the pair" if term.is_pair else "the effect"
    if model.is_multiclass and edit.klass is not None:
        subject += f" for {outcome_name(model, edit.klass)}"
    rows = count(int(term.counts[np.ix_(*sides)].sum()), "training row")
    return replace(
        model, terms=tuple(terms)
    ), f"{verb.replace('…', subject, 1)} where {where} ({rows})."


def _new_scores(
    edit: Edit, feature: Feature, bins: Ints, old: Floats, cell_weights: Floats
) -> tuple[Floats | float, str]:
    """Return the new scores, and the verb for the edit with an ellipsis for its object."""
    if edit.action == SET:
        return edit.amount, f"Set … to {number_text(edit.amount)}"
    if edit.action == SHIFT:
        way = "Raised" if edit.amount > 0 else "Lowered"
        return old + edit.amount, f"{way} … by {number_text(abs(edit.amount))}"
    if edit.action == FLATTEN:
        return curves.flattened(old, cell_weights), "Flattened …"
    if edit.action == INTERPOLATE:
        return curves.interpolated(old, curves.bin_places(feature)[bins]), "Interpolated …"
    return curves.smoothed(old, cell_weights), "Smoothed …"
