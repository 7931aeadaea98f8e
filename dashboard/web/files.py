"""Plain HTTP routes: the health check and downloads."""

import re
from pathlib import Path
from typing import Any

from flask import Flask, send_file

from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from ebm_engine import EBMError

_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029<>:"/\\|?*]+')


def _attachment(path: Path, name: str) -> Any:
    """Send a file under a user's name for it, less what a header or a folder cannot hold."""
    return send_file(path, as_attachment=True, download_name=_UNFIT_FOR_NAMES.sub("_", name))


def register(server: Flask, workspace: Workspace) -> None:
    @server.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @server.get("/_download/<model_id>")
    def download(model_id: str) -> Any:
        try:
            name = f"{workspace.models.get(model_id).name}.json"
            return _attachment(workspace.models.file(model_id), name)
        except EBMError as error:
            return {"error": str(error)}, 404

    @server.get("/_download/scored/<run_id>")
    def download_scored(run_id: str) -> Any:
        try:
            name = f"{Path(workspace.runs.get_as(run_id, ScoreRun).file_name).stem}_scored.csv"
            return _attachment(workspace.runs.folder(run_id) / "scored.csv", name)
        except (EBMError, FileNotFoundError):
            return {"error": "There is no such scored file in this workspace."}, 404
