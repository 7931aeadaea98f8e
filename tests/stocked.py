"""Putting data, runs and models straight into a workspace."""

import os
from contextlib import contextmanager
from types import SimpleNamespace

import requests
import simulated
from analyst import eventually
from serving import APP, serving

from benchmarks.visitor import Visitor
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.runner import Job
from dashboard.storage import Workspace
from dashboard.storage.processes import process_identity
from ebm_engine.model import Recipe

CSV = simulated.churn_table().to_csv(index=False).encode()
RECIPE = Recipe("bought", "classification", ("wave", "step", "slope", "colour"))
ENDLESS = {"schedule": "cyclic", "early_stopping_rounds": 0, "max_rounds": 10**8}


def add_data(workspace, name="churn.csv"):
    return workspace.datasets.add(name, lambda path: path.write_bytes(CSV))


def add_run(workspace, data, **parameters):
    reading = workspace.datasets.get(data).reading
    return workspace.runs.add(data, reading, "bought = yes", RECIPE, parameters)


def run_here(workspace, run_id):
    """Run the job in this process. A job that was ended early would take the tests with it."""
    limits = JobLimits(1, 1, float("inf"), float("inf"))
    Job(workspace, run_id, process_identity(os.getpid()), limits).run()
    return workspace.runs.status(run_id)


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
