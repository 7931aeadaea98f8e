"""Telling the app's files from the user's, as a workspace may be any folder, even a project's."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ebm_engine.files import patiently

ID = re.compile(r"[0-9a-f]{12}")
PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
_ABANDONED_AFTER_SECONDS = 3600
_OWN_NAME = re.compile(
    r"original|input|readings|export|lock|stop|cancel|unwritable|scored\.csv|bags\.npz"
    r"|(item|reading|status|model|history|draft)\.json|(table|rows)\.parquet"
    r"|\.[0-9a-f]{32}\.partial"
)


def new_id() -> str:
    return secrets.token_hex(6)


def make_folder(folder: Path) -> None:
    """Make a folder, and any parents, for the owner alone. Those that exist keep their modes."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(PRIVATE_FOLDER, exist_ok=True)


def private_lock(path: Path) -> FileLock:
    """Make the lock's file first, as FileLock's own `mode` would also change one that exists."""
    with suppress(FileExistsError):
        path.touch(PRIVATE_FILE, exist_ok=False)
    return FileLock(path)


def is_own_folder(folder: Path) -> bool:
    """Say whether the app made this folder, by its name and by all that it holds."""
    with suppress(OSError):  # it has just been removed, or is another user's
        return (
            ID.fullmatch(folder.name.removeprefix(".")) is not None
            and not folder.is_symlink()
            and all(_OWN_NAME.fullmatch(entry.name) for entry in folder.iterdir())
        )
    return False


def remove_if_abandoned(folder: Path) -> None:
    """Remove the folder if the app made it, and has not touched it for an hour."""
    with suppress(OSError):  # another request may have removed it
        age = time.time() - folder.stat().st_mtime
        if age > _ABANDONED_AFTER_SECONDS and is_own_folder(folder):
            shutil.rmtree(folder)


def remove_hidden(folder: Path) -> None:
    """Remove all that can be. What another program holds open is left for a later tidying."""
    with suppress(OSError):
        patiently(lambda: shutil.rmtree(folder), seconds=0.2)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Give a hidden folder that lasts for the block."""
    (folder := parent / f".{new_id()}").mkdir(PRIVATE_FOLDER)
    try:
        yield folder
    finally:
        remove_hidden(folder)


@contextmanager
def staging(final: Path) -> Iterator[Path]:
    """Give a folder to fill, which becomes `final` if the block succeeds."""
    with scratch_folder(final.parent) as folder:
        yield folder
        for entry in folder.iterdir():
            with suppress(OSError):  # some drives have no modes, and the folder is private anyway
                entry.chmod(PRIVATE_FOLDER if entry.is_dir() else PRIVATE_FILE)
        patiently(lambda: folder.rename(final))
