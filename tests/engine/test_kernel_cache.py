import os
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np, ebm_engine
stages = []
model = ebm_engine.ExplainableBoostingRegressor(callback=lambda now: stages.append(now.stage))
model.fit(np.arange(50.0)[:, None], np.arange(50.0))
print(stages[0])
"""


def first_stage(cache, **variables):
    environment = os.environ | {"EBM_CACHE_DIR": str(cache)} | variables
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=environment, text=True
    ).strip()


def files_of(cache):
    return {path: path.stat().st_mtime_ns for path in sorted(cache.rglob("*.nb?"))}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    assert first_stage(folder) == "compiling"
    return folder


def test_a_later_process_compiles_nothing_even_as_a_joblib_worker(cache):
    compiled = files_of(cache)
    assert first_stage(cache, NUMBA_NUM_THREADS="1") == "binning"
    assert files_of(cache) == compiled != {}


def test_damaged_files_are_compiled_again_once(cache):
    indexes = sorted(cache.rglob("*.nbi"), key=lambda path: path.stat().st_size)
    code = [next(cache.rglob(f"{path.stem}.*.nbc")) for path in indexes[2:4]]
    damage = {
        indexes[0]: b"",
        indexes[1]: b"\0" * 99,
        code[0]: b"",
        code[1]: code[1].read_bytes()[:99],
    }
    for path, content in damage.items():
        path.write_bytes(content)
    first_stage(cache)
    assert all(path.stat().st_size > 99 for path in damage)
    healed = files_of(cache)
    first_stage(cache)
    assert files_of(cache) == healed
