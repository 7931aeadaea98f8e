"""Files on any file system: writes that appear whole, and patience with passing faults."""

import errno
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
_ABSENT_OR_TAKEN = FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError
_LASTING = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.ENAMETOOLONG, errno.EPIPE
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.005, 0.2


def _may_pass(error: OSError) -> bool:
    if isinstance(error, PermissionError) and error.filename and os.name == "posix":
        path = str(error.filename)  # a refusal that follows from the modes will last
        if os.access(path, os.F_OK):
            return os.access(path, os.R_OK)
        return os.access(Path(path).parent, os.W_OK | os.X_OK)
    return not (isinstance(error, _ABSENT_OR_TAKEN) or error.errno in _LASTING)


def patiently(action: Callable[[], T], seconds: float = 2) -> T:
    """Call `action`, and call it again for a while if it meets a fault that may pass.

    Windows refuses to replace, rename or open a file while a reader or a virus scanner holds it,
    and a network drive can fail for a moment.
    """
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while True:
        try:
            return action()
        except OSError as error:
            if not _may_pass(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _flush(path: Path) -> None:
    # Only the opening is tried again: a second fsync can succeed though the data is lost.
    with patiently(lambda: path.open("rb+")) as written:
        os.fsync(written.fileno())


@contextmanager
def replacing(path: str | os.PathLike[str], mode: int | None = None) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` if the block succeeds.

    With a `mode`, the file has those permissions from its creation.
    """
    final = Path(path).resolve()
    if final.exists() and not (final.is_file() or final.is_dir()):  # a pipe or a device
        yield final
        return
    draft = final.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if mode is not None:
            draft.touch(mode, exist_ok=False)
        yield draft
        _flush(draft)
        patiently(lambda: draft.replace(final))
    except OSError as error:
        if error.filename is None or Path(error.filename) != draft:
            raise
        is_held = isinstance(error, PermissionError) and error.filename2 and final.is_file()
        why = f"{error.strerror}. Another program may have it open" if is_held else error.strerror
        raise OSError(error.errno, why, os.fspath(path)) from None
    finally:
        with suppress(OSError):  # which would hide the first fault
            patiently(draft.unlink)
