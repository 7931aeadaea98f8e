"""The server compiles the kernels before they are needed. No test here waits for a real compile."""

import os
import signal
import subprocess
import sys
import threading
from unittest.mock import Mock

import psutil
import pytest
from analyst import eventually
from filelock import FileLock
from serving import serving

from dashboard.storage.processes import process_identity
from ebm_engine.model import LogLoss, every_loss, find_loss
from ebm_engine.training import blending, booster, compiling, is_worth_warming, warm_up


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """An empty cache, in which a fit only records its loss and schedule."""
    made = []
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compiling, "_warm", set())
    monkeypatch.setattr(
        compiling, "fit_model", lambda _, loss, how, *__: made.append((loss.name, how.schedule))
    )
    return made


def stages_of(loss):
    stages = []
    compiling.make_ready(loss, lambda progress, _: stages.append(progress.stage))
    return stages


def test_after_warming_no_fit_waits_and_the_rare_kernels_came_last(fits):
    warm_up(only_cached=True)
    assert is_worth_warming() and not fits
    warm_up()
    compiling._warm.clear()  # as in another process
    assert not is_worth_warming()
    assert not any(map(stages_of, every_loss()))
    schedules = [schedule for _, schedule in fits]
    assert schedules == ["fast"] * (len(fits) // 2) + ["cyclic"] * (len(fits) // 2)


def test_a_job_that_comes_too_soon_says_why_and_waits_for_the_shared_kernels(fits, monkeypatch):
    steps, is_told = [], threading.Event()

    def observe(progress, _):
        steps.append(progress.stage)
        is_told.set()

    job = threading.Thread(target=compiling.make_ready, args=(find_loss("rmse"), observe))

    def fit(_, loss, *__):
        if loss.classifies:
            job.start()
            is_told.wait()
            job.join(0.3)  # a job that did not wait would finish here
        steps.append(loss.name)

    monkeypatch.setattr(compiling, "fit_model", fit)
    compiling.compile_for(LogLoss())
    job.join()
    assert steps == ["compiling", "log loss", "RMSE"]


def test_a_lock_that_is_never_given_up_stops_no_fit(fits, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_PATIENCE_SECONDS", 0)
    with FileLock(tmp_path / "shared.lock"):
        job = threading.Thread(target=compiling.compile_for, args=(LogLoss(),))
        job.start()
        job.join()
    assert fits == [("log loss", "fast")]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_server_starts_compiling_and_leaves_nothing_behind_even_if_killed(tmp_path):
    cold = os.environ | {"EBM_CACHE_DIR": str(tmp_path / "cache")}
    with serving(tmp_path / "workspace", env=cold, stderr=subprocess.PIPE) as (_, server):
        lock = eventually(lambda: next(tmp_path.glob("cache/*/shared.lock")), 60)
        children = psutil.Process(server.pid).children(recursive=True)
        compiler = eventually(
            lambda: next(c for c in children if str(lock) in [f.path for f in c.open_files()])
        )
        compiler.send_signal(signal.SIGINT)  # as Ctrl+C does, which must print no traceback
        server.kill()
        eventually(lambda: not any(process_identity(child.pid) for child in children))
        assert "KeyboardInterrupt" not in server.stderr.read()
    assert not list(tmp_path.glob("cache/*/compiled-*"))


@pytest.mark.parametrize("loss", [LogLoss(), find_loss("rmse")], ids=lambda loss: loss.name)
@pytest.mark.parametrize("kernel", ["boost_ordered", "boost_levels", "boost_pair", "smooth_step"])
def test_the_fit_that_compiles_reaches_the_kernels_of_a_usual_fit(monkeypatch, loss, kernel):
    user = blending if kernel == "smooth_step" else booster
    monkeypatch.setattr(user, kernel, watched := Mock(wraps=getattr(user, kernel)))
    compiling.compile_for(loss)
    assert watched.called
