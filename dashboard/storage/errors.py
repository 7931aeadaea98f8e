"""The error that pages show when a stored thing cannot be used."""

from pathlib import Path

from ebm_engine import EBMError


class WorkspaceError(EBMError):
    """An item is gone or damaged."""


def damaged_file(path: Path) -> WorkspaceError:
    return WorkspaceError(f"The stored file {path.name} is missing or damaged.")


def no_data_set() -> WorkspaceError:
    return WorkspaceError("That needs the model's data set, which is not here.")
