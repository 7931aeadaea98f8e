"""Stored data sets and runs, and the routes and the job that write them."""

import json
import os
import socket
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from analyst import eventually
from flask import Flask
from serving import serving
from stocked import CSV, add_data, run_here

from dashboard.storage import Workspace, WorkspaceError
from dashboard.web import files, uploads
from ebm_engine.model import ReadOptions, Recipe


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def data(workspace):
    return add_data(workspace)


@pytest.fixture
def client(workspace):
    files.register(server := Flask(__name__), workspace)
    uploads.register(server, workspace)
    return server.test_client()


def run(workspace, data, recipe, **parameters):
    reading = workspace.datasets.get(data).reading
    run_id = workspace.runs.add(data, reading, "a run", recipe, parameters)
    return run_here(workspace, run_id)


def test_a_failed_run_says_why_and_stores_no_model(workspace, data):
    status = run(workspace, data, Recipe("wave", "regression", ("step",)), objective="poisson")
    assert status.state == "failed" and "Poisson" in status.message
    assert workspace.models.listing() == []


def test_tidying_keeps_the_original_and_every_reading_in_use(workspace, data):
    model = run(workspace, data, Recipe("bought", "classification", ("wave",))).model
    for condition in ("wave > 0", "wave > 1"):
        workspace.datasets.read_again(data, ReadOptions(leave_out=condition))
    (crashed := workspace.datasets.root / ".0123456789ab").mkdir()
    (crashed / "original").write_bytes(CSV)
    for path in workspace.root.rglob("*"):
        os.utime(path, (0, 0))
    workspace.tidy()

    (folder,) = workspace.datasets.root.iterdir()
    assert (folder / "original").read_bytes() == CSV
    assert len(list(folder.glob("readings/*"))) == 2
    assert workspace.datasets.table(data, workspace.models.get(model).reading).rows == 600


def test_a_damaged_record_is_listed_and_can_be_deleted(workspace, data):
    other = workspace.datasets.add("churn.csv", lambda path: path.write_bytes(CSV))
    (workspace.datasets.folder(data) / "item.json").write_text("{")
    assert [item.name for item in workspace.datasets.listing()] == [
        "churn.csv (2)",
        "Damaged data set",
    ]
    workspace.datasets.delete(data)
    assert [item.id for item in workspace.datasets.listing()] == [other]


def test_an_id_is_never_a_path(workspace, data):
    with pytest.raises(WorkspaceError, match="no such model"):
        workspace.models.delete(f"../datasets/{data}")
    assert workspace.datasets.table(data).rows == 600


def test_a_newer_workspace_is_refused_by_name(workspace):
    (workspace.root / "workspace.json").write_text('{"format_version": 99}')
    with pytest.raises(WorkspaceError, match="format_version 99"):
        Workspace(workspace.root)


def test_an_upload_past_the_limit_keeps_nothing(workspace, client, monkeypatch):
    monkeypatch.setenv("EBM_MAX_BYTES", "1000")
    answer = client.post("/_upload", data=CSV, headers={"X-File-Name": "big.csv"})
    assert "more than 1,000 bytes" in answer.json["error"]
    assert not list(workspace.datasets.root.iterdir())


def test_a_model_downloads_under_a_name_with_any_characters(workspace, data, client):
    model = run(workspace, data, Recipe("bought", "classification", ("wave",))).model
    workspace.models.rename(model, '모델 "a"\r\nX-Other: 1')
    with client.get(f"/_download/{model}") as answer:
        assert answer.json["classes"] == ["no", "yes"]
        assert "X-Other" not in answer.headers
        assert "%EB%AA%A8%EB%8D%B8" in answer.headers["Content-Disposition"]


def test_a_scored_file_downloads_under_a_cleaned_name(workspace, data, client):
    model = run(workspace, data, Recipe("bought", "classification", ("wave",))).model
    named = {"X-File-Name": "new%0D%0Arows.csv"}
    run_here(
        workspace,
        scoring := client.post(f"/_upload/score/{model}", data=CSV, headers=named).json["run"],
    )
    with client.get(f"/_download/scored/{scoring}") as answer:
        assert answer.headers["Content-Disposition"].endswith("=new_rows_scored.csv")
        assert len(answer.text.splitlines()) == 601


def test_an_interrupted_upload_leaves_nothing(tmp_path):
    (spool := tmp_path / "spool").mkdir()
    with serving(tmp_path / "workspace", env=os.environ | {"TMPDIR": str(spool)}) as (address, _):
        head = f"POST /_upload HTTP/1.1\r\nX-File-Name: a.csv\r\nContent-Length: {len(CSV) * 99}"
        with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as connection:
            connection.sendall(f"{head}\r\n\r\n".encode() + CSV * 50)
        assert json.load(urlopen(f"{address}/healthz")) == {"status": "ok"}
        eventually(lambda: not any(path.is_file() for path in spool.rglob("*")))
    assert not list(tmp_path.glob("workspace/datasets/*"))
