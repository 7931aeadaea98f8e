"""What a study or a scoring run has found. It is stored in the run's status."""

from typing import Any

import msgspec
from msgspec import Struct, field

from ebm_engine import DataCheck
from ebm_engine.data import Form
from ebm_engine.evaluation import ScoredFile


class Result:
    """The stored results have no tag, so `decode_result` tells them apart by their keys."""

    __slots__ = ()


class StudyResult(Struct, Result, frozen=True, omit_defaults=True):
    """`lines` are the rows of the study's table so far.

    A comparison ends with a `verdict`. `scope` says which rows it, or any study whose folds move
    forward in time, was measured on.
    """

    lines: list[dict[str, Any]]
    verdict: str = ""
    scope: str = ""


class CheckResult(Struct, Result, frozen=True):
    """The file lacks columns that the model needs, so it was checked but not scored."""

    check_document: dict[str, Any] = field(name="check")

    @property
    def check(self) -> DataCheck:
        return DataCheck.from_dict(self.check_document)


class ScoreResult(Struct, Result, frozen=True):
    """The file was scored at this `cutoff`. `identifier` is a column that names its rows."""

    file_document: dict[str, Any] = field(name="file")
    cutoff: float
    form: Form
    identifier: str | None

    @property
    def file(self) -> ScoredFile:
        return ScoredFile.from_dict(self.file_document)

    @property
    def check(self) -> DataCheck:
        return self.file.check


def decode_result(_: type, document: Any) -> Result:
    if "lines" in document:
        return msgspec.convert(document, StudyResult)
    if "file" in document:
        return msgspec.convert(document, ScoreResult)
    return msgspec.convert(document, CheckResult)
