"""ebm worker: run a team server's background jobs."""

import argparse
import os

from dashboard.settings import WORKER_SETTINGS, ServerSettings, needing_team_extra
from ebm_engine import ParameterError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ServerSettings.add_flags(parser, WORKER_SETTINGS)


def run(given: argparse.Namespace) -> None:
    if not (settings := ServerSettings.read(vars(given))).redis_url:
        raise ParameterError("A worker needs --redis-url, or EBM_REDIS_URL.")
    # The other commands need not wait for these to load.
    from dash import Dash

    import dashboard.jobs.running  # noqa: F401
    from dashboard.jobs.limits import JobLimits
    from dashboard.jobs.manager import register_job
    from dashboard.storage.site import Site
    from ebm_engine.training import warm_up

    with needing_team_extra():
        from dashboard.jobs.team import TeamManager

    os.umask(0o077)
    site, limits = Site(settings.workspace), JobLimits.of(settings)
    manager = TeamManager(site.queue, site.common.runs.folder, settings.redis_url)
    register_job(Dash(__name__, background_callback_manager=manager), site.root, limits, None)
    warm_up()  # before forking, so that every job starts with the kernels loaded
    print(f"This worker runs {limits.slots} job(s) at once (workspace: {site.root})", flush=True)
    quiet = ["--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    manager.handle.worker_main(["--quiet", "worker", f"--concurrency={limits.slots}", *quiet])
