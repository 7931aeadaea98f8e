"""The kernel decorator, and a disk cache keyed on every kernel source."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core.caching import FunctionCache

# A wrapper that nothing calls would take longer to compile than a small function itself.
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
# These change nothing in the compiled code, and joblib sets the first in its workers.
_RUN_TIME_SETTINGS = ("NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER", "NUMBA_CACHE_DIR")


class _HealingCache(FunctionCache):
    """This cache compiles again where numba's own would fail on a damaged file, or a full disk."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # damaged bytes can make unpickling raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(sig, data)


@cache
def cache_folder() -> Path | None:
    """Return the folder of the compiled kernels, or None if nothing can be written there.

    numba's own key misses a change in a callee in another file, so the folder's name covers all
    the sources, and whatever else would make numba compile again.
    """
    sources = Path(__file__).parent
    numba_settings = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name.startswith("NUMBA_") and not name.startswith(_RUN_TIME_SETTINGS)
    )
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
        compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
        if folder:
            compiled._cache = _HealingCache(function)  # what `cache=True` does, with our class
    finally:
        settings.CACHE_DIR = previous
    return cast(Callable[..., Any], compiled)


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
