"""A real `ebm serve` process, on a free port."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

APP = [sys.executable, str(Path(__file__).parent.parent / "app.py")]


@contextmanager
def serving(workspace, command=APP, **process_options):
    """Give the address and the process."""
    flags = ["--port", "0", "--workspace", str(workspace)]
    with subprocess.Popen(
        [*command, *flags], stdout=subprocess.PIPE, text=True, **process_options
    ) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0], process
        finally:
            process.terminate()
