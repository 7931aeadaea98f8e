"""Install the project into .venv and run it. This needs nothing but Python, on any system.

python run.py [FLAGS]        serve the dashboard, with the flags of `ebm serve`
python run.py test [FLAGS]   run the tests, with the flags of pytest
python run.py lint           run ruff, mypy and import-linter
python run.py install        install the project and the tests' packages, and run nothing
python run.py programs       install the programs that the tests drive, as root on Debian
"""

from __future__ import annotations  # so that an older Python gets as far as being told

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / (os.environ.get("EBM_VENV") or ".venv")
IS_WINDOWS = sys.platform == "win32"
BIN = VENV / ("Scripts" if IS_WINDOWS else "bin")
PYTHON = BIN / ("python.exe" if IS_WINDOWS else "python")
OLDEST_PYTHON = (3, 11)
AXE = "axe-core@4.14.1"


def succeeds(*command: str | Path, **variables: str) -> bool:
    return subprocess.call(command, cwd=ROOT, env=os.environ | variables) == 0


def hand_over(*arguments: str | Path) -> NoReturn:
    """Let the environment's Python take this process's place, so that it gets the signals."""
    command = [str(part) for part in (PYTHON, *arguments)]
    if not IS_WINDOWS:
        os.execv(PYTHON, command)
    # There, exec would give the prompt back at once. Ctrl+C reaches the child by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def make_environment() -> None:
    if PYTHON.exists() and any(BIN.glob("pip*")):
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"This needs Python 3.11 or later, and was run with {sys.version.split()[0]}.")
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit(f"{VENV} could not be made. On Debian and Ubuntu, that needs python3-venv.")


def install(stamp_name: str, requirements: str, *more: str) -> None:
    """Run pip, unless it has succeeded with the same requirements in the same place."""
    make_environment()
    wanted = [(ROOT / name).read_bytes() for name in (requirements, "pyproject.toml")]
    stamp, digest = VENV / stamp_name, hashlib.sha256(repr((ROOT, wanted)).encode()).digest()
    if stamp.exists() and stamp.read_bytes() == digest:
        return
    print(f"Installing {requirements} into {VENV}. The first time takes a few minutes.", flush=True)
    # Without a wheel, pip would try for a long time to build these, and fail obscurely.
    flags = ["--quiet", "--disable-pip-version-check", "--only-binary=llvmlite,numba,pyarrow"]
    flags.append("--no-compile")  # Python compiles the few modules that are used, when they are
    if not succeeds(PYTHON, "-m", "pip", "install", *flags, "-r", requirements, *more):
        sys.exit(
            "The install failed. It needs the network, and one of the platforms that README.md "
            "names. Run this again to go on."
        )
    stamp.write_bytes(digest)


def install_app() -> None:
    install(".app", "requirements.txt", "-e", ".")


def install_tools() -> None:
    install_app()
    install(".tools", "tests/requirements.txt")


def install_programs() -> None:
    """Only root on Debian can. Elsewhere the tests say what they lack, and how to get it."""
    sys.path.insert(0, str(ROOT / "tests"))
    from programs import PROGRAMS

    absent = [program for program in PROGRAMS.values() if not program.find()]
    packages = [package for program in absent for package in program.debian_packages.split()]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if packages and is_root and shutil.which("apt-get") and succeeds("apt-get", "update", "-qq"):
        flags = ["-y", "-qq", "--no-install-recommends"]
        succeeds("apt-get", "install", *flags, *packages, DEBIAN_FRONTEND="noninteractive")


def install_axe() -> None:
    if not (VENV / "axe/node_modules/axe-core").exists() and (npm := shutil.which("npm")):
        flags = ["--silent", "--no-save", "--no-package-lock"]
        succeeds(npm, "install", *flags, "--prefix", VENV / "axe", AXE)


def test(flags: list[str]) -> NoReturn:
    install_tools()
    install_programs()
    install_axe()
    os.chdir(ROOT)
    os.environ["PYTHONUTF8"] = "1"  # the tests of other locales set their own
    # In the files' own order the slow browser tests come first, so no process idles at the end.
    sharing = "--numprocesses", "2", "--dist", "loadfile", "--no-loadscope-reorder"
    hand_over("-m", "pytest", *sharing, *flags)


def lint() -> None:
    install_tools()
    for tool, *flags in (
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports"],
    ):
        if not succeeds(BIN / tool, *flags):
            sys.exit(1)


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments else ""
    others = {"lint": lint, "install": install_tools, "programs": install_programs}
    if task == "test":
        test(arguments[1:])
    elif task in others:
        others[task]()
    elif task in ("-h", "--help") or task[:1] not in ("", "-"):
        print(__doc__)
        sys.exit(0 if task.startswith("-") else 2)
    else:
        install_app()
        hand_over(ROOT / "app.py", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
