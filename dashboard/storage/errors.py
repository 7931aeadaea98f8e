"""The errors that pages show when a stored thing cannot be used."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ebm_engine import EBMError
from ebm_engine.files import patiently

T = TypeVar("T")


class WorkspaceError(EBMError):
    """An item is gone or damaged."""


class UnreadableError(WorkspaceError):
    """A file is there and may well be whole, but the system does not give it."""


def read_stored(path: Path, read: Callable[[Path], T]) -> T:
    """Wait out a passing fault, and tell a file that is gone from one that cannot be read."""
    try:
        return patiently(lambda: read(path))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise damaged_file(path) from None
    except OSError as error:
        why = error.strerror or error
        raise UnreadableError(f"The stored file {path.name} cannot be read: {why}.") from None


def damaged_file(path: Path) -> WorkspaceError:
    return WorkspaceError(f"The stored file {path.name} is missing or damaged.")


def no_data_set() -> WorkspaceError:
    return WorkspaceError("That needs the model's data set, which is not here.")
