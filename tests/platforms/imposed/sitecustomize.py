"""Makes a Python process on Linux behave as on the system that IMPOSED_SYSTEM names.

With this folder on PYTHONPATH, it also holds in every process that the first one starts. Libraries
keep Linux's names, as they have other code for other systems. Only the product loses them.
"""

import builtins
import errno
import gc
import io
import mimetypes
import mmap
import os
import re
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

_POSIX_MODULES = {"fcntl", "resource", "pwd", "grp", "termios", "pty", "tty", "syslog"}
_POSIX_NAMES = {
    os: r"fork.*|register_at_fork|gete?[ug]id|killpg|[gs]et(sid|pgid|priority)|nice|[fl]?chown"
    r"|fchmod|mkfifo|uname|statvfs|sysconf|getloadavg|wait[34]|pread|pwrite|O_NOFOLLOW|O_NONBLOCK",
    signal: r"SIG(KILL|HUP|ALRM|USR.|CHLD|PIPE|QUIT|STOP|CONT)|alarm|setitimer|pthread_.*",
    socket: r"AF_UNIX",
    mmap: r"(MADV|MAP|PROT)_.*",
}
_LINUX_NAMES = r"sched_.etaffinity|posix_f.*|memfd_create|pidfd_open|O_TMPFILE|fdatasync"
_RESERVED = re.compile(
    r'.*[<>:"|?*\\\x00-\x1f].*|.*[. ]|(con|prn|aux|nul|com\d|lpt\d)(\..*)?', re.I
)


def _is_called_by(*packages):
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] in packages


def _alter(module, absent="", **changed):
    """For the product, take the names that match `absent` away, and give others new values."""

    def seen(name):
        def get(_):
            if not _is_called_by("ebm_engine", "dashboard"):
                return vars(module)[name]
            if name not in changed:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return changed[name]

        return property(get, lambda _, value: vars(module).update({name: value}))

    names = [name for name in vars(module) if re.fullmatch(absent, name) or name in changed]
    module.__class__ = type("Altered", (ModuleType,), {name: seen(name) for name in names})


def _abort_when_forked():
    os.register_at_fork(after_in_child=os.abort)


def _without_posix_modules():
    usual = builtins.__import__

    def importing(name, *arguments, **options):
        if name in _POSIX_MODULES and _is_called_by("ebm_engine", "dashboard"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return usual(name, *arguments, **options)

    builtins.__import__ = importing


class _MapWithoutAdvice(mmap.mmap):
    @property
    def madvise(self):
        raise AttributeError("'mmap.mmap' object has no attribute 'madvise'")


def _hold_open_files(processes):
    """A file that any of these processes has open or mapped stays, and so does its folder."""
    (processes / str(os.getpid())).touch()

    def open_files(places):
        """Those at least that are in these places."""
        for process in processes.iterdir():
            with suppress(OSError):  # it has ended
                for link in Path("/proc", process.name, "fd").iterdir():
                    with suppress(OSError):
                        yield from [str(link.readlink())] * link.is_file()
                maps = Path("/proc", process.name, "maps").read_bytes()
                if any(os.fsencode(place) in maps for place in places):
                    yield from map(os.fsdecode, set(re.findall(rb" (/.*)", maps)))

    def refuse(name):
        usual = getattr(os, name)

        def changing(*paths, dir_fd=None):
            folder = "." if dir_fd is None else f"/proc/self/fd/{dir_fd}"
            places = [Path(folder, os.fsdecode(path)).resolve() for path in paths]
            if name == "rename" and places[1].exists():
                raise FileExistsError(errno.EEXIST, "It already exists", os.fspath(paths[0]))
            starts = tuple(f"{place}/" for place in places)
            if any(f"{file}/".startswith(starts) for file in open_files(places)):
                first, *second = map(os.fspath, paths)
                raise PermissionError(errno.EACCES, "Access is denied", first, None, *second)
            return usual(*places)

        setattr(os, name, changing)

    for name in ("replace", "rename", "unlink", "remove"):
        refuse(name)


def _refuse_reserved_names(event, arguments):
    place = {"open": 0, "os.mkdir": 0, "os.rename": 1}.get(event)
    is_writing = event != "open" or arguments[2] & os.O_CREAT
    if place is None or not is_writing or isinstance(path := arguments[place], int):
        return
    if _RESERVED.fullmatch(Path(os.fsdecode(path)).name):
        raise OSError(errno.EINVAL, "Invalid argument", path)


def _open_text_in(code_page):
    usual = io.open

    def opening(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, *a, **more):
        if "b" not in mode:
            encoding = code_page if encoding in (None, "locale") else encoding
            newline = "\r\n" if newline is None and "r" not in mode else newline
        return usual(file, mode, buffering, encoding, errors, newline, *a, **more)

    builtins.open = io.open = opening


def _share_ports():
    """SO_REUSEADDR on Windows is like SO_REUSEPORT here, and so Python itself avoids it there."""
    usual = socket.socket.setsockopt

    def setting(self, level, option, *value):
        if (level, option) == (socket.SOL_SOCKET, socket.SO_REUSEADDR) and _is_called_by(
            "waitress"
        ):
            usual(self, level, socket.SO_REUSEPORT, 1)
        return usual(self, level, option, *value)

    socket.socket.setsockopt = setting


def _impose_windows():
    _alter(sys, platform="win32")
    _alter(os, f"{_POSIX_NAMES.pop(os)}|{_LINUX_NAMES}", name="nt")
    for module, absent in _POSIX_NAMES.items():
        _alter(module, absent)
    mmap.mmap = _MapWithoutAdvice
    _without_posix_modules()
    _hold_open_files(Path(os.environ["IMPOSED_PROCESSES"]))
    sys.addaudithook(_refuse_reserved_names)
    _open_text_in(os.environ["PYTHONIOENCODING"])
    _share_ports()
    mimetypes.init()
    for suffix in (".js", ".css", ".json", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    mimetypes.add_type("application/vnd.ms-excel", ".csv")


def _impose_macos():
    _alter(sys, platform="darwin")
    _alter(os, _LINUX_NAMES)


gc.set_threshold(50_000)  # as in tests/startup, whose place this file takes
_abort_when_forked()
{"windows": _impose_windows, "macos": _impose_macos}[os.environ["IMPOSED_SYSTEM"]]()
