"""The fork server imports this once, so that each job starts with the engine loaded."""

import dashboard.jobs.runner  # noqa: F401
from ebm_engine.training import warm_up

warm_up(only_cached=True)  # the rest is compiled in a job, where the user can see it
