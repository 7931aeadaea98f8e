"""Experiments that train a stored model again by its recipe: on all its rows, or on others."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from ebm_engine.data import formula_doubts, rows_by_recipe
from ebm_engine.errors import ParameterError, warn
from ebm_engine.model import (
    CLASSIFICATION,
    REGRESSION,
    HoldoutMetrics,
    Model,
    Provenance,
    Recipe,
    TrainingFile,
    class_names,
    installed_versions,
    table_hash,
)
from ebm_engine.studies.experiment import (
    Experiment,
    measured,
    roles_of,
    split_rows,
    usable_rows,
    with_declared_types,
    with_formulas_of,
)
from ebm_engine.studies.retraining import Reshaping, train_again
from ebm_engine.training import Observer, TrainingSettings


def settings_of(model: Model) -> TrainingSettings:
    """Give the settings that trained a model. Those of a later release are left out."""
    known = {one.name for one in fields(TrainingSettings)}
    given = {name: one for name, one in model.settings.items() if name in known}
    if isinstance(types := given.get("feature_types"), Mapping):  # some may be of no feature
        only_in_formulas = set(model.input_names) - {feature.name for feature in model.features}
        given["feature_types"] = {k: one for k, one in types.items() if k not in only_in_formulas}
    return TrainingSettings(**given)


def recipe_of(model: Model) -> Recipe:
    """Give the model's recipe. One that was fitted in Python gets the recipe that says the same."""
    if model.recipe:
        return model.recipe
    if model.target_name is None or not model.schema.by_name or model.schema.needs_init_score:
        lacks = "needs an init_score" if model.schema.needs_init_score else "has unnamed columns"
        raise ParameterError(
            f"This model {lacks}, so a file cannot train it again. Use retrain or band in Python."
        )
    formulas = {name: formula.text for name, formula in model.schema.formulas.items()}
    return Recipe(
        model.target_name,
        REGRESSION if model.classes is None else CLASSIFICATION,
        tuple(one.name for one in model.features if one.name not in formulas),
        positive=(class_names(model)[1],) if model.is_binary else (),
        formulas=tuple(formulas.items()),
        event=None if (event := model.schema.target.event) is None else event.name,
        event_level=model.schema.target.event_level,
    )


def run_again(
    frame: pd.DataFrame,
    model: Model,
    settings: TrainingSettings,
    file: TrainingFile,
    reshaping: Reshaping,
    observer: Observer | None = None,
) -> Experiment:
    """Train the model again on a table, and measure on a fifth of its rows."""
    recipe = recipe_of(model)
    settings = with_formulas_of(recipe, settings)
    every, usable, test, left_out = split_rows(frame, recipe, settings, file, model)
    for doubt in formula_doubts(every.schema, frame):
        warn(doubt)
    new, bags = train_again(model, every.take(usable & ~test), settings, reshaping, observer)
    new = _recorded(new, recipe, frame, HoldoutMetrics(left_out=left_out))
    return measured(Experiment(new, every, roles_of(usable, test), bags))


def refit_on_all_rows(
    frame: pd.DataFrame, model: Model, settings: TrainingSettings, observer: Observer | None
) -> Experiment:
    """Train again with the model's schema, pairs, edits and cut-off, and keep its test metrics."""
    assert model.recipe and model.schema.training_file and model.test_metrics
    every = rows_by_recipe(frame, model.recipe, model.schema.training_file)
    every = replace(every, schema=replace(every.schema, columns=model.schema.columns))
    usable, _ = usable_rows(every, model.recipe)
    settings = with_formulas_of(model.recipe, settings)
    new, bags = train_again(model, every.take(usable), settings, Reshaping(), observer)
    new = _recorded(new, model.recipe, frame, replace(model.test_metrics, before_refit=True))
    return measured(Experiment(new, every, roles_of(usable, np.zeros_like(usable)), bags))


def _recorded(model: Model, recipe: Recipe, frame: pd.DataFrame, metrics: HoldoutMetrics) -> Model:
    provenance = Provenance(installed_versions(), table_hash(frame))
    return replace(
        with_declared_types(model), recipe=recipe, test_metrics=metrics, provenance=provenance
    )
