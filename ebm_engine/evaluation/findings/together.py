"""Features that move together."""

from collections.abc import Iterator

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.evaluation.findings.association import associations, strengths
from ebm_engine.evaluation.findings.places import coordinates
from ebm_engine.model import CANCELLING, Bins, Model, group_name

_LEAST_ROWS, _MOST_ROWS = 20, 5000
_CLOSE, _MOST_IN_A_GROUP = 0.75, 8


def related_features(model: Model, bins: Bins) -> dict[str, list[str]]:
    """Suggest named groups of the features that move together in these rows, strongest first.

    A place's coordinates are a group by themselves, and features that cancel start out as one.
    """
    strength = strengths(model)
    places: dict[tuple[int, ...], str] = {
        (one.latitude, one.longitude): f"{one.name} location".strip().capitalize()
        for one in coordinates(model)
    }
    others = {at: found for at, found in bins.items() if not any(at in one for one in places)}
    groups: dict[str, list[str]] = {}
    for members in sorted(
        [*places, *_clusters(model, others)], key=lambda one: -sum(strength[at] for at in one)
    ):
        names = [model.features[at].name for at in sorted(members, key=lambda at: -strength[at])]
        taken = {*groups, *(feature.name for feature in model.features)}
        name = places.get(members) or group_name(model, names)
        while name in taken:
            name += " (group)"
        groups[name] = names
    return groups


def _clusters(model: Model, bins: Bins) -> Iterator[tuple[int, ...]]:
    positions = list(bins)
    if len(positions) < 2 or (rows := len(bins[positions[0]])) < _LEAST_ROWS:
        return
    chosen = np.random.default_rng(0).choice(rows, min(rows, _MOST_ROWS), replace=False)
    closeness = associations(model, {at: found[chosen] for at, found in bins.items()})
    index = {model.features[position].name: at for at, position in enumerate(positions)}
    for finding in model.findings or ():
        if finding.kind == CANCELLING:
            own = [index[name] for name in (finding.feature, *finding.others) if name in index]
            closeness[np.ix_(own, own)] = np.inf
    for members in _merged(closeness):
        yield tuple(positions[at] for at in members)


def _merged(closeness: Floats) -> list[list[int]]:
    """Merge the closest groups while every two members are close, so that no chain can form."""
    groups = [[at] for at in range(len(closeness))]
    np.fill_diagonal(closeness, 0)
    while closeness.flat[best := int(closeness.argmax())] >= _CLOSE:
        first, second = divmod(best, len(groups))
        if len(groups[first]) + len(groups[second]) > _MOST_IN_A_GROUP:
            closeness[first, second] = closeness[second, first] = 0
            continue
        groups[first], groups[second] = groups[first] + groups[second], []
        closeness[first] = closeness[:, first] = closeness[[first, second]].min(axis=0)
        closeness[second] = closeness[:, second] = 0
    return [members for members in groups if len(members) > 1]
