"""Sharing a prediction out among terms, features or groups, on either scale."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.model.model import Model
from ebm_engine.model.terms import Bins
from ebm_engine.text import listing

BY_TERM, BY_FEATURE, BY_GROUP = DIVISIONS = ("term", "feature", "group")
SCORE, OUTCOME = SCALES = ("score", "outcome")
_BATCH_CELLS = 1 << 19


@dataclass(frozen=True)
class Part:
    """A Part is a term, a feature or a group. `shares` maps its terms' positions to its share."""

    name: str
    title: str
    features: tuple[int, ...]
    shares: dict[int, float]


@dataclass(frozen=True)
class Breakdown:
    """A row's `baseline` and its `effects`, one for each of the `parts`, add up to its prediction.

    That is its score, its expected amount, or its probability of one class.
    """

    parts: list[Part]
    scale: str
    baseline: Floats
    effects: Floats

    def of_first_class(self) -> "Breakdown":
        """Turn the account of the second of two classes into that of the first."""
        whole = float(self.scale == OUTCOME)
        return replace(self, baseline=whole - self.baseline, effects=-self.effects)


def check_choice(name: str, given: object, choices: tuple[str, ...]) -> None:
    if not (isinstance(given, str) and given in choices):
        raise ParameterError(f"{name} must be one of {listing(choices)}, not {given!r:.40}.")


def parts_of(model: Model, by: str) -> list[Part]:
    """List the parts in the features' order. A pair is shared equally between its two features.

    A feature in no group stands for itself, and one in no term has no shares.
    """
    check_choice("by", by, DIVISIONS)
    if by == BY_TERM:
        named = zip(model.term_names, model.term_titles, model.terms, strict=True)
        return [
            Part(name, title, term.features, {at: 1.0})
            for at, (name, title, term) in enumerate(named)
        ]
    groups = model.schema.groups if by == BY_GROUP else {}
    group_of = {feature: name for name, members in groups.items() for feature in members}
    owners = [group_of.get(feature.name, feature.name) for feature in model.features]
    members: dict[str, list[int]] = {}
    for position, owner in enumerate(owners):
        members.setdefault(owner, []).append(position)
    shares: dict[str, dict[int, float]] = {owner: {} for owner in members}
    for at, term in enumerate(model.terms):
        for own in (shares[owners[position]] for position in term.features):
            own[at] = own.get(at, 0) + 1 / len(term.features)
    return [
        Part(name, name if name in groups else model.title(name), tuple(features), shares[name])
        for name, features in members.items()
    ]


def scores_by_part(
    model: Model, parts: list[Part], bins: Bins, rows: int, offset: Floats | None
) -> Iterator[tuple[slice, Floats, Floats]]:
    """Yield batches: their rows, their scores without any term, and each part's contribution.

    The contributions have shape (rows, parts, classes).
    """
    classes = len(model.intercept)
    size = max(256, _BATCH_CELLS // (max(len(parts), 1) * classes))
    for first in range(0, rows, size):
        batch = slice(first, min(first + size, rows))
        own = {at: found[batch].astype(np.intp) for at, found in bins.items()}
        by_term = [term.contributions(own) for term in model.terms]
        table = np.zeros((len(parts), batch.stop - first, classes))
        for total, part in zip(table, parts, strict=True):
            for at, share in part.shares.items():
                total += by_term[at] if share == 1 else share * by_term[at]
        start = np.tile(model.intercept, (batch.stop - first, 1))
        yield batch, start if offset is None else start + offset[batch], table.swapaxes(0, 1)


def break_down(
    model: Model, bins: Bins, offset: Floats | None, classes: Ints, by: str, scale: str
) -> Breakdown:
    """Account for each row's prediction. `classes` has each row's position on the class axis."""
    check_choice("scale", scale, SCALES)
    parts, link, rows = parts_of(model, by), model.loss.link, len(classes)
    baseline, effects = np.empty(rows), np.empty((rows, len(parts)))
    for batch, start, table in scores_by_part(model, parts, bins, rows, offset):
        if scale == OUTCOME:
            with np.errstate(over="ignore", invalid="ignore"):
                start, table = link.inverse(start), link.in_outcome_units(start, table)
        each = np.arange(len(start))
        baseline[batch], effects[batch] = (
            start[each, classes[batch]],
            table[each, :, classes[batch]],
        )
    return Breakdown(parts, scale, baseline, effects)
