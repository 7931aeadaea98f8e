"""A cross-validated search for better settings, under a time budget."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.errors import DataWarning, ParameterError
from ebm_engine.evaluation import mean_estimate
from ebm_engine.studies.folding import USUAL_FOLDS, CrossValidation
from ebm_engine.training import TrainingSettings, loss_for

Trial = dict[str, Any]
_CHOICES: dict[str, list[Any]] = {
    "max_bins": [16, 32, 64, 128, 256, 1024],
    "max_interaction_bins": [8, 16, 32, 64, 128],
    "interactions": ["auto", 0, "0.5x", "1x", "3x", "6x"],
    "binning": ["quantile", "uniform", "quantile_humanized"],
}


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`.

    Attributes
    ----------
    best_params : dict
        What to pass to `set_params`; empty if nothing beat the estimator's own settings.
    trials : DataFrame
        A line for each trial, the estimator's own settings first: `params`, the cross-validated
        `loss`, `seconds`, and whether it `is_measurably_better` than the first.
    """

    best_params: dict[str, Any]
    trials: pd.DataFrame = field(repr=False)


def has_chosen_terms(settings: TrainingSettings) -> bool:
    """Say whether the settings name their terms, as those of a simplified model do.

    They list the pairs, or else they have none and list what to exclude.
    """
    if isinstance(settings.interactions, str | Real | None):
        return not settings.interactions and settings.exclude is not None
    return True


def _suggest(trial: Any, settings: TrainingSettings) -> dict[str, Any]:
    return {
        "learning_rate": float(f"{trial.suggest_float('learning_rate', 0.05, 0.8, log=True):.2g}"),
        "max_leaves": trial.suggest_int("max_leaves", 2, 6),
        "min_samples_leaf": trial.suggest_int("min_samples_leaf", 1, 100, log=True),
        **{
            name: trial.suggest_categorical(name, choices)
            for name, choices in _CHOICES.items()
            if not (name == "interactions" and has_chosen_terms(settings))
        },
    }


def search_settings(
    rows: Rows,
    settings: TrainingSettings,
    seconds: float,
    most_trials: int | None,
    tell: Callable[[list[Trial]], bool],
    folds: int = USUAL_FOLDS,
) -> Tuning:
    """Search for settings with a lower cross-validated loss, within the time budget.

    `tell` hears the trials so far, often, and returns True to stop. The first trial always
    finishes. A later one that is cut short is thrown away.
    """
    import optuna

    if not (isinstance(seconds, Real) and 0 < seconds < np.inf):
        raise ParameterError(f"The time budget must be above 0 seconds, not {seconds!r}.")
    deadline, validation = time.monotonic() + seconds, CrossValidation(rows, settings, folds)
    weights, reported = validation.weights, loss_for(settings, rows.classes).reported
    trials: list[Trial] = []
    own_losses = None

    def is_over() -> bool:
        return bool(trials) and (tell(trials) or time.monotonic() > deadline)

    def run(changes: dict[str, Any]) -> float | None:
        nonlocal own_losses
        start = time.monotonic()
        if (losses := validation.losses(replace(settings, **changes), is_over)) is None:
            return None
        own_losses = losses if own_losses is None else own_losses
        loss = reported(mean_estimate(losses, weights).value)
        is_better = mean_estimate(losses - own_losses, weights).upper < 0
        took = time.monotonic() - start
        trials.append(
            {"params": changes, "loss": loss, "seconds": took, "is_measurably_better": is_better}
        )
        return loss

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    optuna.logging.set_verbosity(verbosity)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        run({})
        while not is_over() and len(trials) < (most_trials or np.inf):
            trial = study.ask()
            if (loss := run(_suggest(trial, settings))) is not None:
                study.tell(trial, loss)
    return Tuning(min(trials, key=lambda trial: trial["loss"])["params"], pd.DataFrame(trials))
