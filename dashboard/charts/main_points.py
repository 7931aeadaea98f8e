"""The few things that matter most to a model, as sentences."""

from typing import NamedTuple

import numpy as np

from dashboard.charts.importance import drawn_scale
from dashboard.wording import per_exposure
from ebm_engine.explain import (
    default_reference,
    find_departure,
    influence_table,
    solid_bins,
    tied_features,
)
from ebm_engine.model import (
    BY_GROUP,
    OUTCOME,
    THIN_ROWS,
    Feature,
    Model,
    Term,
    outcome_name,
    shown_labels,
    size_text,
    with_suggested_groups,
)

_POINTS = 3
_LEAST_SHARE_OF_FIRST = 0.05
_RANGES, _LEAST_SHARE_OF_ROWS = 10, 0.02
_HEAP_SHARE = 0.05
_STEADY = 0.9  # the rank correlation at which a shape simply rises or falls
_UNLIKE_REAL_ROWS = " Real rows show another pattern, as they differ in other features too."


class Point(NamedTuple):
    """The `sentence` follows the `title`. `feature` is the one whose shape shows it best."""

    title: str
    feature: str
    sentence: str


def main_points(model: Model) -> list[Point]:
    model = with_suggested_groups(model)
    table = influence_table(model, BY_GROUP, OUTCOME).head(_POINTS)
    table = table[table["importance"] > _LEAST_SHARE_OF_FIRST * table["importance"].max()]
    alone = dict(zip(model.term_names, model.importances(), strict=True))
    positions = {feature.name: at for at, feature in enumerate(model.features)}
    points = []
    for _, title, names, size, is_bound in table.to_numpy():
        said = f"{' together move' if len(names) > 1 else ' moves'} {_moved(model)}"
        if drawn_scale(model, BY_GROUP, OUTCOME) == OUTCOME:
            said += f" by {'at most ' * is_bound}{size_text(model, size)}{per_exposure(model)}"
            said += " on average, up or down"
        term = model.main_term(positions[names[0]]) if len(names) == 1 else None
        way = _direction(model, term) if term else ""
        points.append(Point(title, max(names, key=lambda n: alone.get(n, 0)), f"{said}.{way}"))
    return points


def _moved(model: Model) -> str:
    if not model.predicts_chances:
        return "the prediction"
    return "a class's chance" if model.is_multiclass else f"the chance of {outcome_name(model)}"


def _ranges(feature: Feature, term: Term) -> np.ndarray:
    """Map the bins to a few ranges of similar size, so that no thin tail is named."""
    if feature.has_levels or feature.n_bins <= 3 * _RANGES:
        return term.axes[0]
    before = term.counts[1:].cumsum() - term.counts[1:]
    tenths = _RANGES * before // max(term.counts[1:].sum(), 1)
    is_heap = term.counts[1:] >= _HEAP_SHARE * term.counts.sum()  # whose effect can be its own
    starts = (np.diff(tenths) > 0) | is_heap[1:] | is_heap[:-1]
    return np.concatenate([[0, 1], 1 + starts.cumsum()])


def _direction(model: Model, term: Term) -> str:
    """Say where the feature's own effect is high and low, for the class that it moves most."""
    feature, klass = model.features[term.features[0]], int(term.class_importances().argmax())
    ranges = _ranges(feature, term)
    rows, weights = np.bincount(ranges, term.counts), np.bincount(ranges, term.cell_weights)
    solid = np.flatnonzero(rows >= max(_LEAST_SHARE_OF_ROWS * rows.sum(), THIN_ROWS))
    if feature.has_levels:  # as the shape's own sentence does, or the two would name other levels
        solid = np.flatnonzero(solid_bins(feature, term))
    effects = np.bincount(ranges, term.cell_weights * term.scores[:, klass])[solid] / weights[solid]
    if len(solid) < 2 or not np.ptp(effects):
        return ""
    subject = "the chance" if model.predicts_chances else "the prediction"
    subject += f" of {outcome_name(model, klass)}" * model.is_multiclass
    departure = find_departure(model, term, klass, default_reference(model, term).bin)
    caution = _UNLIKE_REAL_ROWS if departure and departure.is_contrary else ""
    is_tied = tied_features(model, feature.name)
    proviso = "Counting only its own effect" if is_tied else "Other things equal"
    valued = effects[solid > 0]
    is_plain = not (feature.has_levels or model.schema.caption(feature.name).labels)
    if is_plain and len(valued) > 2 and np.ptp(valued) > np.ptp(effects) / 2:
        trend = np.corrcoef(valued.argsort().argsort(), np.arange(len(valued)))[0, 1]
        if abs(trend) > _STEADY:
            way = "rises" if trend > 0 else "falls"
            return f" {proviso}, {subject} {way} as it goes up.{caution}"
    labels = shown_labels(model, feature, ranges)
    high, low = (labels[solid[at]] for at in (effects.argmax(), effects.argmin()))
    return f" {proviso}, {subject} is highest at “{high}” and lowest at “{low}”.{caution}"
