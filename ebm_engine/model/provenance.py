"""What it takes to train the same model again, besides its settings."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata

import pandas as pd

_PACKAGES = ("ebm-workbench", "numpy", "numba", "pandas", "scipy", "scikit-learn", "pyarrow")


@dataclass(frozen=True)
class Provenance:
    """A Provenance has the `versions` that trained a model, and the `table_hash` of its table."""

    versions: Mapping[str, str] = field(default_factory=dict)
    table: str | None = None


@cache
def installed_versions() -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _PACKAGES}
    packages = {name: one.version for name, one in found.items() if one}
    return {"Python": platform.python_version(), **packages}


def table_hash(frame: pd.DataFrame) -> str:
    """Return a SHA-256 of a table's names and values as read, whatever file they came in."""
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    frame = frame.astype({name: float for name, kind in frame.dtypes.items() if kind.kind in "iu"})
    digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
    return digest.hexdigest()
