"""Files that fail for a moment, as under a virus scanner or on NFS, and files of other users."""

import errno
import itertools
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
from programs import require_linux
from serving import APP, serving
from stocked import CSV, add_data, add_run, run_here

from dashboard.storage import Workspace
from dashboard.storage.errors import UnreadableError
from dashboard.storage.site import Site
from ebm_engine import files

FAULTS = {"a scanner": errno.EACCES, "NFS": errno.ESTALE}


@pytest.fixture
def pauses(monkeypatch):
    """Patience takes no real time, and its pauses are listed."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: sum(taken))
    monkeypatch.setattr(files, "time", clock)
    return taken


@pytest.fixture
def workspace(tmp_path, pauses):
    return Workspace(tmp_path / "workspace")


def failing(patch, method, number, when):
    """Make a method of Path raise whenever `when` holds of the path."""
    usual = getattr(Path, method)

    def call(path, *arguments, **options):
        if when(path):
            raise OSError(number, os.strerror(number), str(path))
        return usual(path, *arguments, **options)

    patch.setattr(Path, method, call)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("method", ["replace", "rename", "read_bytes"])
def test_work_goes_on_when_every_other_call_fails(workspace, monkeypatch, pauses, method, fault):
    turns = itertools.cycle([True, False])
    failing(
        monkeypatch,
        method,
        FAULTS[fault],
        lambda path: workspace.root in path.parents and next(turns),
    )
    data = add_data(workspace)
    status = run_here(workspace, add_run(workspace, data, interactions=0))
    assert status.state == "done", status.message
    workspace.models.rename(status.model, "Kept")
    assert [item.name for item in workspace.models.listing()] == ["Kept"]
    assert len(workspace.models.model(status.model).terms) == 4
    workspace.datasets.delete(data)
    assert pauses and not list(workspace.datasets.root.iterdir())


@pytest.mark.parametrize("name", ["ticket", "status"])
def test_a_ticket_outlasts_a_file_that_cannot_be_read(workspace, monkeypatch, name):
    run, queue = add_run(workspace, add_data(workspace)), workspace.runs.queue
    queue.join(folder := workspace.runs.folder(run), "")
    file = folder / "status.json" if name == "status" else workspace.root / f"queue/{run}.json"
    with monkeypatch.context() as patch:
        failing(patch, "read_bytes", errno.EIO, file.__eq__)
        queue.tickets()
        if name == "status":  # it is not said to have failed
            with pytest.raises(UnreadableError, match=os.strerror(errno.EIO)):
                workspace.runs.status(run)
    assert [ticket.run_id for ticket in queue.tickets()] == [run]


def test_a_job_outlasts_a_program_that_holds_its_status_for_seconds(workspace, monkeypatch, pauses):
    run = add_run(workspace, add_data(workspace), interactions=0)
    failing(monkeypatch, "replace", errno.EACCES, lambda _: sum(pauses) < 10)
    monkeypatch.setattr(os, "_exit", pytest.fail)
    assert run_here(workspace, run).state == "done" and sum(pauses) >= 10


def test_patience_ends_and_is_not_spent_on_a_full_disk(tmp_path, monkeypatch, pauses):
    (path := tmp_path / "kept").write_text("old")
    for number, waits in ((errno.ENOSPC, False), (errno.EBUSY, True)):
        failing(monkeypatch, "replace", number, bool)
        with pytest.raises(OSError, match="kept") as caught, files.replacing(path) as draft:
            draft.write_text("new")
        assert (caught.value.errno, bool(pauses)) == (number, waits)
    assert sum(pauses) < 3 and path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_drive_without_modes_takes_a_data_set(workspace, monkeypatch):
    failing(monkeypatch, "chmod", errno.EPERM, bool)
    assert workspace.datasets.table(add_data(workspace)).rows == 600


def test_a_group_writable_workspace_of_another_user_is_served(tmp_path):
    """Its owner has used it, so it holds a data set and a secret that only they can read."""
    require_linux()
    site = Site(root := tmp_path / "shared")
    theirs = site.common.datasets.folder(add_data(site.common))
    site.secret()
    private, command = [theirs, root / "secret.json"], APP
    for path in [root, *root.glob("*"), *root.glob("*/*")]:
        path.chmod(0 if path in private else 0o2770 if path.is_dir() else 0o660)
        if os.geteuid() == 0:  # only root can give files away, and it must lose its powers
            os.chown(path, 54321, os.getegid())
            command = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", *APP]
    before = root.stat().st_mode
    with serving(root, command) as (address, _):
        answer = requests.post(f"{address}/_upload", CSV, headers={"X-File-Name": "mine.csv"})
    theirs.chmod(0o700)
    assert "error" not in answer.json() and root.stat().st_mode == before
    assert [item.name for item in site.common.datasets.listing()] == ["mine.csv", "churn.csv"]
    assert (root / "ebm-workbench-secret.json").exists()
