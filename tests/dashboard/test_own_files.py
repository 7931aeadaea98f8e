"""Serving a project's folder changes nothing that the user keeps there."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from serving import serving
from stocked import add_data

from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.credentials import User
from dashboard.storage.site import Site

RELEASED = Path(__file__).parent / "formats" / "1" / "workspace"
USERS_FILES = {
    "models/.git/HEAD": "ref: refs/heads/main",
    "models/.archived/model.json": "{}",
    "models/.0123456789ab/notes.txt": "named like a draft",
    "models/0123456789ab/weights.bin": "named like a model",
    "datasets/.dvc/config": "[core]",
    "datasets/4da752bc1b08/readings/mine/table.parquet": "",
    "runs/.ipynb_checkpoints/a.ipynb": "{}",
    "queue/orders.json": "[]",
    "sessions/monday.json": '{"created": 0}',
    "cache/cache.db": "not a database",
    "secret.json": '{"api_key": "mine"}',
}


def modes(root):
    return {path: stat.S_IMODE(path.stat().st_mode) for path in [root, *root.rglob("*")]}


@pytest.mark.parametrize("was_served", [False, True], ids=["new", "served by the first release"])
def test_the_users_files_and_modes_stay(tmp_path, was_served):
    root, files = tmp_path / "project", dict(USERS_FILES)
    if was_served:
        shutil.copytree(RELEASED, root)
    else:
        files["workspace.json"] = "// an editor's settings"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
        os.utime(path, (0, 0))
    before = modes(root)

    with serving(root):
        site = Site(root)
        site.common.datasets.delete(add_data(site.common))
        site.common.tidy()
        assert site.queue.tickets() == site.sessions.held_by(User("a", "A", None)) == []
        assert site.secret() == Site(root).secret()

    assert {name: (root / name).read_text() for name in files} == files
    assert modes(root).items() >= before.items()
    assert len(site.common.models.listing()) == 2 * was_served


def test_a_folder_that_is_only_named_like_a_model_cannot_be_deleted(tmp_path):
    (weights := tmp_path / "models" / "0123456789ab" / "weights.bin").parent.mkdir(parents=True)
    weights.touch()
    with pytest.raises(WorkspaceError, match="no such model"):
        Workspace(tmp_path).models.delete("0123456789ab")
    assert weights.exists()
