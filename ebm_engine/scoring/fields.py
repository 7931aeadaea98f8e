"""What a JSON row must hold for a model, and a typical one."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from ebm_engine.arrays import Ints
from ebm_engine.data import WEEKDAYS
from ebm_engine.model import DerivedColumn, Feature, Model
from ebm_engine.text import CLOCK_KINDS, clock_text, date_text


def describe_fields(model: Model) -> list[dict[str, Any]]:
    """Give each original column's name and type, and what training saw in it, ready for JSON."""
    features = {model.features[i].name: model.features[i] for i in model.used_features}
    fields = []
    for column in model.needed_columns:
        is_exposure, feature = column == model.schema.exposure, features.get(column.name)
        field: dict[str, Any] = {
            "name": column.name,
            "type": column.kind.value,
            "nullable": not is_exposure,
        }
        if feature and not feature.has_levels:
            ends = feature.lowest[0], feature.highest[-1]
            field["training_range"] = [_json_value(feature.kind, float(end)) for end in ends]
        details = {
            "levels": feature and list(feature.levels),
            "unit": column.unit,
            "missing_values": list(column.missing),
            "parts": [derived.part for derived in model.derived_from(column)],
            "formulas": {
                name: formula.text
                for name, formula in model.used_formulas.items()
                if column.name in formula.columns
            },
            "exposure": is_exposure,
        }
        fields.append(field | {key: detail for key, detail in details.items() if detail})
    return fields


def example_row(model: Model) -> dict[str, Any]:
    """Make a typical row, ready for JSON.

    It has each number near its median, the commonest levels, and an exposure of 1.
    """
    typical = _typical_in_formulas(model) | {
        model.features[position].name: _typical(model.features[position], *counts)
        for position, counts in model.training_counts.items()
    }
    if model.schema.exposure:
        typical[model.schema.exposure.name] = 1
    return {
        column.name: typical[column.name]
        if column.name in typical
        else _date_with(model.derived_from(column), typical)
        for column in model.needed_columns
    }


def _typical_in_formulas(model: Model) -> dict[str, Any]:
    schema = model.schema
    return {
        column.name: _json_value(column.kind, value) if isinstance(value, float) else value
        for name in model.used_formulas
        for column, value in zip(
            schema.sources_of(name), schema.derived_by_name[name].typical, strict=True
        )
    }


def _json_value(kind: str, number: float) -> Any:
    if kind == "date":
        return date_text(number).replace(" ", "T")
    if kind in CLOCK_KINDS:
        return clock_text(number, kind)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _typical(feature: Feature, axis: Ints, counts: Ints) -> Any:
    if not (present := counts[1:]).any():
        return None
    median = present.cumsum().searchsorted(present.sum() / 2)
    first_bin = int(np.argmax(axis == 1 + (present.argmax() if feature.has_levels else median)))
    if feature.has_levels:
        return feature.levels[first_bin - 1]
    return _json_value(feature.kind, float(feature.lowest[first_bin - 1]))


def _date_with(derived: Sequence[DerivedColumn], typical: dict[str, Any]) -> str:
    """Make up a date with the typical parts, for a column of which the model uses only parts."""
    parts = {one.part: typical[one.name] for one in derived if typical[one.name] is not None}
    weekday = WEEKDAYS.index(parts.pop("weekday", WEEKDAYS[0]))
    day = datetime(
        int(parts.get("year", 2024)), int(parts.get("month", 1)), 1, int(parts.get("hour", 0))
    )
    day += timedelta(days=(weekday - day.weekday()) % 7)
    return day.isoformat().removesuffix("T00:00:00")
