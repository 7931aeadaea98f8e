"""Train by a recipe and measure on the test rows: what `ebm train` and the Train page both do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import (
    LeftOut,
    Rows,
    checked_formulas,
    choose_test_rows,
    formula_doubts,
    rows_by_recipe,
)
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.evaluation import experience_of, find_all, lift_table, measure, risk_calibration
from ebm_engine.model import (
    REGRESSION,
    Fifths,
    HoldoutMetrics,
    Model,
    Provenance,
    Recipe,
    TrainingFile,
    checked_cutoff,
    installed_versions,
    table_hash,
    with_suggested_groups,
    worded_like,
)
from ebm_engine.scoring import Outputs, score_rows
from ebm_engine.studies.chosen_link import check_chosen_link
from ebm_engine.text import as_number, listing
from ebm_engine.training import (
    BagModels,
    Observer,
    TrainingSettings,
    check_training,
    extreme_targets,
    heaviest_rows,
    ignored_classes,
    loss_for,
    make_choices,
    plan_terms,
    train,
    with_present_hazard,
    with_spread,
)

TRAINING, TEST, LEFT_OUT = ROLES = ("training", "test", "left out")
_LEAST_ROWS = 10


@dataclass(frozen=True)
class Experiment:
    """An Experiment is a trained model with its rows and its bags.

    `rows` is the whole table, and `roles` each row's position in ROLES. `measured` fills in
    `out_of_bag`, the training rows' scores from the bags that left them out.
    """

    model: Model
    rows: Rows
    roles: Ints
    bags: BagModels
    out_of_bag: Floats | None = None

    def part(self, role: str) -> Rows:
        return self.rows.take(self.roles == ROLES.index(role))


def check_request(recipe: Recipe, settings: TrainingSettings) -> None:
    """Refuse what is wrong whatever the rows are."""
    if recipe.task == REGRESSION:
        loss = loss_for(settings, None)
        if loss.is_survival != (recipe.event is not None):
            raise ParameterError("The objective 'cox' and an event column go only with each other.")
        if recipe.exposure and loss.link.is_additive and not settings.chooses_link:
            raise ParameterError("An exposure needs the Poisson, gamma or Tweedie objective.")
    if settings.intervals and (recipe.task != REGRESSION or recipe.event is not None):
        raise ParameterError("Only a model that predicts a number has prediction intervals.")
    if settings.horizon is not None and recipe.event is None:
        raise ParameterError("Only a model of a time to an event has a horizon.")
    plan_terms(_asked(recipe, settings).feature_names, settings, recipe.task != REGRESSION)


def _asked(recipe: Recipe, settings: TrainingSettings, columns: Iterable[str] = ()) -> Recipe:
    """Put the settings' formulas, if they give any, in the place of the recipe's."""
    if settings.seeks_formulas or settings.formulas in (None, dict(recipe.formulas)):
        return recipe
    return recipe.with_formulas(checked_formulas(settings.formulas, columns))


def with_formulas_of(recipe: Recipe, settings: TrainingSettings) -> TrainingSettings:
    return replace(settings, formulas=dict(recipe.formulas) or None)


def check_experiment(
    frame: pd.DataFrame, recipe: Recipe, settings: TrainingSettings, file: TrainingFile
) -> None:
    """Refuse what `run_experiment` would, without training."""
    every, usable, test, _ = split_rows(frame, recipe, settings, file)
    check_training(every.take(usable & ~test), settings, loss_for(settings, every.classes))


def split_rows(
    frame: pd.DataFrame,
    recipe: Recipe,
    settings: TrainingSettings,
    file: TrainingFile,
    earlier: Model | None = None,
) -> tuple[Rows, Flags, Flags, dict[str, int]]:
    """Give every row, mark the usable ones and the test rows, and count those left out.

    The rows must suit any `earlier` model that is to be trained again on them.
    """
    check_request(recipe, settings)
    every = rows_by_recipe(frame, _asked(recipe, settings, frame.columns), file)
    usable, left_out = usable_rows(every, recipe)
    rows, test = every.take(usable), np.zeros(len(frame), bool)
    if earlier:
        check_chosen_link(earlier, settings, rows.values)
    if rows.classes is None:
        loss_for(settings, None).check_target(rows.values)
    elif ignored := ignored_classes(settings.class_weight, rows.classes):
        raise ParameterError(f"class_weight is 0 for {listing(ignored)}. Leave those rows out.")
    splitters = frame[list({recipe.target, recipe.group, recipe.time} - {None})]
    test[usable] = choose_test_rows(splitters[usable], rows, recipe)
    return every, usable, test, left_out


def run_experiment(
    frame: pd.DataFrame,
    recipe: Recipe,
    settings: TrainingSettings,
    file: TrainingFile,
    observer: Observer | None = None,
    cutoff: float = 0.5,
    like: Model | None = None,
    suggests: bool = False,
) -> Experiment:
    """Train on a table that was read as `file` says, and measure on a fifth of its rows.

    The model takes over the captions and groups of the one that it is `like`. With `suggests`, its
    trials list the formulas that it would gain by.
    """
    every, usable, test, left_out = split_rows(frame, recipe, settings, file)
    recipe = _asked(recipe, settings)
    rows = every.take(usable & ~test)
    settings, trials = make_choices(rows, settings, observer, suggests, every.values[test])
    if trials and settings.seeks_formulas:
        found = {one.name: one.text for one in trials.formulas}
        recipe = recipe.with_formulas(dict(recipe.formulas) | found)
        every = rows_by_recipe(frame, recipe, file)
        rows = every.take(usable & ~test)
        settings = settings.padded(len(recipe.feature_names) - len(found), len(found))
    for doubt in formula_doubts(every.schema, frame):
        warn(doubt)
    fit = train(rows, with_formulas_of(recipe, settings), observer)
    model = with_spread(fit.model, rows, fit.out_of_bag, fit.left_out, settings)
    model = replace(
        with_declared_types(worded_like(model, like) if like else model),
        cutoff=cutoff,
        trials=trials,
        recipe=recipe,
        test_metrics=HoldoutMetrics(left_out=left_out),
        provenance=Provenance(installed_versions(), table_hash(frame)),
    )
    return measured(Experiment(model, every, roles_of(usable, test), fit.bags()))


def with_declared_types(model: Model) -> Model:
    """Record the types that a clone of the estimator could not tell from a plain frame."""
    given = model.settings["feature_types"]
    declared = {
        column.name: column.feature_type
        for column in model.schema.columns
        if column.name in model.levels_by_name
        and (column.order or any(map(_is_number, model.levels_by_name[column.name])))
    }
    only_in_formulas = set(model.input_names) - {feature.name for feature in model.features}
    declared |= dict.fromkeys(sorted(only_in_formulas), "ignore")
    if not declared or not isinstance(given, Mapping | None):
        return model
    return replace(
        model, settings={**model.settings, "feature_types": {**declared, **(given or {})}}
    )


def _is_number(level: str) -> bool:
    return as_number(level) is not None


def measured(experiment: Experiment) -> Experiment:
    """Bring the experiment's findings and metrics up to date. A refit keeps its test metrics."""
    training, test = experiment.part(TRAINING), experiment.part(TEST)
    model = with_present_hazard(experiment.model, training)
    scores = experiment.bags.out_of_bag(training)
    metrics = model.test_metrics or HoldoutMetrics()
    if not metrics.before_refit:
        metrics = replace(on_test_rows(model, training, test), before_edits=False)
    if scores is not None:
        loss = model.loss.measure(training.target, scores, training.weights)
        metrics = replace(metrics, validation_loss=loss)
    used = experiment.roles != ROLES.index(LEFT_OUT)
    is_training = experiment.roles[used] == ROLES.index(TRAINING)
    findings = tuple(find_all(model, experiment.rows.take(used), is_training))
    model = replace(model, test_metrics=metrics, findings=findings)
    return replace(experiment, model=_observed_again(model, training), out_of_bag=scores)


def _observed_again(model: Model, training: Rows) -> Model:
    """Measure what an edit has dropped, and the groups that training did not know of."""
    if not model.influences:
        return _without_extremes(model, training).observed_by(model)
    return training.measuring_groups(model) if with_suggested_groups(model).schema.groups else model


def with_cutoff(model: Model, cutoff: float, training: Rows, test: Rows) -> Model:
    """Return the model with this cut-off, and with its test metrics brought up to date."""
    model = replace(model, cutoff=checked_cutoff(model, cutoff))
    return replace(model, test_metrics=on_test_rows(model, training, test))


def roles_of(usable: Flags, test: Flags) -> Ints:
    positions = [ROLES.index(TEST), ROLES.index(TRAINING)]
    return np.select([test, usable], positions, ROLES.index(LEFT_OUT)).astype(np.int8)


def usable_rows(rows: Rows, recipe: Recipe) -> tuple[Flags, dict[str, int]]:
    """Mark the rows that can be learned from, and count the others by their fault."""
    if rows.weights is not None and (wrong := ((rows.weights < 0) | np.isinf(rows.weights)).sum()):
        raise DataError(
            f"The weight {recipe.weight!r} is negative or infinite in {wrong:,} row(s)."
        )
    usable = (left_out := LeftOut()).usable(rows)
    if usable.sum() < _LEAST_ROWS:
        raise DataError(
            f"Only {usable.sum()} row(s) can be used. "
            f"Training and testing need {_LEAST_ROWS} or more."
        )
    return usable, dict(left_out.faults)


def on_test_rows(model: Model, training: Rows, test: Rows) -> HoldoutMetrics:
    """Measure the model and the baseline on the test rows.

    The baseline is having no model: the training rows' mean, or their classes' shares.
    """
    earlier = model.test_metrics or HoldoutMetrics()
    metrics = replace(earlier, training_rows=len(training), test_rows=len(test))
    if not len(test):
        return metrics
    usual = _without_extremes(model, training)
    constant = model.loss.baseline(usual.target, usual.weights, usual.offset)
    own, baseline = (
        score_rows(one, test) for one in (model, replace(model, terms=(), intercept=constant))
    )
    return replace(
        metrics,
        model=measure(test, own),
        baseline=measure(test, baseline),
        fifths=_fifths(test, own),
    )


def _fifths(test: Rows, outputs: Outputs) -> Fifths | None:
    if outputs.model.is_survival:
        lines = risk_calibration(test, outputs, 5).iloc[[0, -1]]
        (lowest, highest), is_apart = (
            lines["observed"],
            lines["observed_lower"].iloc[1] > lines["observed_upper"].iloc[0],
        )
        return Fifths(lowest, highest, bool(is_apart)) if np.isfinite(lowest + highest) else None
    if outputs.model.is_multiclass:
        return None
    bands = lift_table(experience_of(test, outputs, int(outputs.model.is_binary)), 5)
    rates = bands[["actual", "actual_lower", "actual_upper"]].div(bands["exposure"], axis=0)
    (lowest, _, at_most), (highest, at_least, _) = rates.iloc[[0, -1]].to_numpy().tolist()
    return Fifths(lowest, highest, at_least > at_most) if np.isfinite(lowest + highest) else None


def _without_extremes(model: Model, rows: Rows) -> Rows:
    """Leave out the rows that training sets aside, which would make the baseline easy to beat."""
    if model.settings.get("outliers") != "auto":
        return rows

    def without(positions: Ints) -> Rows:
        return rows.take(np.delete(np.arange(len(rows)), positions)) if len(positions) else rows

    rows = without(heaviest_rows(rows, model.loss)[0])
    if model.classes is not None:
        return rows
    return without(extreme_targets(rows, model, score_rows(model, rows).scores).isolated)
