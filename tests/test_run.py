"""`run.py`, and what the test command says when a program is absent."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from programs import require_linux

ROOT = Path(__file__).parent.parent


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """`clone.run` calls run.py in a new copy, and gives the commands that it would start."""
    for name in ("run.py", "pyproject.toml", "requirements.txt", "tests/requirements.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(ROOT / name, tmp_path / name)
    state = SimpleNamespace(folder=tmp_path.resolve(), failing=None)

    def run(platform, *arguments):
        commands = []

        def call(command, **_):
            commands.append(words := [str(word) for word in command])
            if "venv" in words:
                names = "Scripts/python.exe", "Scripts/pip.exe", "bin/python", "bin/pip"
                for name in names[:2] if platform == "win32" else names[2:]:
                    (path := Path(words[-1], name)).parent.mkdir(parents=True, exist_ok=True)
                    path.touch()
            return int(state.failing in words)

        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {})
            patch.setattr(sys, "platform", platform)
            patch.setattr(sys, "path", list(sys.path))
            patch.setattr(sys, "argv", ["run.py", *arguments])
            patch.setattr("shutil.which", lambda _: None)
            patch.setattr("signal.signal", lambda *_: None)
            patch.setattr("subprocess.call", call)
            patch.setattr("os.execv", lambda _, command: sys.exit(call(command)))
            patch.chdir(tmp_path)
            with pytest.raises(SystemExit) as ending:
                runpy.run_path("run.py", run_name="__main__")
        state.ending = ending.value.code
        return commands

    state.run = run
    return state


@pytest.mark.parametrize(
    ("platform", "python"), [("win32", "Scripts/python.exe"), ("darwin", "bin/python")]
)
def test_it_installs_once_and_again_when_a_requirement_changes(clone, platform, python):
    serve = [str(clone.folder / ".venv" / python), str(clone.folder / "app.py"), "--port", "1"]
    made, installed, served = clone.run(platform, "--port", "1")
    assert made[1:] == ["-m", "venv", str(clone.folder / ".venv")]
    assert installed[:3] == [serve[0], "-m", "pip"] and served == serve
    assert clone.run(platform, "--port", "1") == [serve]
    (clone.folder / "requirements.txt").write_text("dash")
    assert clone.run(platform, "--port", "1") == [installed, serve]

    clone.failing = "pytest"
    tools, tested = clone.run(platform, "test", "-k", "a or b")
    assert tools[-1] == "tests/requirements.txt"
    assert (tested[2], tested[-1], clone.ending) == ("pytest", "a or b", 1)


def test_a_failed_install_is_explained_and_tried_again(clone):
    clone.failing = "pip"
    assert clone.run("linux")[-1][2] == "pip" and "platforms" in clone.ending
    clone.failing = None
    assert [command[1] for command in clone.run("linux")] == ["-m", str(clone.folder / "app.py")]


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--no-skips", "--numprocesses=1"], 1)])
def test_tests_that_lack_a_program_are_left_out_and_named(tmp_path, flags, status):
    require_linux()  # elsewhere, programs are also found off the PATH
    (tmp_path / "test_some.py").write_text(
        "import pytest, programs\n"
        "@pytest.fixture(scope='session')\n"
        "def browser(): programs.require('Chromium')\n"
        "def test_one(browser): assert False\n"
        "def test_two(browser): assert False\n"
        "def test_three(): programs.require('Redis')\n"
        "def test_four(): pass\n"
    )
    variables = {"PATH": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "xdist", "-c", ROOT / "pyproject.toml", *flags, "."],
        cwd=tmp_path,
        env={name: text for name, text in os.environ.items() if "PYTEST" not in name} | variables,
        capture_output=True,
        text=True,
    )
    assert "1 passed, 3 skipped" in done.stdout
    assert "2 tests: Chromium is absent. On Debian: sudo apt-get install chromium" in done.stdout
    assert "1 test: Redis is absent" in done.stdout
    assert done.returncode == status
