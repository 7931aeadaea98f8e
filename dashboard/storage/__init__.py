"""The folder that holds data sets, runs and models. docs/workspace.md gives its layout."""

from dashboard.storage.errors import WorkspaceError
from dashboard.storage.workspace import FORMAT_VERSION, Workspace

__all__ = ["FORMAT_VERSION", "Workspace", "WorkspaceError"]
