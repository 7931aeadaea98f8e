"""The schema of a model that was stored without one, as far as its recipe tells."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ebm_engine.arrays import Labels
from ebm_engine.model.features import Feature
from ebm_engine.model.read_options import ColumnRule, TrainingFile
from ebm_engine.model.recipe import Recipe
from ebm_engine.model.schema import Column, ColumnKind, Schema, Target, Threshold, table_schema
from ebm_engine.text import as_number, level_key

_BETWEEN_LEVELS = re.compile(", | or ")


def inferred_schema(
    features: Sequence[Feature],
    classes: Labels | None,
    target_name: str | None,
    by_name: bool,
    recipe: Recipe | None,
    file: TrainingFile | None,
) -> Schema:
    if recipe is None or file is None:
        schema = Schema(target=Target.of(target_name, classes), by_name=by_name)
    else:

        def typed(name: str) -> Column:  # `with_features` corrects the kind
            order = file.options.columns.get(name, ColumnRule()).order
            return Column(name, ColumnKind.NUMBER, order=order)

        schema = table_schema(recipe, file, _target(recipe, file, classes), typed)
    return schema.with_features(features)


def _target(recipe: Recipe, file: TrainingFile, classes: Labels | None) -> Target:
    name, own = recipe.target, Target.of(recipe.target, classes)
    if recipe.threshold is not None:
        threshold = Threshold(recipe.threshold_test, recipe.threshold)
        return Target(Column(name, ColumnKind.NUMBER), threshold=threshold)
    if not recipe.positive:
        return own
    rest, chosen = own.class_of_level
    order = file.options.columns.get(name, ColumnRule()).order
    kind = ColumnKind.NUMBER if name in file.units else ColumnKind.CATEGORY
    grouped = Target(Column(name, kind), dict.fromkeys(recipe.positive, 1))
    # Only the classes' names and any declared order tell of the other levels.
    lowest = rest.removeprefix("below ")
    if chosen == f"{lowest} or above" and (least := as_number(lowest)) is not None:
        return replace(grouped, threshold=Threshold(">=", least))
    if chosen == f"{lowest} or above" or rest == f"not {chosen}":
        others = order
    elif len(set(map(level_key, recipe.positive))) > 1 or " or " in rest:
        others = (*_BETWEEN_LEVELS.split(rest), rest)
    else:  # of two levels, `positive` only sets the order
        return own
    positive = set(map(level_key, recipe.positive))
    negative = {level: 0 for level in others if level_key(level) not in positive}
    return replace(
        grouped,
        class_of_level={**negative, **grouped.class_of_level},
        class_of_others=None if negative else 0,
    )
