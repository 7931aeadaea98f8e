"""The app factory."""

from typing import cast

from dash import Dash
from flask import Flask
from werkzeug.local import LocalProxy

from dashboard.folders import ASSETS
from dashboard.jobs import dash_adapter
from dashboard.jobs.launcher import Launcher
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.local_launcher import LocalLauncher
from dashboard.settings import ServerSettings, needing_team_extra
from dashboard.storage import Workspace
from dashboard.storage.site import Site
from dashboard.ui import shell
from dashboard.ui.components import editor, jobs, watcher
from dashboard.ui.components.messages import toast
from dashboard.ui.pages import PAGES
from dashboard.web import api, files, guards, uploads
from dashboard.web.visit import current_user
from dashboard.wording import explain


def create_app(settings: ServerSettings) -> Dash:
    site = Site(settings.workspace)
    site.common.tidy()
    # Pages and routes see only this, and so only the things of whoever made the request.
    workspace = cast(Workspace, LocalProxy(lambda: site.workspace(current_user())))
    launcher = _launcher(settings, site)
    app = Dash(
        __name__,
        server=_guarded_server(settings, site),  # type: ignore[arg-type]  # Dash takes a Flask too
        title="EBM Workbench",
        update_title="",
        assets_folder=str(ASSETS),
        requests_pathname_prefix=f"{settings.prefix}/",
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        on_error=lambda error: toast(explain(error)),
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", f'<link rel="icon" href="{app.get_asset_url("icons/logo.svg")}">'
    )
    app.server.config["EBM_LAUNCHER"] = launcher
    app.layout = shell.layout()
    shell.register(app, workspace, launcher)
    dash_adapter.register(app, workspace, launcher)
    for part in (editor, jobs, watcher, *(page.module for page in PAGES.values())):
        part.register(app, workspace)
    for routes in (files, uploads, api):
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


def _launcher(settings: ServerSettings, site: Site) -> Launcher:
    if not settings.redis_url:
        return LocalLauncher(site, JobLimits.of(settings))
    with needing_team_extra():
        from dashboard.jobs.celery_launcher import CeleryLauncher
    return CeleryLauncher(site.queue, settings.redis_url)
