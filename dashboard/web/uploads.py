"""The routes that take a file. They only store its bytes, and a job parses them."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from flask import Flask, request
from werkzeug.exceptions import ClientDisconnected

from dashboard.jobs.waiting import BRIEFLY, run_and_wait
from dashboard.services.place import run_address, url
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.status import RunState, Status
from dashboard.web.visit import current_launcher
from dashboard.wording import explain
from ebm_engine.data import Limits
from ebm_engine.model import ReadOptions
from ebm_engine.scoring import REASON_OPTIONS, reason_style

Writer = Callable[[Path], object]
Answer = dict[str, str]


def _received(keep: Callable[[str, Writer], Answer]) -> Any:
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


def _parsed(workspace: Workspace, run_id: str) -> Status:
    """A script waits for the end. A page asks not to, as it can show the job's progress."""
    is_page = "respond-async" in request.headers.get("Prefer", "")
    return run_and_wait(current_launcher(), workspace, run_id, BRIEFLY if is_page else math.inf)


def _add_data(workspace: Workspace, name: str, write: Writer, model: str | None = None) -> Answer:
    """A file for training a `model` again leads back to it, unless reading it needs the user."""
    datasets = workspace.datasets
    data = datasets.add_unread(name, write)
    status = _parsed(
        workspace, run_id := workspace.runs.add_reading(datasets.get(data), ReadOptions())
    )
    answer = {"url": url("data", data=data)}
    back = {"url": url("use", model=model, view="retrain", on=data)} if model else answer
    if status.is_active:
        return back | {"run": run_id}
    if status.state == RunState.DONE:
        return back
    unread = datasets.get(data).unread
    if unread and unread.form is None:  # no other way of reading it could help
        datasets.delete(data)
        raise WorkspaceError(status.why_unfinished)
    # For scripts, a ragged file counts as taken.
    is_taken = unread and unread.is_ragged
    return answer if is_taken else answer | {"error": f"{name}: {status.why_unfinished}"}


def _add_model(workspace: Workspace, name: str, write: Writer) -> Answer:
    run = workspace.runs.get(workspace.runs.add_import(name, write))
    if (status := _parsed(workspace, run.id)).is_active:
        return {"url": run_address(run), "run": run.id}
    if status.state != RunState.DONE:
        raise WorkspaceError(status.why_unfinished)
    return {"url": url("summary", model=status.model)}


def _to_launch(workspace: Workspace, run_id: str) -> Answer:
    return {"url": run_address(workspace.runs.get(run_id)), "run": run_id}


def register(server: Flask, workspace: Workspace) -> None:
    @server.post("/_upload")
    def upload() -> Any:
        return _received(lambda *file: _add_data(workspace, *file))

    @server.post("/_upload/retrain/<model_id>")
    def upload_for_retraining(model_id: str) -> Any:
        def keep(name: str, write: Writer) -> Answer:
            return _add_data(workspace, name, write, workspace.models.get(model_id).id)

        return _received(keep)

    @server.post("/_upload/model")
    def upload_model() -> Any:
        return _received(lambda *file: _add_model(workspace, *file))

    @server.post("/_upload/score/<model_id>")
    def upload_for_scoring(model_id: str) -> Any:
        def keep(name: str, write: Writer) -> Answer:
            record, style = workspace.models.get(model_id), None
            if any(asked := [request.args.get(option) for option in REASON_OPTIONS]):
                by, scale, toward = asked
                style = reason_style(
                    workspace.models.model(model_id), by, scale, toward, "reasons_"
                )
            adverse = request.args.get("adverse_reasons")
            if adverse is not None and not (adverse.isdecimal() and len(adverse) < 6):
                raise WorkspaceError(f"adverse_reasons must be 0 or more, not {adverse!r:.40}.")
            most = None if adverse is None else int(adverse)
            added = workspace.runs.add_scoring(
                record, name, write, style=style, adverse_reasons=most
            )
            return _to_launch(workspace, added)

        return _received(keep)

    @server.post("/_upload/rating/<model_id>")
    def upload_rating(model_id: str) -> Any:
        def keep(name: str, write: Writer) -> Answer:
            record = workspace.models.get(model_id)
            return _to_launch(workspace, workspace.runs.add_rating(record, name, write))

        return _received(keep)
