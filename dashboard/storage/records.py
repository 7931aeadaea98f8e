"""What each item's `item.json` holds.

The keys are those of workspace format 1. Its first release tells an optional field by whether the
key is there, so defaults are left out, and a field without a default is written even if null.
"""

from enum import StrEnum
from typing import Any, ClassVar

from msgspec import Struct, field

from dashboard.storage.results import Unread
from ebm_engine.model import ReadOptions, Recipe
from ebm_engine.scoring import ReasonStyle
from ebm_engine.studies import Reshaping


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A store fills in `id`, which is the folder's name, and `created`, when it adds the item."""

    id: str = ""
    name: str
    created: float = 0.0


class DamagedItem(Record, frozen=True, kw_only=True):
    """This stands in for a record that cannot be read, so that its item can be deleted."""

    damage: str


class DatasetRecord(Record, frozen=True, kw_only=True):
    """A file that has not been read has no `reading`, but a `fault` and its `first_lines`.

    `unread` has the rest of what was found with the options that were `tried` last. `set_aside`
    holds the choices about columns that the current reading lacks.

    A sample has its key in `sample`, and some of a recipe's fields in `suggested`.
    """

    file_name: str
    reading: str | None
    fault: str | None = None
    first_lines: list[str] | None = None
    unread: Unread | None = None
    tried: ReadOptions | None = None
    set_aside: ReadOptions | None = None
    sample: str | None = None
    description: str = field(default="", name="about")
    suggested: dict[str, Any] = {}


class Share(Struct, frozen=True):
    """The owner, who is shown as `by`, has shared a model with the address `to`."""

    owner: str
    by: str
    to: str


class ShareOffer(Struct, frozen=True):
    """A share waits in this form for its recipient's next visit."""

    name: str
    subject: str
    shared: Share


class ModelRecord(Record, frozen=True, kw_only=True):
    """A model that was imported or shared has no `data`, `reading`, `recipe` or `parameters`.

    `run` is the run that trained it, which an edited model lacks. `change` says how it differs from
    the model `before` it. `refit_of` is the model that was refitted on all rows to make it. `costs`
    are those of a false positive and of a miss, as they stood when the cut-off was saved. `answers`
    has the user's answer to each finding, under the name that `dismissed` would give it.
    """

    data: str | None
    reading: str | None
    subject: str
    recipe: Recipe | None = None
    parameters: dict[str, Any] | None = None
    run: str | None = None
    before: str | None = None
    change: str | None = None
    refit_of: str | None = field(default=None, name="refit")
    dismissed: list[str] = []
    answers: dict[str, str] = {}
    costs: tuple[float, float] | None = None
    shared: Share | None = None
    shared_with: list[str] = []


class RunKind(StrEnum):
    TRAIN = "train"
    COMPARE = "compare"
    TUNE = "tune"
    SIMPLIFY = "simplify"
    SCORE = "score"
    READ = "read"
    IMPORT = "import"
    RATING = "rating"


class Run(Record, frozen=True, kw_only=True, tag_field="kind"):
    """A run is a request for background work. Its `activity` is the verb in its label."""

    kind: ClassVar[RunKind]
    activity: ClassVar[str]

    subject: str


class TrainRun(Run, frozen=True, kw_only=True, tag=RunKind.TRAIN.value):
    """The fields from `before` on pass to the model that the run makes.

    With `read_with`, the run first reads the file again, and trains on that instead of `reading`.
    With `reshaping`, it trains the model `before` it again, and reads other data as that one's was.
    """

    kind = RunKind.TRAIN
    activity = "Training"

    data: str
    reading: str
    recipe: Recipe
    parameters: dict[str, Any]
    before: str | None = None
    change: str | None = None
    refit_of: str | None = field(default=None, name="refit")
    model_name: str | None = None
    read_with: ReadOptions | None = None
    cutoff: float = 0.5
    purpose: str = ""
    reshaping: Reshaping | None = None


class StudyRun(Run, frozen=True, kw_only=True):
    """A study fits many models with the rows and parameters of a stored `model`."""

    model: str = field(name="about")
    data: str
    reading: str
    parameters: dict[str, Any]


class CompareRun(StudyRun, frozen=True, kw_only=True, tag=RunKind.COMPARE.value):
    """With no `folds`, the learners are measured on the model's test rows."""

    kind = RunKind.COMPARE
    activity = "Comparing"

    folds: int


class TuneRun(StudyRun, frozen=True, kw_only=True, tag=RunKind.TUNE.value):
    kind = RunKind.TUNE
    activity = "Tuning"

    seconds: float


class SimplifyRun(StudyRun, frozen=True, kw_only=True, tag=RunKind.SIMPLIFY.value):
    kind = RunKind.SIMPLIFY
    activity = "Simplifying"


class ScoreRun(Run, frozen=True, kw_only=True, tag=RunKind.SCORE.value):
    """`data` is the model's data set. The run reads none of its rows, so it has no `reading`.

    With no `style`, the reasons are terms on the score's scale. With a number of
    `adverse_reasons`, even 0, each row also gets its scorecard points.
    """

    kind = RunKind.SCORE
    activity = "Scoring"

    model: str = field(name="about")
    data: str | None
    reading: None
    file_name: str
    options: ReadOptions
    reasons: int
    style: ReasonStyle | None = None
    adverse_reasons: int | None = None


class ReadRun(Run, frozen=True, kw_only=True, tag=RunKind.READ.value):
    """The run gives the data set a new reading, so it needs none."""

    kind = RunKind.READ
    activity = "Reading"

    data: str
    reading: None
    options: ReadOptions


class ImportRun(Run, frozen=True, kw_only=True, tag=RunKind.IMPORT.value):
    """The run checks an uploaded model file, which `subject` names, and stores the model."""

    kind = RunKind.IMPORT
    activity = "Importing"

    data: None
    reading: None


class RatingRun(Run, frozen=True, kw_only=True, tag=RunKind.RATING.value):
    """The run reads the rates in an uploaded workbook, which `subject` names, for review."""

    kind = RunKind.RATING
    activity = "Reading"

    model: str = field(name="about")
    data: str | None
    reading: None


RunRecord = (
    TrainRun | CompareRun | TuneRun | SimplifyRun | ScoreRun | ReadRun | ImportRun | RatingRun
)
