"""Plain HTTP routes: the health check, uploads and downloads."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from flask import Flask, request, send_file
from werkzeug.exceptions import ClientDisconnected

from dashboard.services.place import run_address, url
from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from dashboard.wording import explain
from ebm_engine import EBMError
from ebm_engine.data import Limits

Writer = Callable[[Path], object]
_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029<>:"/\\|?*]+')


def _received(keep: Callable[[str, Writer], dict[str, str]]) -> Any:
    """The body is the file. Another site's form cannot set the header that names it."""
    name = unquote(request.headers["X-File-Name"])

    def write(path: Path) -> None:
        Limits.from_environment().check("bytes", request.content_length or 0)
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file, 1 << 20)

    try:
        return keep(name, write)
    except ClientDisconnected:
        return {"error": "The upload was interrupted."}, 400
    except Exception as error:
        # Not an HTTP error: the request was fine, and browsers log those to the console.
        return {"error": f"{name}: {explain(error)}"}


def _attachment(path: Path, name: str) -> Any:
    """Send a file under a user's name for it, less what a header or a folder cannot hold."""
    return send_file(path, as_attachment=True, download_name=_UNFIT_FOR_NAMES.sub("_", name))


def register(server: Flask, workspace: Workspace) -> None:
    @server.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @server.post("/_upload")
    def upload() -> Any:
        return _received(lambda *file: {"url": url("data", data=workspace.datasets.add(*file))})

    @server.post("/_upload/model")
    def upload_model() -> Any:
        return _received(
            lambda *file: {"url": url("summary", model=workspace.models.add_file(*file))}
        )

    @server.post("/_upload/score/<model_id>")
    def upload_for_scoring(model_id: str) -> Any:
        def keep(name: str, write: Writer) -> dict[str, str]:
            run = workspace.runs.get(
                workspace.runs.add_scoring(workspace.models.get(model_id), name, write)
            )
            return {"url": run_address(run), "run": run.id}

        return _received(keep)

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
