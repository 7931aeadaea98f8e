"""`train`, the one way from rows to a model, for estimators, the command, jobs and studies."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Labels
from ebm_engine.data import Rows
from ebm_engine.errors import warn
from ebm_engine.model import USUAL_OBJECTIVE, WIDTH_LOSS, Feature, Loss, find_loss
from ebm_engine.text import listing
from ebm_engine.training.bags import with_group_codes
from ebm_engine.training.checks import check_classes_present
from ebm_engine.training.class_weights import training_weights
from ebm_engine.training.compiling import make_ready
from ebm_engine.training.fit import Fit, fit_model
from ebm_engine.training.hazard import with_baseline_hazard
from ebm_engine.training.keeping import fit_around
from ebm_engine.training.outliers import fit_despite_outliers, with_limited_weights
from ebm_engine.training.progress import Observer
from ebm_engine.training.settings import TrainingSettings

_FEW_ROWS = 5
LEAST_EVIDENCE = 2.0  # a smaller gain in log likelihood is no sign of having learned anything
_OVERFITTED = (
    "The model learned nothing that holds for new rows: those left out of training are predicted "
    "no better than by a constant. Early stopping is off, so it may have fitted noise."
)


def train(rows: Rows, settings: TrainingSettings, observer: Observer | None = None) -> Fit:
    """Fit a model with the rows' schema and classes. Every row needs a target and some weight."""
    classes = rows.classes
    settings = settings.for_task(classes is not None)
    loss = loss_for(settings, classes)
    loss.check_target(rows.target)
    loss = loss.for_target(rows.target, rows.weights)
    if classes is not None:
        _check_classes(rows, classes)
    limits_outliers = settings.outliers == "auto"
    if limits_outliers:
        rows = with_limited_weights(rows, loss)
    unbalanced, rows = rows, replace(rows, weights=training_weights(rows, settings))
    for needed in (loss, *[WIDTH_LOSS] * settings.intervals):
        make_ready(needed, observer)

    earlier = settings.kept_from if settings.kept_from and settings.kept_from.kept_terms else None

    def fit_rest(some: Rows, given: Mapping[str, Feature]) -> Fit:
        return fit_model(some, loss, settings, observer, given)

    def fit_to(some: Rows) -> Fit:
        coded = with_group_codes(some)
        fit = fit_around(earlier, coded, fit_rest) if earlier else fit_rest(coded, {})
        if loss.is_survival:
            fit = fit._replace(model=with_baseline_hazard(fit.model, some, settings.horizon))
        # Class weights steer training, and are no part of what was observed.
        seen = some if classes is None else unbalanced
        return fit._replace(model=seen.observed_by(fit.model, fit.bins), bins={})

    fit = fit_despite_outliers(rows, fit_to) if limits_outliers else fit_to(rows)
    was_judged = fit.left_out.any() and settings.max_rounds and not (fit.stopped or earlier)
    if was_judged and fit.evidence < LEAST_EVIDENCE:
        warn(learned_nothing(rows) if settings.early_stopping_rounds else _OVERFITTED)
    return fit


def learned_nothing(rows: Rows) -> str:
    return (
        f"The model learned nothing: no feature predicts {rows.name or 'y'} better than luck "
        "would, so every row gets about the same prediction. There may be too few rows, too much "
        "noise, extreme values, or no feature that bears on it."
    )


def loss_for(settings: TrainingSettings, classes: Labels | None) -> Loss:
    """Give the objective's loss. Until "auto" has been settled, that is the usual one."""
    objective = settings.for_task(classes is not None).objective
    if settings.chooses_link and classes is None:
        objective = USUAL_OBJECTIVE
    return find_loss(objective, None if classes is None else len(classes))


def _check_classes(rows: Rows, classes: Labels) -> None:
    check_classes_present(rows)
    sizes = np.bincount(rows.codes, minlength=len(classes))
    if rare := classes[sizes < _FEW_ROWS].tolist():
        warn(f"Fewer than {_FEW_ROWS} rows have the class {listing(rare)}: too few to learn from.")
