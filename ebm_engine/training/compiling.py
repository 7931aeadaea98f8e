"""Compiling a fit's kernels at once, so that a user waits a single time and is told why."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.kernels import cache_folder
from ebm_engine.model import Loss, Schema, every_loss
from ebm_engine.training.fit import fit_model
from ebm_engine.training.progress import COMPILING, Observer, Progress
from ebm_engine.training.settings import TrainingSettings

# Kernels come in parts: each loss's row pass, those that all fits share, and those that the default
# settings never reach. The last are otherwise compiled when they are first used.
_SHARED, _RARE = "shared", "rare"
_PATIENCE_SECONDS = 90  # a process that was suspended keeps its lock
_USUAL = TrainingSettings(early_stopping_rounds=1, early_stopping_tolerance=0.1, n_jobs=1)
_warm: set[str] = set()


def _is_ready(part: str) -> bool:
    folder = cache_folder()
    return part in _warm or (folder is not None and (folder / f"compiled-{part}").exists())


def _mark_ready(part: str) -> None:
    _warm.add(part)
    if folder := cache_folder():
        with suppress(OSError):  # the disk is full, or another user made the file
            (folder / f"compiled-{part}").touch()


@contextmanager
def _compiling(part: str) -> Iterator[None]:
    """Wait for any other process that is compiling this part, so that it need only be loaded."""
    with ExitStack() as held:
        if not _is_ready(part) and (folder := cache_folder()):
            from filelock import FileLock  # a fit with its kernels ready need not load this

            with suppress(OSError, NotImplementedError):  # without a lock, both compile
                held.enter_context(FileLock(folder / f"{part}.lock", timeout=_PATIENCE_SECONDS))
            if _is_ready(part):
                held.close()
        yield
        _mark_ready(part)


def is_compiled(loss: Loss) -> bool:
    return _is_ready(loss.row_pass.name)


def make_ready(loss: Loss, observer: Observer | None) -> None:
    if not is_compiled(loss):
        if observer is not None:
            observer(Progress(COMPILING, 0), dict)
        compile_for(loss)


def _few_rows(loss: Loss) -> Rows:
    numbers = np.arange(32.0)
    frame = pd.DataFrame({"a": numbers, "b": numbers % 5, "c": numbers % 2 == 0})
    rows = Rows(frame, Schema(), numbers + 1)
    if not loss.classifies:
        return rows
    n_classes = 3 if loss.row_pass.softmax else 2
    return replace(rows, values=numbers * n_classes // 32, classes=np.arange(n_classes))


def compile_for(loss: Loss) -> None:
    """Compile the loss's kernels, or load them from the cache, with a fit that uses each one."""
    with _compiling(_SHARED), _compiling(loss.row_pass.name):
        fit_model(_few_rows(loss), loss, _USUAL, None, {})


def _compile_rare() -> None:
    with _compiling(_RARE):
        for loss in {loss.row_pass.name: loss for loss in every_loss()}.values():
            rising = {"a": int(not loss.row_pass.softmax)}
            rare = replace(_USUAL, schedule="cyclic", max_rounds=2, monotone_constraints=rising)
            fit_model(_few_rows(loss), loss, rare, None, {})


def warm_up(*, only_cached: bool = False) -> None:
    """Make every kernel ready, so that a process forked from this one starts with them.

    The rare ones come last, as somebody may be waiting for the others.
    """
    for loss in every_loss():
        if loss.row_pass.name not in _warm and (is_compiled(loss) or not only_cached):
            compile_for(loss)
    if _RARE not in _warm and (_is_all_compiled() or not only_cached):
        _compile_rare()


def _is_all_compiled() -> bool:
    return _is_ready(_RARE) and all(map(is_compiled, every_loss()))


def is_worth_warming() -> bool:
    """Say whether another process could still save this one some compiling."""
    return cache_folder() is not None and not _is_all_compiled()
