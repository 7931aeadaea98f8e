"""The jobs that parse a user's file, which could take more memory or time than a server has."""

from dashboard.storage import Workspace
from dashboard.storage.records import ImportRun, RatingRun, ReadRun
from dashboard.storage.results import RatingResult
from dashboard.storage.status import Status
from ebm_engine import DataError
from ebm_engine.export import WorkbookError, read_entries
from ebm_engine.text import count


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


class RatingTask:
    def __init__(self, workspace: Workspace, run: RatingRun) -> None:
        self._workspace, self._run = workspace, run
        self._result: RatingResult | None = None

    def progress(self) -> Status:
        return Status(stage=f"Reading {self._run.subject}", result=self._result)

    def work(self) -> None:
        model = self._workspace.models.model(self._run.model)
        file = self._workspace.runs.folder(self._run.id) / "input"
        try:
            self._result = RatingResult(read_entries(model, file, self._run.subject), [])
        except WorkbookError as error:
            self._result = RatingResult(None, error.faults)
            raise DataError(f"The workbook has {count(len(error.faults), 'fault')}.") from None
