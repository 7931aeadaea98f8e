"""The public questions about a fitted estimator. None of them changes it.

`sample_weight`, `init_score` and `groups` mean what they do in `fit`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ebm_engine.data import Rows, draw_folds, find_column
from ebm_engine.editing import revised, same_pairs
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.estimators.labelled_rows import labelled_rows
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.evaluation import DataCheck, Performance, best_cutoff, check_frame, find_all
from ebm_engine.explain import Counterfactual, find_counterfactuals
from ebm_engine.model import Finding, Target, checked_cutoff
from ebm_engine.scoring import Predictions
from ebm_engine.studies import (
    Comparison,
    Tuning,
    compare_learners,
    search_settings,
    simplify_by_steps,
)
from ebm_engine.training import TrainingSettings, train


def _refitting(ebm: Any, *arrays: Any) -> tuple[Rows, TrainingSettings]:
    """Give the rows that have weight, and the settings that fit the estimator again on them."""
    rows, _ = labelled_rows(ebm, *arrays)
    return rows.take(rows.weights_or_ones > 0), ebm._settings()


def diagnose(ebm: Any, X: Any, y: Any) -> list[Finding]:
    """What looks wrong in the training rows or the model, the most serious first."""
    rows, _ = labelled_rows(ebm, X, y, for_metrics=False)
    if (name := getattr(y, "name", None)) is not None:
        rows = replace(rows, schema=replace(rows.schema, target=Target.of(str(name), rows.classes)))
    return find_all(fitted_model(ebm), rows)


def evaluate(
    ebm: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
) -> Performance:
    """How the estimator does on these rows, which it should not have been trained on."""
    return Performance(
        fitted_model(ebm), *labelled_rows(ebm, X, y, sample_weight, init_score, groups)
    )


def check_data(ebm: Any, X: Any) -> DataCheck:
    """How new rows differ from the training rows. It needs the model alone, not those rows."""
    return check_frame(fitted_model(ebm), X)


def suggest_cutoff(
    ebm: Any,
    X: Any,
    y: Any,
    *,
    costs: tuple[float, float] | None = None,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
) -> float:
    """The cut-off with the best F1, by out-of-bag predictions of a refit on these training rows.

    With `costs`, those of a false positive and of a false negative, it is the cheapest one.
    """
    checked_cutoff(own := fitted_model(ebm), 0.5)
    rows, settings = _refitting(ebm, X, y, sample_weight, init_score, groups)
    fit = train(rows, replace(settings, **same_pairs(own)))
    scores = fit.bags().changed(lambda bag: revised(bag, own.revisions)).out_of_bag(rows)
    if scores is None:
        raise ParameterError(
            "A cut-off needs out-of-bag predictions, so validation_size must be above 0."
        )
    return best_cutoff(
        rows.codes == 1, Predictions(own, scores).probabilities[:, 1], rows.weights_or_ones, costs
    )


def counterfactuals(
    ebm: Any,
    row: Any,
    goal: Any = None,
    *,
    features: Sequence[str] | None = None,
    most: int = 5,
    init_score: Any = None,
) -> list[Counterfactual]:
    """The smallest changes found, of up to four `features`, that bring one row to the goal.

    `goal` is a class (by default, the other of two), a probability of the second of two classes, or
    a number to reach. New values are ones that training saw. The list is empty if nothing works.
    """
    model = fitted_model(ebm)
    frame = ebm._frame(row.to_frame().T if isinstance(row, pd.Series) else row)
    if len(frame) != 1:
        raise DataError(f"row must be a table of one row, but it has {len(frame):,}.")
    named = [features] if isinstance(features, str) else features
    allowed = list(frame) if named is None else [find_column(name, frame) for name in named]
    return find_counterfactuals(model, frame, goal, allowed, most, ebm._offset(row, 1, init_score))


def compare(
    ebm: Any,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
) -> Comparison:
    """Cross-validate the estimator's settings, with and without pairs, beside other learners."""
    rows, settings = _refitting(ebm, X, y, sample_weight, init_score, groups)
    return compare_learners(rows, settings, draw_folds(rows, folds), lambda _: None)


def tune(
    ebm: Any,
    X: Any,
    y: Any,
    *,
    seconds: float = 60,
    trials: int | None = None,
    folds: int = 3,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
) -> Tuning:
    """Search with Optuna for settings with a lower cross-validated loss, until either limit."""
    rows, settings = _refitting(ebm, X, y, sample_weight, init_score, groups)
    return search_settings(rows, settings, seconds, trials, lambda _: False, folds)


def simplify(
    ebm: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Ever smaller models, a line each, with their out-of-bag `loss`.

    Pass a line's `params` to `set_params` and fit again to get that model.
    """
    rows, settings = _refitting(ebm, X, y, sample_weight, init_score, groups)
    return simplify_by_steps(rows, settings, lambda _: False)
