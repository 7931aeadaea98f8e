import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import sys, numpy as np, ebm_engine
stages, opened = [], []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
model = ebm_engine.ExplainableBoostingRegressor(callback=lambda now: stages.append(now.stage))
model.fit(np.arange(50.0)[:, None], np.arange(50.0))
print(stages[0], *(name for name in opened if name.endswith(".nbc")), sep="\\n")
"""


def fit(cache, **variables):
    """Give the fit's first stage, and then the files of compiled code that it loaded."""
    environment = os.environ | {"EBM_CACHE_DIR": str(cache)} | variables
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=environment, text=True
    ).splitlines()


def files_of(cache):
    return {path: path.stat().st_mtime_ns for path in sorted(cache.rglob("*.nb?"))}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    assert fit(folder)[0] == "compiling"
    return folder


def test_a_later_process_compiles_nothing_even_as_a_joblib_worker(cache):
    compiled = files_of(cache)
    assert fit(cache, NUMBA_NUM_THREADS="1")[0] == "binning"
    assert files_of(cache) == compiled != {}


def test_damaged_files_are_compiled_again_once(cache):
    loaded = sorted(map(Path, fit(cache)[1:]), key=lambda path: path.stat().st_size)
    code = [path for path in loaded if path.name.endswith(".1.nbc")][:4]
    indexes = [path.with_name(path.name.replace(".1.nbc", ".nbi")) for path in code[2:]]
    damage = {
        indexes[0]: b"",
        indexes[1]: b"\0" * 99,
        code[0]: b"",
        code[1]: code[1].read_bytes()[:99],
    }
    for path, content in damage.items():
        path.write_bytes(content)
    fit(cache)
    assert all(path.stat().st_size > 99 for path in damage)
    healed = files_of(cache)
    fit(cache)
    assert files_of(cache) == healed
