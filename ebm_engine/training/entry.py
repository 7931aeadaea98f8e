"""Training: a frame and an outcome in, a model out."""

import pandas as pd

from ebm_engine.training.compiling import compile_for, is_compiled
from ebm_engine.training.fit import Fit, fit_model
from ebm_engine.training.outcome import Outcome
from ebm_engine.training.progress import COMPILING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings


def train(
    frame: pd.DataFrame,
    outcome: Outcome,
    settings: TrainingSettings,
    observer: Observer | None = None,
) -> Fit:
    if not is_compiled(outcome.loss):
        if observer is not None:
            observer(Progress(COMPILING, 0), dict)
        compile_for(outcome.loss)
    return fit_model(frame, outcome, settings, observer)
