"""A shape in sentences: what it says against its reference, and why the whole model differs."""

import numpy as np

from dashboard.charts.effects import ShapeView, is_ratio_scale, shared_effects
from dashboard.charts.sharing import shared
from dashboard.charts.ticks import as_ratio
from dashboard.wording import moved_thing, per_exposure, shortened
from ebm_engine.arrays import Flags
from ebm_engine.explain import (
    CARRIED,
    ENLARGED,
    OFFSET,
    REVERSED,
    Departure,
    Reference,
    bin_name,
    lacks_exposures,
    solid_bins,
    tied_features,
    why_no_interval,
    why_no_predictions,
)
from ebm_engine.model import (
    MISSING,
    Feature,
    Model,
    Term,
    amount_text,
    band_axis,
    band_labels,
    event_name,
    outcome_name,
    shown_value,
    size_text,
)
from ebm_engine.text import all_of, number_text, value_text

_LEAST_SHARE_OF_ROWS = 0.01  # beyond a value that a sentence names
_LEAST_SHARE_OF_LARGEST = 0.1
_SAID_AS_TIMES = 1.25
_NO_MEAN = "The model predicts no mean, so “observed” is the prediction moved to fit those rows."
_ALLOWING_FOR_CENSORING = (
    "The observed risk allows for censoring: it is the predicted one, moved by the events that "
    "came less those expected."
)
_UNSEEN_COMBINATION = " A combination that training did not see adds nothing."
_OWN_EFFECT = "only this feature's effect"
_ABOUT_FORMULAS = "A formula changes together with its columns, and each has an effect of its own."
# The opening sentence, and the verb for what the other features do.
_DEPARTURES = {
    REVERSED: ("Some real rows go the other way.", "outweigh", "its own effect"),
    OFFSET: ("Some real rows do not show this feature's effect.", "offset", "its own effect"),
    ENLARGED: (
        "Some real rows differ by more than this feature explains.",
        "add",
        "to its own effect",
    ),
    CARRIED: ("Real rows differ for other reasons.", "account", "for the gap"),
}


def shape_sentence(model: Model, term: Term, klass: int, reference: Reference) -> str:
    """Say what a shape shows, and what it leaves out if a formula ties it to other features."""
    name = model.features[term.features[0]].name
    if not (tied := tied_features(model, name)):
        return _extremes(model, term, klass, reference, "other things equal")
    said = _extremes(model, term, klass, reference, "counting only its own effect")
    return f"{said} {_ties(model, name, tied)}"


def _ties(model: Model, name: str, tied: list[str]) -> str:
    title, others = model.title(name), all_of(list(map(model.title, tied)))
    plural = "s" * (len(tied) > 1)
    if name not in model.schema.formulas:
        return (
            f"A change in {title} also changes the formula{plural} {others}, whose "
            f"effect{plural} this shape leaves out."
        )
    columns = all_of([model.title(one.name) for one in model.schema.sources_of(name)])
    return (
        f"This formula cannot change alone, as it is worked out from {columns}. Its shape leaves "
        f"out the effect{plural} of {others}."
    ) + _UNSEEN_COMBINATION * (name in model.schema.combinations)


def _extremes(model: Model, term: Term, klass: int, reference: Reference, proviso: str) -> str:
    """Say where the shape is highest and lowest against the reference, leaving out thin tails."""
    feature = model.features[term.features[0]]
    title, effects = model.title(feature.name), shared_effects(model, term, klass, reference.bin)
    scores = np.where(_worth_naming(feature, term), effects.score, 0)
    ends = sorted({int(scores.argmax()), int(scores.argmin())}, key=lambda at: -abs(scores[at]))
    ends = [at for at in ends if abs(scores[at]) > _LEAST_SHARE_OF_LARGEST * abs(scores[ends[0]])]
    if not ends:
        if effects.score[term.counts > 0].any():
            return f"{title} moves the prediction only at values that few rows have."
        return f"{title} does not move the prediction by itself."
    reason = f" ({reference.reason})" * bool(reference.reason)
    parts = [f"{_comparison(model, scores[at])} {_where(model, term, at)}" for at in ends]
    said = (
        f"Compared with rows where {title} is {_quoted(feature, reference.bin, reference.name)}"
        f"{reason}, and {proviso}, {_subject(model, klass)} {', and '.join(parts)}."
    )
    doubtful = [at for at in ends if effects.lower[at] < 0 < effects.upper[at]]
    if len(doubtful) == len(ends):
        return f"{said} That could be chance."
    which = "first" if doubtful == ends[:1] else "second"
    return said + f" The {which} of these differences could be chance." * bool(doubtful)


@shared
def _worth_naming(feature: Feature, term: Term) -> Flags:
    is_named, values = solid_bins(feature, term), term.counts[1:]
    if not feature.has_levels:
        beyond = np.minimum(values.cumsum(), values[::-1].cumsum()[::-1])
        is_named[1:] &= beyond >= _LEAST_SHARE_OF_ROWS * values.sum()
    return is_named


def _subject(model: Model, klass: int) -> str:
    if model.is_multiclass:
        return f"{moved_thing(model, klass)} is"
    if model.is_binary:
        return f"the odds of {outcome_name(model)} are"
    if model.is_survival:
        return f"the hazard of {event_name(model)} is"
    return f"the prediction of {outcome_name(model)} is"


def _comparison(model: Model, effect: float) -> str:
    way = "higher" if effect > 0 else "lower"
    if not is_ratio_scale(model):
        return f"{size_text(model, effect)} {way}"
    ratio = float(as_ratio(effect))
    if ratio >= _SAID_AS_TIMES:
        return f"{number_text(ratio, 3)} times as high"
    return f"{number_text(100 * abs(ratio - 1), 2 if ratio > 0.01 else 4)}% {way}"


def _quoted(feature: Feature, found: int, name: str) -> str:
    return f"“{shortened(name, 60)}”" if feature.has_levels and found != MISSING else name


@shared
def _where(model: Model, term: Term, found: int) -> str:
    feature = model.features[term.features[0]]
    if found == MISSING:
        return "where it is missing"
    if feature.bands is not None and not feature.has_levels:
        axis = band_axis(feature, term)
        return f"where it is {band_labels(model, feature, axis)[axis[found]]}"
    name = bin_name(model, feature, found)
    return f"{'for' if feature.has_levels else 'at'} {_quoted(feature, found, name)}"


def _group_name(model: Model, feature: Feature, chosen: Flags) -> str:
    first, last = (int(at) for at in np.flatnonzero(chosen)[[0, -1]])
    if feature.has_levels or first == MISSING:
        return _quoted(feature, first, bin_name(model, feature, first))
    ends = dict.fromkeys([float(feature.lowest[first - 1]), float(feature.highest[last - 1])])
    if feature.kind != "continuous":
        return " to ".join(value_text(end, feature.kind) for end in ends)
    return " to ".join(
        shown_value(model, feature.name, float(f"{end:.4g}" if end % 1 else f"{end}"))
        for end in ends
    )


def about_contrasts(model: Model) -> str:
    """Explain the scale on which a shape is read against a reference."""
    if not any(tied_features(model, name) for name in model.used_formulas):
        return _about_the_scale(model, "this feature alone")
    return f"{_about_the_scale(model, _OWN_EFFECT)} {_ABOUT_FORMULAS}"


def _about_the_scale(model: Model, changed: str) -> str:
    if model.is_multiclass:
        return (
            "The chart follows a row whose chances at the reference are the classes' overall "
            f"shares, and changes {changed}. What one class gains, the others lose."
        )
    if model.is_binary:
        return (
            "Odds are the chance that something happens, divided by the chance that it does not. "
            "An odds ratio of ×2 doubles them, which takes a chance of 10% to 18%, or 50% to 67%."
        )
    if model.is_survival:
        return (
            "The hazard is the rate of the event among rows that have not had it yet. A hazard "
            "ratio of ×2 doubles that at any time, which takes a risk of 10% to 19%, or 50% to 75%."
        )
    if is_ratio_scale(model):
        return "A relativity multiplies the prediction: ×1.2 is 20% more than at the reference."
    return f"A difference is what the prediction gains or loses when {changed} changes."


def about_scores(model: Model) -> str:
    return (
        "The score is what the model adds up, and each effect on it is measured from the average "
        f"training row. {model.loss.link.formula}"
    )


def shape_limits(model: Model, term: Term, view: ShapeView) -> list[str]:
    """Say what this view of a shape cannot show, and why."""
    limits = [why_no_interval(term, None if view.reference is None else view.reference.bin)]
    if view.whole_model:
        limits.append(why_no_predictions(term))
        if lacks_exposures(model, term):
            limits.append("Without them, observed means are per row, and ignore exposure.")
        if not model.loss.fits_mean:
            limits.append(_ALLOWING_FOR_CENSORING if model.is_survival else _NO_MEAN)
        if model.settings.get("class_weight"):
            limits.append("Training weighted the classes, so predicted and observed will not meet.")
    return [limit for limit in limits if limit]


def departure_sentences(model: Model, term: Term, klass: int, departure: Departure) -> list[str]:
    """Say how real rows differ from the shape, and then why."""
    feature = model.features[term.features[0]]
    title = model.title(feature.name)
    here, there = (_group_name(model, feature, side) for side in (departure.here, departure.there))
    predicted, observed = (
        [amount_text(model, mean, 3) for mean in means]
        for means in (departure.predicted, departure.observed)
    )
    chance = f" for {outcome_name(model, klass)}" if model.predicts_chances else ""
    facts = (
        f"Where {title} is {here}, the whole model predicts {predicted[0]}{per_exposure(model)}"
        f"{chance} on average, against {predicted[1]} where it is {there} (observed: "
        f"{observed[0]} and {observed[1]})."
    )
    return [_DEPARTURES[departure.kind][0], facts, *_causes(model, title, departure)]


def _causes(model: Model, title: str, departure: Departure) -> list[str]:
    _, verb, what = _DEPARTURES[departure.kind]
    names = [model.title(model.features[cause.feature].name) for cause in departure.causes]
    if not names:
        return [f"Those rows differ in other features too, which {verb} {what}."]
    if departure.is_contrary and departure.causes[0].is_tied:
        twin = f"{names[0]} changes together with {title} and offsets it, so read the two as one."
        return [twin, *[f"Those rows also differ in {all_of(names[1:])}."] * (len(names) > 1)]
    return [f"Other features, chiefly {all_of(names)}, {verb} {what}."]
