"""The app factory."""

import os
import warnings
from pathlib import Path
from typing import cast

from dash import Dash
from flask import Flask
from werkzeug.local import LocalProxy

from dashboard.folders import ASSETS
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.manager import Launcher, LocalManager, register_job
from dashboard.settings import ServerSettings, needing_team_extra
from dashboard.storage import Workspace
from dashboard.storage.site import Site
from dashboard.ui import shell
from dashboard.ui.components import editor, jobs, watcher
from dashboard.ui.components.messages import toast
from dashboard.ui.pages import PAGES
from dashboard.web import api, files, guards
from dashboard.web.visit import current_user
from dashboard.wording import explain
from ebm_engine import DataWarning


def create_app(settings: ServerSettings) -> Dash:
    os.umask(0o077)
    warnings.simplefilter("ignore", DataWarning)  # they quote rows, which logs must not hold
    site = Site(settings.workspace)
    site.common.tidy()
    # Pages and routes see only this, and so only the things of whoever made the request.
    workspace = cast(Workspace, LocalProxy(lambda: site.workspace(current_user())))
    manager = _manager(settings, site, workspace)
    app = Dash(
        __name__,
        server=_guarded_server(settings, site),  # type: ignore[arg-type]  # Dash takes a Flask too
        title="EBM Workbench",
        update_title="",
        assets_folder=str(ASSETS),
        requests_pathname_prefix=f"{settings.prefix}/",
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        background_callback_manager=manager,
        on_error=lambda error: toast(explain(error)),
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", f'<link rel="icon" href="{app.get_asset_url("icons/logo.svg")}">'
    )
    app.layout = shell.layout()
    shell.register(app, workspace, manager)
    register_job(app, site.root, JobLimits.of(settings), manager.server)
    for part in (editor, jobs, watcher, *(page.module for page in PAGES.values())):
        part.register(app, workspace)
    for routes in (files, api):
        routes.register(app.server, workspace)
    guards.guard_answers(app.server, app.csp_hashes())
    return app


def _guarded_server(settings: ServerSettings, site: Site) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.config.update(
        SECRET_KEY=site.secret(), EBM_SITE=site, EBM_SIGN_IN=bool(settings.oidc_issuer)
    )
    guards.guard_requests(server, settings)
    if settings.oidc_issuer:
        with needing_team_extra():
            from dashboard.web import sign_in
        sign_in.register(server, settings, site)
    return server


def _manager(settings: ServerSettings, site: Site, workspace: Workspace) -> Launcher:
    def find_run(run_id: str) -> Path:
        return workspace.runs.folder(run_id)

    if not settings.redis_url:
        return LocalManager(site.queue, find_run, site.root / "cache" / "ebm-workbench")
    with needing_team_extra():
        from dashboard.jobs.team import TeamManager
    return TeamManager(site.queue, find_run, settings.redis_url)
