"""A model's display names, units and labels, as a check carries them without the model."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ebm_engine.evaluation.performance.segments import relabelled
from ebm_engine.model import Model, class_names, class_titles, with_unit

CLASSES = ""  # no column has this name


def caption_lines(model: Model) -> list[Sequence[Any]]:
    """List the lines of a check's `captions` table."""
    features = [feature.name for feature in model.features]
    titles = dict(zip(model.term_names, model.term_titles, strict=True))
    titles |= {name: model.title(name) for name in features}
    lines: list[Sequence[Any]] = []
    for name, title in titles.items():
        caption = model.schema.caption(name)
        lines += [(name, None, title, caption.unit)] * bool(title != name or caption.unit)
        lines += [(name, code, label, "") for code, label in caption.labels.items()]
    classes = zip(class_names(model), class_titles(model), strict=True)
    return lines + [(CLASSES, name, title, "") for name, title in classes if title != name]


class Captions:
    def __init__(self, table: pd.DataFrame) -> None:
        self._columns = table[table["code"].isna()].set_index("name")
        self._codes = table[table["code"].notna()]

    def title(self, name: str) -> str:
        return str(self._columns["title"].get(name, name))

    def group(self, name: str, label: str) -> str:
        """Write a level or a range of a column with its labels."""
        own = self._codes[self._codes["name"] == name]
        return relabelled(label, dict(zip(own["code"], own["title"], strict=True)))

    def span(self, name: str, ends: str) -> str:
        """Write a range of numbers with their unit."""
        unit = str(self._columns["unit"].get(name, ""))
        return " to ".join(with_unit(end, unit) for end in ends.split(" to "))
