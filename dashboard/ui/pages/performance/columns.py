"""The data set's columns, as a menu offers them."""

from collections.abc import Iterable

from ebm_engine.model import Model


def column_choices(model: Model, names: Iterable[str]) -> dict[str, str]:
    known = {feature.name for feature in model.features}
    known |= {column.name for column in model.needed_columns}
    return {name: model.title(name) + " (not in the model)" * (name not in known) for name in names}
