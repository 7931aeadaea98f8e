"""ebm worker: run a team server's background jobs."""

import argparse
import sys

from dashboard.settings import WORKER_SETTINGS, ServerSettings, needing_team_extra
from ebm_engine import ParameterError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ServerSettings.add_flags(parser, WORKER_SETTINGS)


def run(given: argparse.Namespace) -> None:
    if not (settings := ServerSettings.read(vars(given))).redis_url:
        raise ParameterError("A worker needs --redis-url, or EBM_REDIS_URL.")
    if sys.platform == "win32":  # Celery's pool of processes needs fork
        raise ParameterError("Workers do not run on Windows. Without --redis-url, none is needed.")
    # The other commands need not wait for these to load.
    from dashboard.jobs.limits import JobLimits
    from dashboard.storage.site import Site
    from ebm_engine.training import warm_up

    with needing_team_extra():
        from dashboard.jobs.celery_launcher import run_worker

    site, limits = Site(settings.workspace), JobLimits.of(settings)
    warm_up()  # before forking, so that every job starts with the kernels loaded
    print(f"This worker runs {limits.slots} job(s) at once (workspace: {site.root})", flush=True)
    run_worker(site, limits, settings.redis_url)
