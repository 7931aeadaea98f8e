"""The kernel decorator, and a disk cache keyed on every kernel source."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import platformdirs

_HELPER_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "forceinline": True}


@cache
def cache_folder() -> Path | None:
    """Return the folder of the compiled kernels, or None if nothing can be written there.

    numba's own key misses a change in a callee in another file, so the folder's name covers all
    the sources, and whatever else would make numba compile again.
    """
    sources = Path(__file__).parent
    numba_settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    machine = (sys.version, numba.__version__, llvmlite.binding.get_host_cpu_name())
    digest = hashlib.sha256(repr((sources, machine, numba_settings)).encode())
    for source in sorted(sources.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("EBM_CACHE_DIR") or platformdirs.user_cache_dir("ebm-workbench")
    folder = Path(root) / f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, without the GIL, and keep the result in `cache_folder`."""
    folder = cache_folder()
    # numba reads this setting while decorating; other libraries' functions must not inherit it.
    settings: Any = numba.config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
    try:
        decorate = numba.njit(nogil=True, fastmath=True, error_model="numpy", cache=bool(folder))
        compiled: Callable[..., Any] = decorate(function)
    finally:
        settings.CACHE_DIR = previous
    return compiled


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a piece of a kernel, which is inlined into its callers and cached with them."""
    decorate = numba.njit(**_HELPER_OPTIONS)
    compiled: Callable[..., Any] = decorate(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a helper of a function that a kernel closes over.

    It stays a plain function, because numba's cache key for a compiled one differs in each process.
    """
    numba.extending.register_jitable(**_HELPER_OPTIONS)(function)
    return function
