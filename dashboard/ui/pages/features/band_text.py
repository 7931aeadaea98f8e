"""A feature's edges and special codes as the user types them."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from dashboard.ui.components.typed import typed_value
from ebm_engine import ParameterError
from ebm_engine.model import Feature
from ebm_engine.studies import edge_value
from ebm_engine.text import CLOCK_KINDS, level_name, near_match, value_text

_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def listed_text(feature: Feature, values: Sequence[Any]) -> str:
    is_clock = feature.kind in CLOCK_KINDS
    return "; ".join(
        value_text(one, feature.kind) if is_clock else level_name(one) for one in values
    )


def split_text(label: str, text: str | None) -> list[str]:
    """Split at semicolons or, if there is none, at each comma that a space follows."""
    has_semicolon = ";" in (text := text or "")
    parts = [
        one for part in re.split(";" if has_semicolon else r",\s|,$", text) if (one := part.strip())
    ]
    for part in () if has_semicolon else parts:
        if "," in part and not _THOUSANDS.fullmatch(part):
            raise ParameterError(
                f"{label}: {part!r} could be one value or several. Put a semicolon after each."
            )
    return parts


def typed_values(label: str, text: str | None, feature: Feature) -> list[Any]:
    """Read edges or codes as the `bands` and `special` parameters take them."""
    parts = split_text(label, text)
    if feature.has_levels:
        if unknown := [part for part in parts if part not in feature.levels]:
            hint = near_match(unknown[0], feature.levels)
            raise ParameterError(f"{label}: there is no level {unknown[0]!r}{hint}.")
        return parts
    values = [typed_value(f"Each of the {label.lower()}", part, feature.kind) for part in parts]
    places = feature.numbers(pd.Series(values, dtype=object)).tolist()
    return [edge_value(feature, float(place)) for place in sorted(set(places))]
