"""A real `ebm serve` process, on a free port."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import requests
from analyst import eventually
from stocked import add_data, add_run

from benchmarks.visitor import Visitor
from dashboard.storage import Workspace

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


@contextmanager
def served(folder, *flags):
    """A server whose workspace has a data set, with a visitor who can start runs."""
    workspace = Workspace(folder)
    data = add_data(workspace)
    with serving(folder, [*APP, *flags]) as (address, process):
        visitor = Visitor(requests.Session(), address)

        def start(**parameters):
            visitor.launch(run_id := add_run(workspace, data, **parameters))
            return run_id

        def reaches(run_id, state):
            return eventually(lambda: (s := workspace.runs.status(run_id)).state == state and s, 60)

        yield SimpleNamespace(**locals())
