"""Which features are a latitude and its longitude."""

import re
from typing import NamedTuple

import numpy as np

from ebm_engine.model import Model

_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "long", "lng", "longitude"}
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_MOST_STRAYS = 0.02  # such as a code for "unknown"


class Coordinates(NamedTuple):
    """Coordinates are two features' positions. `name` is what their names share, as "pickup"."""

    latitude: int
    longitude: int
    name: str


def coordinates(model: Model) -> list[Coordinates]:
    """Match features in degrees whose names, or display names, differ only in saying which."""
    latitudes, longitudes = _named(model, _LATITUDE, 90), _named(model, _LONGITUDE, 360)
    found = {
        position: Coordinates(position, longitudes[name], name)
        for name, position in latitudes.items()
        if longitudes.get(name, position) != position
    }
    return list(found.values())


def _named(model: Model, words: set[str], most_degrees: float) -> dict[str, int]:
    """Map the rest of the name of each feature that has one of these words to its position."""
    found: dict[str, int] = {}
    for position in model.used_features:
        feature = model.features[position]
        for name in dict.fromkeys([feature.name, model.title(feature.name)]):
            own = [word.lower() for word in _WORDS.findall(name)]
            if not words.isdisjoint(own) and _is_in_degrees(model, position, most_degrees):
                found.setdefault(" ".join(word for word in own if word not in words), position)
    return found


def _is_in_degrees(model: Model, position: int, most: float) -> bool:
    feature, (axis, counts) = model.features[position], model.training_counts[position]
    if feature.kind != "continuous" or len(feature.cuts) < 2:
        return False
    is_beyond = np.maximum(-feature.lowest, feature.highest) > most
    return bool(counts[np.unique(axis[1:][is_beyond])].sum() <= _MOST_STRAYS * counts[1:].sum())
