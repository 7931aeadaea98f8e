"""Making the choices that `objective="auto"` and `formulas="auto"` leave to the rows."""

from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    MULTIPLYING_OBJECTIVE,
    USUAL_OBJECTIVE,
    Loss,
    Trials,
    TriedLink,
    find_loss,
)
from ebm_engine.training.checks import check_training
from ebm_engine.training.formula_search import find_formulas
from ebm_engine.training.progress import Observer
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.training import loss_for
from ebm_engine.training.trials import Trial

_LEAST_GAIN = 0.01  # the share by which the log link must lower the RMSE


def make_choices(
    rows: Rows,
    settings: TrainingSettings,
    observer: Observer | None,
    suggests: bool = False,
    test_values: Floats | None = None,
) -> tuple[TrainingSettings, Trials | None]:
    """Give the settings with an objective named, and what the trials showed.

    The trials' formulas are for the caller to add if the settings seek them. With `suggests`, they
    are sought anyway, and each is measured alone. The link must suit any `test_values` too.
    """
    is_asked = settings.chooses_link or settings.seeks_formulas
    if not (is_asked or suggests):
        return settings, None
    loss = loss_for(settings, rows.classes)
    check_training(rows, settings, loss)
    loss = loss.for_target(rows.target, rows.weights)
    trial, link = None, None
    if settings.chooses_link:
        if decided := _decided_link(rows, settings, test_values):
            loss, link = decided, TriedLink()
        else:
            trial = Trial(rows, loss, settings, observer)
            loss, link = _choose_link(trial)
        settings = replace(settings, objective=loss.objective)
    if not (settings.validation_size and (settings.seeks_formulas or suggests)):
        return settings, Trials(link)
    trial = trial or Trial(rows, loss, settings, observer)
    return settings, Trials(link, find_formulas(trial, loss, together=settings.seeks_formulas))


def _decided_link(
    rows: Rows, settings: TrainingSettings, test_values: Floats | None
) -> Loss | None:
    """Give the loss if there is no choice, and so no need for a trial."""
    if rows.schema.exposure:
        return find_loss(MULTIPLYING_OBJECTIVE)
    if rows.offset is not None:
        raise ParameterError("An init_score is on the scale of one link, so name the objective.")
    lowest = min(rows.values.min(), 0 if test_values is None else test_values.min(initial=0))
    return find_loss(USUAL_OBJECTIVE) if lowest < 0 or not settings.validation_size else None


def _choose_link(trial: Trial) -> tuple[Loss, TriedLink | None]:
    adding, multiplying = find_loss(USUAL_OBJECTIVE), find_loss(MULTIPLYING_OBJECTIVE)
    if not np.ptp(trial.rows.values) or not trial.settings.validation_size:
        return adding, TriedLink()
    fits, unit = [trial.fit(loss) for loss in (adding, multiplying)], trial.all_rows.values.max()
    if trial.stopped:
        return adding, None
    old, new = (
        np.square((trial.rows.values - fit.model.loss.link.inverse(fit.out_of_bag[:, 0])) / unit)
        for fit in fits
    )
    found = trial.compare(old, new, fits[0], lambda mean: float(np.sqrt(mean) * unit), _LEAST_GAIN)
    return multiplying if found.is_clear else adding, TriedLink(found.before, found.after)
