"""The original columns that a model needs, and how its recipe turns them into features."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ebm_engine.data import ColumnRule, Habits, ReadOptions, date_part, part_name
from ebm_engine.model import Model
from ebm_engine.scoring.spelling import in_known_spelling

_READ_AS = {"continuous": "number", "date": "date", "nominal": "category", "ordinal": "category"}


@dataclass(frozen=True)
class Source:
    """One original column. Without a `type`, its cells decide, as they did in training.

    `parts` names the features that are taken from a date.
    """

    name: str
    type: str | None
    missing: tuple[str, ...] = ()
    unit: str | None = None
    levels: tuple[str, ...] = ()
    parts: Mapping[str, str] = field(default_factory=dict)

    def columns(self, typed: pd.Series) -> dict[str, pd.Series]:
        """The column as the model knows it, and its parts."""
        if self.type == "category":
            typed = in_known_spelling(typed, self.levels, self.missing)
        parts = {name: date_part(typed, part) for name, part in self.parts.items()}
        return {self.name: typed, **parts}


def role(model: Model, name: str) -> Any:
    """An entry of the recipe, such as "exposure". A model fitted in Python has none."""
    return (model.recipe or {}).get(name)


class Training:
    """How a model's training file was read."""

    def __init__(self, model: Model) -> None:
        reading = role(model, "reading") or {}
        self._model, self._units = model, reading.get("units", {})
        self.options = ReadOptions(**reading.get("options", {}))
        self.habits = Habits(**reading.get("habits", {}))

    def rule(self, name: str) -> ColumnRule:
        return self.options.columns.get(name, ColumnRule())

    def source(self, name: str, kind: str | None, levels: tuple[str, ...] = ()) -> Source:
        return Source(name, kind, self.rule(name).missing, self._units.get(name), levels)

    def needed(self) -> list[Source]:
        """What a prediction takes: the columns behind the features in use, and any exposure."""
        origins = {
            part_name(name, part): (name, part)
            for name, rule in self.options.columns.items()
            if rule.type == "date"
            for part in rule.parts
        }
        sources: dict[str, Source] = {}
        for feature in (self._model.features[i] for i in self._model.used_features):
            if feature.name in origins:
                name, part = origins[feature.name]
                date = sources.get(name) or self.source(name, "date")
                sources[name] = replace(date, parts={**date.parts, feature.name: part})
            elif feature.name not in sources:
                kind = _READ_AS[feature.kind]
                sources[feature.name] = self.source(feature.name, kind, feature.levels)
        if exposure := role(self._model, "exposure"):
            sources[exposure] = self.source(exposure, "number")
        return list(sources.values())
