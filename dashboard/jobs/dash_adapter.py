"""The one Dash background callback, which hands a run to a launcher.

Dash's own managers tie a job to the page that started it, and lose its progress on a reload. So
this one tells Dash that the job is over at once, and all that follows goes through the workspace.
"""

from collections.abc import Callable
from typing import Any

from dash import Dash, Input
from dash.background_callback.managers import BaseBackgroundCallbackManager

from dashboard.jobs.launcher import Launcher
from dashboard.storage import Workspace


class LaunchManager(BaseBackgroundCallbackManager):
    def __init__(self, launch: Callable[[str], None]) -> None:
        self._launch = launch
        super().__init__(cache_by=None)

    def make_job_fn(self, fn: Any, progress: Any, key: Any = None) -> Callable[[str], None]:
        """Ignore `fn`, as Dash gives every manager in a process the functions of every app."""
        return self._launch

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> str:
        """The request's context is not passed on, as it holds the user's cookies."""
        job_fn(run_id := args[0])
        return str(run_id)

    def job_running(self, job: Any) -> bool:
        return False

    def get_result(self, key: str, job: Any) -> None:
        return None

    def get_updated_props(self, key: str) -> dict[str, Any]:
        return {}

    def terminate_job(self, job: Any) -> None:
        """Dash would kill a run when the same tab starts another. Jobs end themselves instead."""


def register(app: Dash, workspace: Workspace, launcher: Launcher) -> None:
    """The "launch" store is in the shell, so that it outlasts a change of page."""
    manager = LaunchManager(lambda run_id: launcher.launch(workspace.runs.folder(run_id)))

    @app.callback(
        Input("launch", "data"), background=True, manager=manager, prevent_initial_call=True
    )
    def launch(run_id: str) -> None:
        """The manager launches the run in place of this function."""
