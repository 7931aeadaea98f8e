"""The fork server imports this once, so that each job starts with the engine loaded."""

import dashboard.jobs.runner  # noqa: F401
from ebm_engine.training import is_compiled, warm_up

if is_compiled():  # otherwise the first job compiles, where the user can see it
    warm_up()
