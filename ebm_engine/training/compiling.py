"""Compiling a fit's kernels at once, so that a user waits a single time and is told why."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.kernels import cache_folder, find_bins
from ebm_engine.model import Loss, Schema, every_loss
from ebm_engine.training.fit import fit_model
from ebm_engine.training.progress import COMPILING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings

_warm: set[str] = set()


def _marker(loss: Loss) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"compiled-{loss.row_pass.name}"


def is_compiled(loss: Loss) -> bool:
    marker = _marker(loss)
    return loss.row_pass.name in _warm or (marker is not None and marker.exists())


def make_ready(loss: Loss, observer: Observer | None) -> None:
    if not is_compiled(loss):
        if observer is not None:
            observer(Progress(COMPILING, 0), dict)
        compile_for(loss)


def compile_for(loss: Loss, *, rare_too: bool = False) -> None:
    """Compile the loss's kernels, or load them from the cache, with fits that use each one.

    Those that the default settings never reach are otherwise compiled when they are first used.
    """
    numbers = np.arange(32.0)
    frame = pd.DataFrame({"a": numbers, "b": numbers % 5, "c": numbers % 2 == 0})
    rows = Rows(frame, Schema(), numbers + 1)
    if loss.classifies:
        n_classes = 3 if loss.row_pass.softmax else 2
        rows = replace(rows, values=numbers * n_classes // 32, classes=np.arange(n_classes))
    usual = TrainingSettings(max_rounds=2, n_jobs=1)
    fit_model(rows, loss, usual, None, {})
    if rare_too:
        rising = {"a": int(not loss.row_pass.softmax)}
        rare = replace(usual, schedule="cyclic", monotone_constraints=rising)
        fit_model(rows, loss, rare, None, {})
        find_bins(numbers, numbers)
    _warm.add(loss.row_pass.name)
    if marker := _marker(loss):
        marker.touch()


def warm_up(*, only_cached: bool = False) -> None:
    """Make every loss's kernels ready, so that a process forked from this one starts with them."""
    for loss in every_loss():
        if loss.row_pass.name not in _warm and (is_compiled(loss) or not only_cached):
            compile_for(loss, rare_too=not (only_cached and is_worth_warming()))


def is_worth_warming() -> bool:
    """Say whether another process could still save this one some compiling."""
    return cache_folder() is not None and not all(map(is_compiled, every_loss()))
