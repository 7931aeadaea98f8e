"""What a run has found. It is stored in the run's status."""

from typing import Any, Self

import msgspec
from msgspec import Struct, field

from ebm_engine import DataCheck, DataError
from ebm_engine.data import Form, RaggedError, UnreadError
from ebm_engine.evaluation import ScoredFile
from ebm_engine.export import Entries
from ebm_engine.model import PointScale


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


class Unread(Struct, Result, frozen=True):
    """A file could not be read. `form` is what was found, or None if no option could help."""

    form: Form | None
    is_ragged: bool = False

    @classmethod
    def after(cls, error: DataError) -> Self:
        form = error.form if isinstance(error, UnreadError) else None
        has_choices = form and (
            "".join(form.first_lines).strip()
            or len(form.sheets) > 1
            or (form.has_encoding and not form.has_layout)  # such as SPSS, which shows no lines
        )
        return cls(form if has_choices else None, isinstance(error, RaggedError))


class CheckResult(Struct, Result, frozen=True, omit_defaults=True):
    """The file lacks columns that the model needs, so it was checked but not scored."""

    check_document: dict[str, Any] = field(name="check")
    form: Form | None = None

    @property
    def check(self) -> DataCheck:
        return DataCheck.from_dict(self.check_document)


class ScoreResult(Struct, Result, frozen=True, omit_defaults=True):
    """The file was scored at this `cutoff`, and any points are on this `scale`.

    `identifier` is a column that names its rows.
    """

    file_document: dict[str, Any] = field(name="file")
    cutoff: float
    form: Form
    identifier: str | None
    scale: PointScale | None = None

    @property
    def file(self) -> ScoredFile:
        return ScoredFile.from_dict(self.file_document)

    @property
    def check(self) -> DataCheck:
        return self.file.check


class RatingResult(Struct, Result, frozen=True):
    """A rating workbook has either `entries` or `faults`."""

    entries: Entries | None
    faults: list[str]


def decode_result(_: type, document: Any) -> Result:
    if "faults" in document:
        return msgspec.convert(document, RatingResult)
    if "lines" in document:
        return msgspec.convert(document, StudyResult)
    if "file" in document:
        return msgspec.convert(document, ScoreResult)
    if "check" in document:
        return msgspec.convert(document, CheckResult)
    return msgspec.convert(document, Unread)
