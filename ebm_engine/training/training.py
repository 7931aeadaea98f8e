"""`train`, the one way from rows to a model, for estimators, the command, jobs and studies."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.arrays import Labels
from ebm_engine.data import Rows, group_codes
from ebm_engine.errors import warn
from ebm_engine.model import Loss, find_loss
from ebm_engine.text import listing
from ebm_engine.training.checks import check_classes_present
from ebm_engine.training.class_weights import training_weights
from ebm_engine.training.compiling import compile_for, is_compiled
from ebm_engine.training.fit import Fit, fit_model
from ebm_engine.training.progress import COMPILING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings

_FEW_ROWS = 5


def train(rows: Rows, settings: TrainingSettings, observer: Observer | None = None) -> Fit:
    """Fit a model with the rows' schema and classes. Every row needs a target and some weight."""
    classes = rows.classes
    settings = settings.for_task(classes is not None)
    loss = loss_for(settings, classes)
    loss.check_target(rows.target)
    if classes is not None:
        _check_classes(rows, classes)
    groups = None if rows.groups is None else group_codes(pd.Series(rows.groups))
    rows = replace(rows, weights=training_weights(rows, settings), groups=groups)
    if not is_compiled(loss):
        if observer is not None:
            observer(Progress(COMPILING, 0), dict)
        compile_for(loss)
    return fit_model(rows, loss, settings, observer)


def loss_for(settings: TrainingSettings, classes: Labels | None) -> Loss:
    objective = settings.for_task(classes is not None).objective
    return find_loss(objective, None if classes is None else len(classes))


def _check_classes(rows: Rows, classes: Labels) -> None:
    check_classes_present(rows)
    sizes = np.bincount(rows.codes, minlength=len(classes))
    if rare := classes[sizes < _FEW_ROWS].tolist():
        warn(f"Fewer than {_FEW_ROWS} rows have the class {listing(rare)}: too few to learn from.")
