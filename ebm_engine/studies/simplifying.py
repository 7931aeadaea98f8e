"""Loss against the number of terms."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.errors import DataError, DataWarning
from ebm_engine.evaluation import mean_estimate
from ebm_engine.model import Model
from ebm_engine.studies.folding import CrossValidation
from ebm_engine.training import Fit, TrainingSettings, train, training_weights

_SHARE_KEPT = 0.8
Step = dict[str, Any]


def _keeping(model: Model, most: int) -> dict[str, Any]:
    """Return the parameters that allow only this model's strongest terms."""
    strongest = np.sort(np.argsort(-model.importances(), kind="stable")[:most])
    kept = [[model.features[at].name for at in model.terms[term].features] for term in strongest]
    return {
        "interactions": [names for names in kept if len(names) == 2] or 0,
        "exclude": [[feature.name] for feature in model.features if [feature.name] not in kept],
    }


def _out_of_bag_losses(fit: Fit, rows: Rows) -> Floats | None:
    scores = fit.bags().out_of_bag(rows)
    return None if scores is None else rows.losses(fit.model, scores)


def simplify_by_steps(
    rows: Rows, settings: TrainingSettings, tell: Callable[[list[Step]], bool]
) -> pd.DataFrame:
    """Drop the weakest fifth of the terms, refit, and repeat. `tell` returns True to stop.

    Refitting lets a term take over the credit of a dropped twin before it is judged itself. Sizes
    are judged out of bag. Bags mix earlier and later rows, though, so rows that span time are
    judged on folds that move forward.
    """
    weights = training_weights(rows, settings)
    weights = rows.weights_or_ones if weights is None else weights
    if forward := CrossValidation(rows, settings) if rows.spans_time else None:
        weights = forward.weights
    validating = replace(
        settings, validation_size=settings.validation_size or TrainingSettings.validation_size
    )
    steps: list[Step] = []
    changes: dict[str, Any] = {}
    while True:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            sized = replace(validating, **changes)
            fit = train(rows, sized)
            losses = forward.losses(sized) if forward else _out_of_bag_losses(fit, rows)
        if losses is None:
            raise DataError("There are too few rows to leave any out, so sizes cannot be compared.")
        model = fit.model
        if not steps:
            full = losses
        steps.append(
            {
                "terms": len(model.terms),
                "features": len(model.used_features),
                "loss": model.loss.reported(mean_estimate(losses, weights).value),
                "is_measurably_worse": mean_estimate(losses - full, weights).lower > 0,
                "term_names": list(model.term_names),
                "params": changes,
            }
        )
        if tell(steps) or len(model.terms) <= 1:
            return pd.DataFrame(steps)
        changes = _keeping(model, int(_SHARE_KEPT * len(model.terms)))
