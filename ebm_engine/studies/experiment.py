"""Train by a recipe and measure on the test rows: what `ebm train` and the Train page both do."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import (
    REGRESSION,
    Recipe,
    Rows,
    Target,
    choose_test_rows,
    exposure_offset,
    group_codes,
    make_target,
)
from ebm_engine.editing import revised, same_pairs
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.estimators import fit_rows
from ebm_engine.evaluation import find_all, measure
from ebm_engine.model import (
    BEFORE_EDITS,
    BEFORE_REFIT,
    USUAL_OBJECTIVE,
    Model,
    as_numbers,
    checked_cutoff,
    find_loss,
)
from ebm_engine.training import BagModels, Observer, TrainingSettings, plan_terms

TRAINING, TEST, LEFT_OUT = ROLES = ("training", "test", "left out")
_LEAST_ROWS = 10


@dataclass(frozen=True)
class Experiment:
    """`rows` is the whole table, and `roles` each row's position in ROLES.

    `measured` fills in `out_of_bag`, the training rows' scores from the bags that left them out.
    """

    model: Model
    rows: Rows
    roles: Ints
    bags: BagModels
    out_of_bag: Floats | None = None

    def part(self, role: str) -> Rows:
        return self.rows.take(self.roles == ROLES.index(role))


def check_request(recipe: Recipe, parameters: Mapping[str, Any]) -> None:
    """Refuse what is wrong whatever the rows are."""
    if recipe.task == REGRESSION:
        link = find_loss(parameters.get("objective", USUAL_OBJECTIVE)).link
        if recipe.exposure and link.is_additive:
            raise ParameterError("An exposure needs the Poisson, gamma or Tweedie objective.")
    known = {field.name for field in fields(TrainingSettings)}
    settings = TrainingSettings(
        **{name: value for name, value in parameters.items() if name in known}
    )
    plan_terms(recipe.features, settings, recipe.task != REGRESSION)


def rows_by_recipe(frame: pd.DataFrame, recipe: Recipe) -> Rows:
    """Every row, even if it lacks a target, weight or exposure."""
    target = make_target(frame[recipe.target], recipe)
    return Rows(
        frame[list(recipe.features)],
        recipe.target,
        target.values,
        target.classes,
        as_numbers(frame[recipe.weight], recipe.weight) if recipe.weight else None,
        exposure_offset(frame, recipe.exposure) if recipe.exposure else None,
        group_codes(frame[recipe.group]) if recipe.group else None,
    )


def run_experiment(
    frame: pd.DataFrame,
    recipe: Recipe,
    parameters: Mapping[str, Any],
    reading: Mapping[str, Any] | None = None,
    observer: Observer | None = None,
    cutoff: float = 0.5,
) -> Experiment:
    """`parameters` go to the estimator. `reading` is kept with the model, for scoring new files."""
    check_request(recipe, parameters)
    every = rows_by_recipe(frame, recipe)
    usable, left_out = _usable_rows(every, recipe)
    if every.classes is None:
        find_loss(parameters.get("objective", "rmse")).check_target(every.values[usable])
    test, target = np.zeros(len(frame), bool), Target(every.values[usable], every.classes)
    splitters = frame[list({recipe.target, recipe.group, recipe.time} - {None})]
    test[usable] = choose_test_rows(splitters[usable], target, recipe)
    fit = fit_rows(every.take(usable & ~test), parameters, observer)
    model = replace(
        fit.model,
        cutoff=cutoff,
        recipe={**asdict(recipe), "reading": reading},
        test_metrics={"left_out": left_out},
    )
    roles = _roles(usable, test)
    return measured(Experiment(model, every, roles, fit.bags()))


def refit_on_all_rows(
    frame: pd.DataFrame, model: Model, parameters: Mapping[str, Any], observer: Observer | None
) -> Experiment:
    """With the model's recipe, pairs, edits and cut-off, and the test metrics that it had."""
    stored = dict(model.recipe or {})
    recipe = Recipe(**{name: value for name, value in stored.items() if name != "reading"})
    every = rows_by_recipe(frame, recipe)
    usable, _ = _usable_rows(every, recipe)
    fit = fit_rows(every.take(usable), {**parameters, **same_pairs(model)}, observer)
    refitted = replace(
        revised(fit.model, model.revisions),
        recipe=model.recipe,
        cutoff=model.cutoff,
        purpose=model.purpose,
        test_metrics={**(model.test_metrics or {}), BEFORE_REFIT: True},
    )
    bags = fit.bags().changed(lambda bag: revised(bag, model.revisions))
    return measured(Experiment(refitted, every, _roles(usable, np.zeros_like(usable)), bags))


def measured(experiment: Experiment) -> Experiment:
    """With its findings and metrics brought up to date. A refit keeps the test metrics it has."""
    training, test = experiment.part(TRAINING), experiment.part(TEST)
    model, scores = experiment.model, experiment.bags.out_of_bag(training)
    metrics = dict(model.test_metrics or {})
    if len(test) or "model" not in metrics:
        metrics.pop(BEFORE_EDITS, None)
        metrics |= {"training_rows": len(training), "test_rows": len(test)}
        metrics |= _test_metrics(model, training, test)
    metrics["validation_loss"] = (
        None if scores is None else model.loss.measure(training.target, scores, training.weights)
    )
    model = replace(model, test_metrics=metrics, findings=tuple(find_all(model, training)))
    return replace(experiment, model=model, out_of_bag=scores)


def with_cutoff(model: Model, cutoff: float, training: Rows, test: Rows) -> Model:
    """With its test metrics brought up to date."""
    model = replace(model, cutoff=checked_cutoff(model, cutoff))
    return replace(
        model, test_metrics={**(model.test_metrics or {}), **_test_metrics(model, training, test)}
    )


def _roles(usable: Flags, test: Flags) -> Ints:
    positions = [ROLES.index(TEST), ROLES.index(TRAINING)]
    return np.select([test, usable], positions, ROLES.index(LEFT_OUT)).astype(np.int8)


def _usable_rows(rows: Rows, recipe: Recipe) -> tuple[Flags, dict[str, int]]:
    """The rows that can be learned from, and how many of the others have each fault."""
    faults = {"without a target": ~np.isfinite(rows.values)}
    if rows.weights is not None:
        if wrong := int(((rows.weights < 0) | np.isinf(rows.weights)).sum()):
            raise DataError(
                f"The weight {recipe.weight!r} is negative or infinite in {wrong:,} row(s)."
            )
        faults["without a weight above 0"] = ~(rows.weights > 0)
    if rows.offset is not None:
        faults["without an exposure above 0"] = np.isnan(rows.offset[:, 0])
    usable, counts = np.full(len(rows), True), {}
    for fault, found in faults.items():
        if number := int((found & usable).sum()):
            counts[fault], usable = number, usable & ~found
    if usable.sum() < _LEAST_ROWS:
        raise DataError(
            f"Only {usable.sum()} row(s) can be used. "
            f"Training and testing need {_LEAST_ROWS} or more."
        )
    return usable, counts


def _test_metrics(model: Model, training: Rows, test: Rows) -> dict[str, Any]:
    """The baseline is having no model: the training rows' mean, or their classes' shares."""
    if not len(test):
        return {"model": {}, "baseline": {}}
    scores = test.scores(model)
    constant = model.loss.baseline(training.target, training.weights, training.offset)
    baseline = constant + (np.zeros_like(scores) if test.offset is None else test.offset)
    return {"model": measure(model, test, scores), "baseline": measure(model, test, baseline)}
