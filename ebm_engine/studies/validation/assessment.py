"""Everything that a validation report says, before it is put into words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ebm_engine.data import Fold, Rows, matching_column
from ebm_engine.errors import ParameterError
from ebm_engine.model import Finding, Model
from ebm_engine.studies.comparing import Comparison, compare_learners
from ebm_engine.studies.validation.evidence import Evidence
from ebm_engine.studies.validation.groups import Fairness, Stability, fairness_of, stability_of
from ebm_engine.text import count, listing
from ebm_engine.training import TrainingSettings

FindingName = int | str | Finding


class Answered(NamedTuple):
    finding: Finding
    answer: str = ""
    is_dismissed: bool = False


class Challengers(NamedTuple):
    """The `scope` is a sentence on the rows that the learners were measured on."""

    comparison: Comparison
    scope: str


@dataclass(frozen=True, eq=False)
class Validation:
    """A Validation holds the evidence, and what the analyst chose and wrote.

    Stability goes by the column `period`, in periods of one `unit` if it holds dates. `fairness`
    names the columns whose groups are compared. `sha256` is that of the model's file.
    """

    evidence: Evidence
    sha256: str
    name: str | None = None
    purpose: str = ""
    period: str | None = None
    unit: str | None = None
    fairness: Sequence[str] = ()
    challengers: Challengers | None = None
    findings: Sequence[Answered] = field(default_factory=tuple)

    def __post_init__(self) -> None:
        target = self.model.target_name
        for name in filter(None, (self.period, *self.fairness)):
            if target and matching_column(name, [target]):
                raise ParameterError(
                    f"{target!r} is the target, by which any model looks off. Choose another "
                    "column for stability and fairness."
                )
        if self.unit and not self.period:
            raise ParameterError("A length of period needs a column of dates to go by.")

    @property
    def model(self) -> Model:
        return self.evidence.model

    @cached_property
    def stability(self) -> Stability | None:
        if not (self.period and self.evidence.samples):
            return None
        return stability_of(self.evidence, self.period, self.unit)

    @cached_property
    def by_groups(self) -> list[Fairness]:
        """Compare the groups on the test rows, or on the training rows if there are no others."""
        sample = self.evidence.test or self.evidence.training
        return [fairness_of(sample, name) for name in dict.fromkeys(self.fairness) if sample]


def usual_period(evidence: Evidence) -> str | None:
    """Name the column that the model was split by in time, if all the rows have it."""
    name = evidence.model.recipe.time if evidence.model.recipe else None
    return name if all(name in one.table.columns for one in evidence.samples) else None


def answered(
    findings: Sequence[Finding], answers: Mapping[Any, str], dismissed: Iterable[FindingName]
) -> list[Answered]:
    """Give each finding its answer. One is named by itself, its number from 1, or its column."""
    if not isinstance(answers, Mapping) or not all(
        isinstance(one, str) for one in answers.values()
    ):
        raise ParameterError("answers must be a dict with a text for each finding.")
    texts = {_position(findings, name): text.strip() for name, text in answers.items()}
    hidden = {_position(findings, name) for name in dismissed}
    return [Answered(one, texts.get(at, ""), at in hidden) for at, one in enumerate(findings)]


def _position(findings: Sequence[Finding], name: object) -> int:
    if isinstance(name, Finding):
        wanted = name.kind, name.feature, name.value
        found = [
            at for at, one in enumerate(findings) if (one.kind, one.feature, one.value) == wanted
        ]
        name = f"{name.kind} in {name.feature}"
    elif isinstance(name, Integral):
        found = [int(name) - 1] * (0 < int(name) <= len(findings))
    else:
        found = [at for at, one in enumerate(findings) if one.feature == name]
    if len(found) > 1:
        numbers = listing(at + 1 for at in found)
        raise ParameterError(f"The findings {numbers} are all about {name!r}. Give one's number.")
    if not found:
        known = "; ".join(
            f"{at} is {one.kind} in {one.feature}" for at, one in enumerate(findings, 1)
        )
        raise ParameterError(f"There is no finding {name!r}. {known or 'The model has none'}.")
    return found[0]


def fit_challengers(evidence: Evidence, settings: TrainingSettings) -> Challengers:
    """Fit the other learners on the training rows, and measure them on the test rows."""
    if not (evidence.training and evidence.test):
        raise ParameterError("Challengers need both training rows and test rows.")
    training, test = evidence.training.rows, evidence.test.rows
    is_test = np.arange(len(training) + len(test)) >= len(training)
    fold = Fold(~is_test, is_test)
    found = compare_learners(_joined(training, test), settings, [fold], lambda _: None)
    return Challengers(found, f"Measured on {count(len(test), 'test row')}.")


def _joined(training: Rows, test: Rows) -> Rows:
    """Put the test rows after the training rows. Those from another table have no groups."""
    tables = [one.features[training.features.columns] for one in (training, test)]
    own = np.arange(len(test))
    absent = {
        "weights": np.ones(len(test)),
        "offset": np.zeros_like(test.target),
        "groups": own + (0 if training.groups is None else training.groups.max() + 1),
        "times": np.full(len(test), -1),
    }
    arrays: dict[str, Any] = {
        name: np.concatenate([first, absent[name] if second is None else second])
        for name in ("values", *absent)
        for first, second in [(getattr(training, name), getattr(test, name))]
        if first is not None
    }
    return replace(training, features=pd.concat(tables, ignore_index=True), **arrays)
