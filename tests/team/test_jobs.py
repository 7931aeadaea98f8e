"""The queue, limits and faults of a real `ebm serve`, without a browser."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from analyst import eventually
from programs import require_linux
from stocked import CSV, ENDLESS, add_data, add_run, run_here, served

from dashboard.jobs.limits import JobLimits
from dashboard.services.drafts import StoredDraft
from dashboard.services.place import url
from dashboard.settings import ServerSettings
from dashboard.storage import Workspace
from dashboard.storage.processes import process_identity, this_machine
from dashboard.storage.status import Status
from dashboard.ui.app import create_app
from dashboard.ui.pages import PAGES
from ebm_engine.model import Edit, Span


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("workspace"), "--max-jobs", "1") as found:
        yield found


def test_jobs_wait_their_turn_and_can_be_cancelled_while_they_do(server):
    runs, first = server.workspace.runs, server.start(**ENDLESS)
    second, third = (server.start(random_state=seed) for seed in (1, 2))
    server.reaches(first, "running")
    eventually(lambda: runs.status(third).process)
    assert [runs.status(run).place for run in (first, second, third)] == [None, 1, 2]
    server.visitor.open("jobs")
    assert "Waiting, number 2 in the queue" in json.dumps(server.visitor.props["jobs"])
    runs.signal(second, "cancel")
    assert runs.status(third).place == 1
    runs.signal(first, "cancel")
    server.reaches(third, "done")
    assert [item.run for item in server.workspace.models.listing()] == [third]


def test_pressing_train_twice_makes_one_run(server):
    known = len(server.workspace.models.listing())
    with ThreadPoolExecutor(4) as threads:
        runs = set(threads.map(lambda _: server.start(random_state=7), range(4)))
    assert len(runs) == 1
    server.reaches(*runs, "done")
    assert len(server.workspace.models.listing()) == known + 1


def test_deleting_a_data_set_ends_its_job(server):
    data = add_data(server.workspace)
    server.visitor.launch(run := add_run(server.workspace, data, **ENDLESS))
    job = psutil.Process(server.reaches(run, "running").process[0])
    server.workspace.datasets.delete(data)
    assert server.reaches(run, "failed").message == "Its data set was deleted."
    eventually(lambda: not job.is_running())


@pytest.fixture
def limit_files():
    """A limit on the size of a process's files stands in for a full disk."""
    require_linux()
    return lambda pid, size: psutil.Process(pid).rlimit(
        psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY)
    )


def test_a_disk_that_fills_during_a_run_is_named(server, limit_files):
    run = server.start(**ENDLESS, random_state=3)
    limit_files(server.reaches(run, "running").process[0], 0)
    assert "disk may be full" in server.reaches(run, "failed").message


def test_a_full_disk_refuses_an_upload_and_a_save_and_loses_nothing(server, limit_files):
    stored, visitor = server.workspace, server.visitor
    model = run_here(stored, add_run(stored, server.data, random_state=4)).model
    visitor.open(url("features", model=model, term="wave", mode="edit"))
    visitor.change("edit-term", data={"name": "wave", "kind": "feature"})
    draft = StoredDraft.of(stored, model)
    draft.add(Edit("smooth", ("wave",), (Span(),)))
    visitor.change("edit-seen", data=StoredDraft.of(stored, model).fingerprint)
    visitor.change("edit-note", value="Smoother")
    before = {path: path.read_bytes() for path in stored.root.glob("[dm]*/**/*.*")}

    limit_files(server.process.pid, 4096)
    try:
        answer = requests.post(f"{server.address}/_upload", CSV, headers={"X-File-Name": "a.csv"})
        assert "could not be read or written" in answer.json()["error"]
        with pytest.raises(RuntimeError, match="could not be read or written"):
            visitor.call(*visitor.change("edit-save", n_clicks=1))
    finally:
        limit_files(server.process.pid, psutil.RLIM_INFINITY)
    assert {path: path.read_bytes() for path in stored.root.glob("[dm]*/**/*.*")} == before
    visitor.call(*visitor.change("edit-save", n_clicks=2))
    assert stored.models.model(stored.models.listing()[0].id).revisions[0].note == "Smoother"


@pytest.mark.parametrize("content", [b"", b"{}"])
def test_a_damaged_file_affects_only_its_own_item(server, content):
    stored = server.workspace
    healthy = run_here(stored, add_run(stored, server.data, random_state=5)).model
    data = add_data(stored)
    model = run_here(stored, run := add_run(stored, data)).model
    folders = stored.datasets.folder(data), stored.models.folder(model), stored.runs.folder(run)
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    for file in [*files, stored.root / "secret.json"]:
        whole = file.read_bytes()
        file.write_bytes(content)
        for page in ("data", "train", "summary", "compare", "use", "jobs", "workspace"):
            server.visitor.open(url(page, model=healthy))
            assert "context" in server.visitor.props, (file, page)
        for page in PAGES:
            server.visitor.open(url(page, model=model))
            assert "unexpected" not in json.dumps(server.visitor.props["page"]), (file, page)
        file.write_bytes(whole)


def test_a_server_starts_despite_damage_to_its_own_files(tmp_path):
    data = add_data(Workspace(tmp_path))
    for name in ("workspace.json", "secret.json", "cache/cache.db", "queue/0123456789ab.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\0" * 999 + b"x")
    site = create_app(ServerSettings(tmp_path)).server.config["EBM_SITE"]
    assert [item.id for item in site.common.datasets.listing()] == [data]
    assert site.queue.tickets() == []


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--job-seconds", "1", "time limit of 1 s"),
        ("--job-megabytes", "50", "memory limit of 50 MB"),
    ],
)
def test_a_job_past_its_limit_is_ended(tmp_path, flag, value, cause):
    with served(tmp_path, flag, value) as server:
        assert cause in server.reaches(server.start(**ENDLESS), "failed").message


@pytest.mark.parametrize(
    ("cores", "jobs", "expected"), [(1, 2, (1, 1)), (8, 3, (3, 2)), (8, 1, (1, 8))]
)
def test_threads_never_outnumber_cores(monkeypatch, cores, jobs, expected):
    monkeypatch.setattr("joblib.cpu_count", lambda: cores)
    limits = JobLimits.of(ServerSettings(max_jobs=jobs))
    assert (limits.slots, limits.threads) == expected


def test_every_library_keeps_to_a_jobs_threads():
    script = """
import joblib, lightgbm, pyarrow, threadpoolctl
from dashboard.jobs.limits import JobLimits
JobLimits(1, 1, 1, 1).hold_threads()
pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
print({joblib.effective_n_jobs(-1), pyarrow.cpu_count(), *pools})"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "{1}"


def test_a_job_that_is_killed_under_a_living_server_is_not_blamed_on_a_later_stop(tmp_path):
    workspace = Workspace(tmp_path)
    run = add_run(workspace, add_data(workspace))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        place = {"machine": this_machine(), "parent": process_identity(server.pid)}
        workspace.runs.report(run, Status("running", process=(2**22, 0), **place))
        assert "lack of memory" in workspace.runs.status(run).message
        server.kill()
    assert "lack of memory" in workspace.runs.status(run).message


def test_jobs_start_after_temporary_files_were_cleared(tmp_path, monkeypatch):
    with TemporaryDirectory() as temporary:  # tmp_path can be too long for the fork server
        monkeypatch.setenv("TMPDIR", temporary)
        with served(tmp_path) as server:
            for folder in Path(temporary).iterdir():
                shutil.rmtree(folder)
            assert server.reaches(server.start(interactions=0), "done").model


def test_a_job_on_another_machine_is_dead_once_it_falls_silent(tmp_path):
    workspace = Workspace(tmp_path)
    run = add_run(workspace, add_data(workspace))
    workspace.runs.report(run, Status("running", process=(2**22, 0), machine="elsewhere"))
    assert workspace.runs.status(run).state == "running"
    os.utime(workspace.runs.folder(run) / "status.json", (0, 0))
    assert workspace.runs.status(run).state == "died"


@pytest.mark.parametrize("stop", ["terminate", "kill", "Ctrl+C", "a power cut"])
def test_stopping_the_server_is_named_and_leaves_no_process_or_port(tmp_path, capfd, stop):
    if stop == "Ctrl+C":
        require_linux()
    with served(tmp_path, "--max-jobs", "1") as server:
        running, waiting = (server.start(**ENDLESS, random_state=seed) for seed in (1, 2))
        server.reaches(running, "running")
        eventually(lambda: server.workspace.runs.status(waiting).process)
        family = psutil.Process(server.process.pid).children(recursive=True)
        if stop == "Ctrl+C":
            for process in [*family, server.process]:
                process.send_signal(signal.SIGINT)
        elif stop == "a power cut":
            for end in (psutil.Process.suspend, psutil.Process.kill):
                for process in [psutil.Process(server.process.pid), *family]:
                    end(process)
        else:
            getattr(server.process, stop)()
        server.process.wait(20)
        eventually(lambda: not any(process_identity(one.pid) for one in family))
    assert len(family) >= 2 and "Traceback" not in capfd.readouterr().err
    for status in map(server.workspace.runs.status, (running, waiting)):
        assert status.state == "died" and "was stopped" in status.message
    socket.create_server(("127.0.0.1", urlsplit(server.address).port)).close()
