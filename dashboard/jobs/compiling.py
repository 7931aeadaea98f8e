"""Compiling the kernels while the user is still choosing a file.

The engine is imported late, so that the new process is tied to the server from its first moments.
"""

import os
import signal
import threading
from contextlib import suppress

import multiprocess


def compile_ahead() -> None:
    """Fill the kernels' cache in another process. A job that comes too soon waits for its part."""
    from ebm_engine.training import is_worth_warming

    if is_worth_warming():
        with suppress(OSError):  # the first job then compiles them
            multiprocess.get_context("spawn").Process(target=_compile, daemon=True).start()


def _compile() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then ends this
    threading.Thread(target=_end_with_server, daemon=True).start()
    from ebm_engine.training import warm_up

    warm_up()


def _end_with_server() -> None:
    """A server that is killed cannot end this process itself."""
    multiprocess.parent_process().join()
    os._exit(0)
