"""The axis on which a main effect is measured, and the marks for what runs off it."""

from math import floor, log10
from typing import Any

import numpy as np

from dashboard.charts.effects import EffectScale
from dashboard.charts.sharing import shared
from dashboard.charts.theme import QUIET, axis, hover
from dashboard.charts.ticks import round_numbers
from ebm_engine.arrays import Floats, Ints
from ebm_engine.explain import default_reference, range_without_tails, reader_effects, solid_bins
from ebm_engine.model import Term
from ebm_engine.text import number_text

OFF_SCALE_NAME = "Off the scale, on few rows"
_MOST_TICKS = 7
_TICKS_IN_A_DECADE = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3))


def effect_range(scale: EffectScale, bins: Ints) -> tuple[float, float]:
    """Give a range with these effects, and as much of the band as leaves them readable."""
    view, is_solid, (score, lower, upper) = scale.view, scale.solid[bins], scale.effects
    scores = np.append(score[bins], 0)
    ends = [*range_without_tails(scores, np.append(is_solid, True))]
    if view.before is not None:
        ends += view.before.scores[bins, scale.klass].tolist()
    if view.shared:
        mains = (term for term in scale.model.terms if not term.is_pair)
        ends += [end for term in mains for end in _usual_range(scale, term)]
    low, high = min(ends), max(ends)
    if not view.shared and len(banded := bins[is_solid & ~np.isnan(upper[bins])]):
        typical = np.average((upper - score)[banded], weights=scale.term.counts[banded] + 1e-9)
        room = max(high - low, 2 * float(typical))
        low = max(min(lower[banded].min(), low), low - room)
        high = min(max(upper[banded].max(), high), high + room)
    margin = 0.06 * (high - low) or 1.0
    return float(low - margin), float(high + margin)


def _usual_range(scale: EffectScale, term: Term) -> tuple[float, float]:
    """Give the range that any main effect has in this view, against its default reference."""
    model, view = scale.model, scale.view
    reference = None if view.reference is None else default_reference(model, term).bin
    scores = reader_effects(model, term, scale.klass, reference).score
    is_solid = solid_bins(model.features[term.features[0]], term) | (not view.cut_tails)
    is_seen = term.counts > 0
    return range_without_tails(np.append(scores[is_seen], 0), np.append(is_solid[is_seen], True))


def effect_axis(scale: EffectScale, ends: tuple[float, float], **more: Any) -> dict[str, Any]:
    span = [scale.pointed_at(end) for end in ends]
    if not scale.is_ratio:
        return axis(scale.axis_title, range=span, **more)
    ticks = ratio_ticks(*scale.place(ends))
    labels = {"tickvals": ticks, "ticktext": [f"×{number_text(tick)}" for tick in ticks]}
    return axis(scale.axis_title, type="log", range=span, **labels, **more)


def ratio_ticks(low: float, high: float) -> list[float]:
    """Choose round ratios between these two: evenly spaced if they are close, or else by decade."""
    if high < 3 * low:
        return round_numbers(low, high, _MOST_TICKS)
    powers = range(floor(log10(low)), int(log10(high)) + 1)
    for steps in _TICKS_IN_A_DECADE:
        ticks = [tick for tick in _in_decades(steps, powers) if low <= tick <= high]
        if len(ticks) <= _MOST_TICKS:
            return ticks
    stride = 1 + len(powers) // (_MOST_TICKS + 2)
    return [10.0**power for power in powers if not power % stride and low <= 10.0**power <= high]


@shared
def _in_decades(steps: tuple[float, ...], powers: range) -> list[float]:
    return [float(f"{step}e{power}") for power in powers for step in steps]


def off_scale_marks(
    scale: EffectScale, bins: Ints, places: Floats, ends: tuple[float, float], way: str
) -> list[dict[str, Any]]:
    """Point outwards at each effect beyond `ends`. `way` is the effect's axis, "x" or "y"."""
    scores = scale.effects.score[bins]
    if not (is_off := (scores < ends[0]) | (scores > ends[1])).any():
        return []
    lower, higher = ("left", "right") if way == "x" else ("down", "up")
    symbols = [f"triangle-{higher if score > ends[1] else lower}" for score in scores[is_off]]
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "name": OFF_SCALE_NAME,
            way: scale.place(np.clip(scores[is_off], *ends)),
            "y" if way == "x" else "x": places[is_off].tolist(),
            "marker": {"color": QUIET, "size": 10, "symbol": symbols},
            "cliponaxis": False,
            **hover(scale.hover_texts(bins[is_off])),
        }
    ]
