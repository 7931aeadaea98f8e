"""Compiling the kernels while the user is still choosing a file."""

from contextlib import suppress

import multiprocess

from ebm_engine.training import is_worth_warming, warm_up


def compile_ahead() -> None:
    """Fill the kernels' cache in another process. A job that comes too soon finishes the work."""
    if is_worth_warming():
        with suppress(OSError):  # the first job then compiles them
            multiprocess.get_context("spawn").Process(target=warm_up, daemon=True).start()
