"""What some tests need besides Python packages. `run.py` reads this without any of those."""

import os
import shutil
import sys
from collections import namedtuple
from glob import glob
from pathlib import Path
from unittest import SkipTest

_CHROMES = (
    *("chromium", "chromium-browser", "google-chrome", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:/Program Files*/Google/Chrome/Application/chrome.exe",
)


def _first(*places):
    """Each is a name on the PATH, or a pattern for where an installer puts the program."""
    found = (
        max(glob(place), default=None) if "/" in place else shutil.which(place)  # noqa: PTH207
        for place in places
    )
    return next(filter(None, found), None)


def _chromedriver():
    return _first(*_CHROMES) and _first("chromedriver")


def _soffice():
    return _first(
        "soffice",
        "/Applications/LibreOffice.app/Contents/MacOS/soffice",
        "C:/Program Files/LibreOffice/program/soffice.com",
    )


def _axe():
    script = Path(sys.prefix) / "axe/node_modules/axe-core/axe.min.js"
    return script.exists() and script


def _server(*places):
    """The tests start their servers in ways that Windows lacks."""
    return lambda: os.name == "posix" and _first(*places)


Program = namedtuple("Program", "find debian_packages elsewhere")
PROGRAMS = {
    "Chromium": Program(
        _chromedriver,
        "chromium chromium-driver fonts-noto-cjk",
        "install Chrome, and put its chromedriver on the PATH",
    ),
    "LibreOffice": Program(_soffice, "libreoffice-calc", "install it from libreoffice.org"),
    "Redis": Program(
        _server("redis-server"), "redis-server", "brew install redis, or use WSL on Windows"
    ),
    "PostgreSQL": Program(
        _server("initdb", "/usr/lib/postgresql/*/bin/initdb", "/opt/homebrew/opt/*/bin/initdb"),
        "postgresql",
        "brew install postgresql@17, or use WSL on Windows",
    ),
    "nginx": Program(
        _server("nginx", "/usr/sbin/nginx"),
        "nginx-light",
        "brew install nginx, or use WSL on Windows",
    ),
    "npm": Program(lambda: _first("npm"), "npm", "install Node.js"),
}


def require(name):
    """Give the program's path, or leave the test out and say how to get it."""
    program = PROGRAMS[name]
    if not (path := program.find()):
        raise SkipTest(
            f"{name} is absent. On Debian: sudo apt-get install {program.debian_packages}. "
            f"Elsewhere, {program.elsewhere}."
        )
    return path


def require_axe():
    if not (script := _axe()):
        require("npm")
        raise SkipTest("axe-core is absent. `python run.py test` fetches it with npm.")
    return script


def require_linux():
    if sys.platform != "linux":
        raise SkipTest("These look into processes or file modes as only Linux allows.")
