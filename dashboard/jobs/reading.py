"""The jobs that parse a user's file, which could take more memory or time than a server has."""

from dashboard.storage import Workspace
from dashboard.storage.records import ImportRun, ReadRun
from dashboard.storage.status import Status


class ReadingTask:
    def __init__(self, workspace: Workspace, run: ReadRun) -> None:
        self._workspace, self._run = workspace, run

    def progress(self) -> Status:
        return Status(stage=f"Reading {self._run.subject}")

    def work(self) -> None:
        self._workspace.datasets.read_again(self._run.data, self._run.options)


class ImportTask:
    def __init__(self, workspace: Workspace, run: ImportRun) -> None:
        self._workspace, self._run = workspace, run
        self._model: str | None = None

    def progress(self) -> Status:
        return Status(stage=f"Reading {self._run.subject}", model=self._model)

    def work(self) -> None:
        file = self._workspace.runs.folder(self._run.id) / "input"
        self._model = self._workspace.models.add_file(self._run.subject, file)
        file.unlink()
