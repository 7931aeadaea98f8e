"""Compiling every kernel at once, so that a user waits a single time and is told why."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ebm_engine.kernels import cache_folder, find_bins
from ebm_engine.model import LogLoss
from ebm_engine.training.fit import fit_model
from ebm_engine.training.outcome import Outcome
from ebm_engine.training.settings import TrainingSettings


def _marker() -> Path | None:
    folder = cache_folder()
    return folder and folder / "compiled"


def is_compiled() -> bool:
    marker = _marker()
    return warm_up.cache_info().currsize > 0 or (marker is not None and marker.exists())


@cache
def warm_up() -> None:
    """Compile the kernels, or load them from the cache, with fits that use each one."""
    numbers = np.arange(32.0)
    frame = pd.DataFrame({"a": numbers, "b": numbers % 5, "c": numbers % 2 == 0})
    outcome = Outcome(LogLoss(), (numbers[:, None] > 15).astype(np.float64))
    for schedule, leaves in (("fast", 2), ("fast", 3), ("cyclic", 2)):
        settings = TrainingSettings(
            schedule=schedule,
            max_leaves=leaves,
            max_rounds=2,
            monotone_constraints={"a": 1},
            n_jobs=1,
        )
        fit_model(frame, outcome, settings, None)
    find_bins(numbers, numbers)
    if marker := _marker():
        marker.touch()
