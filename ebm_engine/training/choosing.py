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

# The log link must lower the RMSE by this share, and by this many standard errors.
_LEAST_GAIN, _CERTAIN = 0.01, 2.0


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
    trial, link = Trial(rows, loss, settings, observer), None
    if settings.chooses_link:
        loss, link = _choose_link(rows, trial, test_values)
        settings = replace(settings, objective=loss.objective)
    if not (settings.validation_size and (settings.seeks_formulas or suggests)):
        return settings, Trials(link)
    return settings, Trials(link, find_formulas(trial, loss, together=settings.seeks_formulas))


def _choose_link(
    rows: Rows, trial: Trial, test_values: Floats | None
) -> tuple[Loss, TriedLink | None]:
    adding, multiplying = find_loss(USUAL_OBJECTIVE), find_loss(MULTIPLYING_OBJECTIVE)
    if rows.schema.exposure:
        return multiplying, TriedLink()
    if rows.offset is not None:
        raise ParameterError("An init_score is on the scale of one link, so name the objective.")
    lowest = min(rows.values.min(), 0 if test_values is None else test_values.min(initial=0))
    if lowest < 0 or not np.ptp(trial.rows.values) or not trial.settings.validation_size:
        return adding, TriedLink()
    fits, unit = [trial.fit(loss) for loss in (adding, multiplying)], rows.values.max()
    if trial.stopped:
        return adding, None
    before, after = (
        np.square((trial.rows.values - fit.model.loss.link.inverse(fit.out_of_bag[:, 0])) / unit)
        for fit in fits
    )
    old, new = (float(np.sqrt(trial.weights(fits[0]) @ own) * unit) for own in (before, after))
    is_clear = new < (1 - _LEAST_GAIN) * old and trial.certainty(before, after, fits[0]) > _CERTAIN
    return multiplying if is_clear else adding, TriedLink(old, new)
