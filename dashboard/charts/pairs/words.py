"""A pair and a map in sentences, in the outcome's units."""

import numpy as np

from dashboard.charts.pairs.sides import as_drawn, merged, sides_of
from dashboard.charts.sharing import shared
from dashboard.wording import moved_thing, per_exposure
from ebm_engine.explain import (
    PairDeparture,
    PlaceMap,
    solid_cells,
    usual_pair_effect,
)
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    Model,
    Term,
    amount_text,
    change_text,
    outcome_name,
    shown_labels,
    size_text,
    with_unit,
)
from ebm_engine.text import listing


@shared
def _where(model: Model, term: Term, side: int, position: int) -> str:
    """Write "hour is 8", or "area is 50 to 80 m²"."""
    feature = model.features[term.features[side]]
    label = shown_labels(model, feature, term.axes[side])[position]
    is_number = position != MISSING and not feature.has_levels and label[-1].isdigit()
    unit = model.schema.unit(feature.name) * is_number
    return f"{model.title(feature.name)} is {with_unit(label, unit)}"


def _about(model: Model, change: float) -> str:
    return size_text(model, float(f"{change:.2g}"))


def pair_sentence(model: Model, term: Term, klass: int) -> str:
    """Say where one of the features makes the most difference, and where the least."""
    if (size := usual_pair_effect(model, term, klass)) is None:
        return ""
    own = f"The pair itself moves a prediction by about {_about(model, size)} on average."
    term = merged(model, term)
    assert term.predicted is not None
    across, up = sides_of(model, term)
    means, solid = as_drawn(term.predicted[..., klass], across), as_drawn(solid_cells(term), across)
    highs, lows = np.where(solid, means, -np.inf), np.where(solid, means, np.inf)
    # A wide gap among few rows is no headline.
    spans = (highs.max(axis=0) - lows.min(axis=0)).clip(min=0)
    most = int((spans * np.sqrt(term.counts.sum(axis=up.side))).argmax())
    top, bottom = int(highs[:, most].argmax()), int(lows[:, most].argmin())
    if not spans[most] > 0:
        return own
    low, high = (
        f"{amount_text(model, float(means[at, most]), 3)} ({_where(model, term, up.side, at)})"
        for at in (bottom, top)
    )
    subject = "the prediction" if not model.predicts_chances else moved_thing(model, klass)
    subject += per_exposure(model)
    said = [f"Where {_where(model, term, across.side, most)}, {subject} runs from {low} to {high}."]
    gaps = np.where(solid[top] & solid[bottom], means[top] - means[bottom], np.inf)
    if gaps[least := int(gaps.argmin())] < gaps[most]:
        first, second = (amount_text(model, float(means[at, least]), 3) for at in (bottom, top))
        where = _where(model, term, across.side, least)
        said.append(f"Where {where}, the same step goes from {first} to {second}.")
    return " ".join([*said, own])


def departure_sentences(model: Model, term: Term, klass: int, found: PairDeparture) -> list[str]:
    """Say how real rows differ from what the pair suggests, and then why."""
    assert term.predicted is not None and term.observed is not None
    side, cells = found.side, (found.here, found.there)
    here, there = (_where(model, term, side, cell[side]) for cell in cells)
    predicted, observed = (
        [amount_text(model, float(means[cell][klass]), 3) for cell in cells]
        for means in (term.predicted, term.observed)
    )
    chance = (
        per_exposure(model) if not model.predicts_chances else f" for {outcome_name(model, klass)}"
    )
    said = [
        "The pair's own table does not tell the whole story.",
        f"Where {_where(model, term, 1 - side, found.here[1 - side])}, the whole model predicts "
        f"{predicted[0]}{chance} if {here}, and {predicted[1]} if {there} (observed: {observed[0]} "
        f"and {observed[1]}). This pair and its two features alone would give "
        f"{amount_text(model, found.implied, 3)} in place of {predicted[0]}.",
    ]
    if found.alike:
        alike = (_where(model, term, side, position) for position in found.alike)
        said.append(f"The same goes if {' or '.join(alike)}.")
    if found.through is None:
        return [*said, "Those rows differ in other features too."]
    first, *others = (model.title(model.features[one.feature].name) for one in found.causes)
    varied = model.title(model.features[term.features[side]].name)
    why = f"The difference is {'partly ' * bool(others)}in {model.term_titles[found.through]}"
    if found.causes[0].is_tied:
        why += f", as {first} changes together with {varied}."
        why += f" Those rows differ in {' and '.join(others)} too." * bool(others)
    else:
        why += f": those rows also differ in {listing([first, *others])}."
    return [*said, why]


def degrees_text(found: PlaceMap, row: int, column: int) -> str:
    """Name the middle of a cell, as in "37.8°N, 122.4°W", in as many decimals as cells differ."""

    def text(edges: np.ndarray, at: int, signs: str) -> str:
        middle = (edges[at] + edges[at + 1]) / 2
        decimals = int(np.clip(np.ceil(-np.log10(edges[at + 1] - edges[at])), 0, 6))
        return f"{abs(middle):.{decimals}f}°{signs[int(middle < 0)]}"

    return f"{text(found.latitudes, row, 'NS')}, {text(found.longitudes, column, 'EW')}"


def map_sentence(model: Model, found: PlaceMap, klass: int) -> str:
    """Say how much the place matters, and where it adds and takes the most."""
    cells = found.cells
    solid = cells[cells["rows"] >= min(THIN_ROWS, cells["rows"].median())]
    high, low = (
        f"{degrees_text(found, row, column)} ({change_text(model, float(f'{effect:.2g}'))})"
        for row, column, effect in solid.sort_values("effect")
        .iloc[[-1, 0]][["row", "column", "effect"]]
        .itertuples(index=False)
    )
    usual = float(np.average(cells["effect"].abs(), weights=cells["rows"]))
    return (
        f"The place moves {moved_thing(model, klass)}{per_exposure(model)} by about "
        f"{_about(model, usual)} on average. Its effect is highest near {high}, and lowest near "
        f"{low}."
    )
