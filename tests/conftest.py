import os
import runpy
from pathlib import Path

import pytest

STARTUP = Path(__file__).with_name("startup")


def pytest_configure():
    """Keep this process, and those that it starts, from wasting the cores that they share."""
    # Idle threads of OpenMP and OpenBLAS would spin, and make a small fit ten times as slow.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    paths = os.environ.get("PYTHONPATH"), str(STARTUP)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    runpy.run_path(str(STARTUP / "sitecustomize.py"))


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
