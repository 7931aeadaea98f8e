"""Writing a file so that a reader sees the old content or the new, and never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(final)
    except OSError as error:
        if error.filename is not None and Path(error.filename) == draft:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)
