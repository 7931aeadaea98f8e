"""Compiling a fit's kernels at once, so that a user waits a single time and is told why."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.kernels import cache_folder, find_bins
from ebm_engine.model import Loss, Schema, every_loss
from ebm_engine.training.fit import fit_model
from ebm_engine.training.settings import TrainingSettings

_warm: set[str] = set()


def _marker(loss: Loss) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"compiled-{loss.row_pass.name}"


def is_compiled(loss: Loss) -> bool:
    marker = _marker(loss)
    return loss.row_pass.name in _warm or (marker is not None and marker.exists())


def compile_for(loss: Loss) -> None:
    """Compile the loss's kernels, or load them from the cache, with fits that use each one."""
    numbers = np.arange(32.0)
    frame = pd.DataFrame({"a": numbers, "b": numbers % 5, "c": numbers % 2 == 0})
    rows = Rows(frame, Schema(), numbers + 1)
    if loss.classifies:
        n_classes = 3 if loss.row_pass.softmax else 2
        rows = replace(rows, values=numbers * n_classes // 32, classes=np.arange(n_classes))
    for schedule, leaves in (("fast", 2), ("fast", 3), ("cyclic", 2)):
        settings = TrainingSettings(
            schedule=schedule,
            max_leaves=leaves,
            max_rounds=2,
            monotone_constraints={"a": int(not loss.row_pass.softmax)},
            n_jobs=1,
        )
        fit_model(rows, loss, settings, None, {})
    find_bins(numbers, numbers)
    _warm.add(loss.row_pass.name)
    if marker := _marker(loss):
        marker.touch()


def warm_up(*, only_cached: bool = False) -> None:
    """Make every loss's kernels ready, so that a process forked from this one starts with them."""
    for loss in every_loss():
        if loss.row_pass.name not in _warm and (is_compiled(loss) or not only_cached):
            compile_for(loss)
