"""The product under Windows' and macOS's behaviours, which `imposed/` brings about on Linux."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

import numpy as np
import pandas as pd
import pytest
import requests
import simulated
from analyst import eventually
from programs import require_linux
from serving import APP, serving

from benchmarks.visitor import Visitor
from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.ui.pages import PAGES
from ebm_engine import load_model
from ebm_engine.export import FORMATS
from ebm_engine.model import Recipe
from ebm_engine.training import warm_up

# No one code page has all of these letters.
NAMES = {"wave": "Größe ≥", "step": "段階", "colour": "색", "bought": "купил"}
TABLE = simulated.churn_table()[list(NAMES)].rename(columns=NAMES)
TABLE["색"] = TABLE["색"].replace({"red": "빨강", "green": "vert foncé"})
*FEATURES, TARGET = NAMES.values()
CSV = TABLE.to_csv(index=False).encode()


@pytest.fixture
def on(tmp_path):
    """Give the options for a process that believes itself on that system."""
    require_linux()
    warm_up()
    (processes := tmp_path / "processes").mkdir()

    def options(system, code_page="utf-8"):
        paths = [Path(__file__).with_name("imposed"), Path(APP[1]).parent]
        variables = {
            "IMPOSED_SYSTEM": system,
            "IMPOSED_PROCESSES": str(processes),
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "PYTHONIOENCODING": code_page,
            "PYTHONUTF8": "0",
        }
        return {"env": os.environ | variables, "cwd": tmp_path}

    return options


def python(script, options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(options["env"]["PYTHONIOENCODING"])


def finished(workspace, run):
    status = eventually(lambda: not (found := workspace.runs.status(run)).is_active and found, 120)
    assert status.state == "done", status.message
    return status


def upload(address, name):
    answer = requests.post(address, CSV, headers={"X-File-Name": quote(name)}).json()
    assert "error" not in answer
    return answer


def train(visitor, workspace, data):
    recipe = Recipe(TARGET, "classification", tuple(FEATURES))
    reading = workspace.datasets.get(data).reading
    visitor.launch(run := workspace.runs.add(data, reading, TARGET, recipe, {"interactions": 1}))
    return finished(workspace, run).model


def assert_scored_by(model_file, content):
    scored = pd.read_csv(io.BytesIO(content))
    assert scored["색"].equals(TABLE["색"]) and b"\r\r" not in content
    expected = load_model(model_file).predict_proba(TABLE[FEATURES])[:, 1]
    np.testing.assert_allclose(scored["probability_yes"], expected, atol=1e-9)


def test_the_imposed_behaviours_bite(on):
    script = """
import mimetypes, mmap, os, pathlib, signal, sys
__name__, old, new = "dashboard.anything", pathlib.Path("old"), pathlib.Path("new")
old.write_text("é\\n"), new.touch()
with old.open("rb") as file:
    held = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
print(sys.platform, held[:].hex(), mimetypes.guess_type("a.js")[0])
for line in ("held.madvise", "os.getuid", "signal.SIGKILL", "import fcntl", "new.replace(old)",
             "old.unlink()", "open('aux.csv', 'w')", "new.write_text('색')"):
    try:
        exec(line)
    except Exception as error:
        print(type(error).__name__)"""
    assert python(script, on("windows", "cp1252")).split() == [
        *("win32", "e90d0a", "text/plain", *["AttributeError"] * 3, "ModuleNotFoundError"),
        *("PermissionError", "PermissionError", "OSError", "UnicodeEncodeError"),
    ]


def test_on_windows_from_an_upload_to_a_scored_file(on, tmp_path):
    windows, workspace = on("windows", "cp1252"), Workspace(tmp_path / "José's 작업")
    with serving(workspace.root, encoding="cp1252", **windows) as (address, _):
        for path in re.findall(r'(?:src|href)="(/[^"]+)"', requests.get(address).text):
            kind = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
            expected = kind[Path(urlsplit(path).path).suffix]
            assert requests.head(address + path).headers["Content-Type"].startswith(expected)

        upload(f"{address}/_upload", "CON.csv")
        visitor, (data,) = Visitor(requests.Session(), address), workspace.datasets.items()
        model = train(visitor, workspace, data.id)
        for page in PAGES:
            visitor.open(url(page, model=model))
            assert "unexpected" not in json.dumps(visitor.props["page"]), page

        run = upload(f"{address}/_upload/score/{model}", 'Q1: "new"?.csv')["run"]
        visitor.launch(run)
        finished(workspace, run)
        download = requests.get(f"{address}/_download/scored/{run}")
        assert download.headers["Content-Type"].startswith("text/csv")
        assert_scored_by(workspace.models.file(model), download.content)

        # The server holds nothing open, and a second one does not take its port.
        script = f"""
from pathlib import Path
from dashboard.cli import main
from dashboard.storage import Workspace
for store in Workspace(Path({str(workspace.root)!a})).stores.values():
    for item in store.items():
        store.delete(item.id)
assert main(["serve", "--workspace", "other", "--port", "{urlsplit(address).port}"]) == 1"""
        python(script, windows | {"timeout": 120})
    assert [path for store in workspace.stores.values() for path in store.root.iterdir()] == []


def test_on_windows_every_command(on, tmp_path):
    (tmp_path / "표.csv").write_bytes(CSV)
    commands = [
        ["inspect", "표.csv"],
        ["train", "표.csv", "--target", TARGET, "--out", "model.json"],
        *[["predict", "model.json", "표.csv", "--out", "scored.csv", "--reasons", "2"]] * 2,
        *(["export", "model.json", "--format", kind, "--out", kind] for kind in [*FORMATS, "html"]),
    ]
    script = f"""
import sys
from dashboard.cli import main
assert not any(map(main, {commands!a}))
sys.stderr = sys.stdout
with open("scored.csv"):
    assert main({commands[2]!a}) == 1
assert main(["worker", "--redis-url", "redis://127.0.0.1:1"]) == 1"""
    printed = python(script, on("windows", "cp932"))
    assert "段階" in printed and r"Gr\xf6\xdfe >=" in printed and r"\uc0c9" in printed
    assert "scored.csv: Access is denied. Another program may have it open." in printed
    assert "Workers do not run on Windows" in printed
    assert_scored_by(tmp_path / "model.json", (tmp_path / "scored.csv").read_bytes())
    assert all("빨강" in (tmp_path / kind).read_text("utf-8") for kind in ("sql", "html"))
    assert not list(tmp_path.glob(".*.partial"))


@pytest.mark.parametrize("obstacle", ["macOS", "a long TMPDIR"])
def test_a_job_runs_without_the_fork_server(on, tmp_path, obstacle):
    (long := tmp_path / ("deep" * 50)).mkdir()
    options = on("macos") if obstacle == "macOS" else {"env": os.environ | {"TMPDIR": str(long)}}
    workspace = Workspace(tmp_path / "workspace")
    data = workspace.datasets.add("table.csv", lambda path: path.write_bytes(CSV))
    with serving(workspace.root, **options) as (address, _):
        model = train(Visitor(requests.Session(), address), workspace, data)
    assert load_model(workspace.models.file(model)).score(TABLE[FEATURES], TABLE[TARGET]) > 0.7
