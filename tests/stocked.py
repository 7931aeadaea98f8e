"""Putting data, runs and models straight into a workspace."""

import os

import simulated

from dashboard.jobs.limits import JobLimits
from dashboard.jobs.runner import Job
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
