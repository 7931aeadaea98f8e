"""The controls that choose some of a feature's values. A pair uses two sets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import dcc, html

from dashboard.ui.components.controls import field, menu, options, ticks
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.typed import typed_value
from ebm_engine.editing import span_of
from ebm_engine.model import MISSING, ONLY_MISSING, Feature, Model, Span, axis_title, shown_value
from ebm_engine.text import natural_order, unabridged_text, value_text

PARTS = ("low", "high", "levels", "missing")
CONTROLS = [f"span{side}-{part}" for side in (0, 1) for part in PARTS]
Typed = Mapping[str, Any]


def fields(side: int) -> html.Div:
    def end(part: str, label: str, hint: str) -> html.Div:
        # No debounce: a tool pressed straight after typing would act on the range before.
        box = dcc.Input("", id=f"span{side}-{part}", placeholder=hint, autoComplete="off")
        return field(label, box)

    levels = menu(
        f"span{side}-levels", [], [], multi=True, clearable=True, searchable=True, placeholder="All"
    )
    parts = [
        html.Strong(id=f"span{side}-name", className="span-name"),
        end("low", "From", "The lowest"),
        end("high", "To", "The highest"),
        field("Levels", levels, wide=True, hidden=True),
        ticks(f"span{side}-missing", {"missing": "Missing values"}),
    ]
    named: dict[str, Any] = {"role": "group", "aria-labelledby": f"span{side}-name"}
    # The editor gives them a scope for each term, when it learns the term.
    return html.Div(
        not_kept(parts), id=f"span{side}", className="toolbar", hidden=side > 0, **named
    )


def typed_values(dependency: Any) -> list[dict[str, Any]]:
    """Make an Input or a State for each control, so a callback gets a `Typed` for each side."""
    return [{part: dependency(f"span{side}-{part}", "value") for part in PARTS} for side in (0, 1)]


def properties(side: int, model: Model, position: int) -> dict[str, dict[str, Any]]:
    """Give each control the properties that suit it to this feature."""
    feature = model.features[position]
    order = feature.levels if feature.kind == "ordinal" else natural_order(feature.levels)
    by_part: dict[str, dict[str, Any]] = {
        "name": {"children": axis_title(model, feature.name)},
        "levels": {
            "options": options({one: shown_value(model, feature.name, one) for one in order})
        },
    }
    by_part |= {
        f"{part}-field": {"hidden": feature.has_levels != (part == "levels")} for part in PARTS[:3]
    }
    return {f"span{side}-{part}": changes for part, changes in by_part.items()}


def as_typed(feature: Feature, bins: Sequence[int]) -> Typed:
    """Give each control the value that shows these bins as chosen."""
    values = sorted(set(bins) - {MISSING})
    ends = ["", ""]
    if values and not feature.has_levels:
        ends = [
            _end_text(feature, feature.lowest, values[0]),
            _end_text(feature, feature.highest, values[-1]),
        ]
    levels = [feature.levels[found - 1] for found in values if feature.has_levels]
    return dict(zip(PARTS, (*ends, levels, ["missing"] * (MISSING in bins)), strict=True))


def _end_text(feature: Feature, ends: Any, found: int) -> str:
    """Write the bin's end in as few digits as stay in that bin, and reach its training values."""
    if feature.kind != "continuous":
        return value_text(ends[found - 1], feature.kind)

    def fits(value: float) -> bool:
        low, high = feature.lowest[found - 1], feature.highest[found - 1]
        reaches = value <= high if ends is feature.lowest else value >= low
        return bool(reaches and np.searchsorted(feature.cuts, value, side="right") == found - 1)

    texts = (unabridged_text(ends[found - 1], digits) for digits in range(4, 18))
    return next(text for text in texts if fits(float(text.replace(",", ""))))


def typed_span(feature: Feature, typed: Typed) -> Span | None:
    """Return None if nothing is chosen."""
    missing = bool(typed["missing"])
    if feature.has_levels:
        return (
            Span(levels=tuple(typed["levels"]), missing=missing)
            if typed["levels"] or missing
            else None
        )
    texts = [(typed[end] or "").strip() or None for end in ("low", "high")]
    if not any(texts):
        return ONLY_MISSING if missing else None
    ends = [
        typed_value(label, text, feature.kind) if text else None
        for label, text in zip(("From", "To"), texts, strict=True)
    ]
    span = span_of(feature, ends, needs_rows=True)
    return Span(span.low, span.high, missing=missing)
