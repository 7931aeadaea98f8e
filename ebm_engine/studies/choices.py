"""The choices of `ebm train` and `train_table`, made into a recipe and settings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ebm_engine.data import (
    Table,
    checked_formulas,
    find_column,
    infer_task,
    profile_table,
    reading_of,
)
from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    CLASSIFICATION,
    OBJECTIVE_WITH_EXPOSURE,
    REGRESSION,
    TASKS,
    CoxLoss,
    Model,
    Recipe,
    is_automatic,
    is_for_classes,
)
from ebm_engine.studies.experiment import run_experiment
from ebm_engine.text import as_number, listing
from ebm_engine.training import Observer, TrainingSettings

_DIRECTIONS = {"up": 1, "increasing": 1, "1": 1, "down": -1, "decreasing": -1, "-1": -1}
_THRESHOLD = re.compile(r"\s*([<>]=?)?\s*(-?\d*\.?\d+(?:e[+-]?\d+)?)\s*")
_ROLES = ("target", "weight", "exposure", "group", "time", "event")
TASK_CHOICES = (*TASKS, "binary", "multiclass", "survival")


@dataclass(frozen=True)
class Choices:
    """Choices have a field for each flag of `ebm train`, and the estimators' own `parameters`.

    Messages put a choice's name through `spelled`, so that the command can name its flag.
    """

    target: str
    task: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    positive: Sequence[str] = ()
    threshold: str | None = None
    weight: str | None = None
    exposure: str | None = None
    group: str | None = None
    time: str | None = None
    event: str | None = None
    event_value: str | None = None
    monotone: Sequence[Sequence[str]] = ()
    smooth: Sequence[Sequence[str]] = ()
    formula: Sequence[Sequence[str]] = ()
    pair: Sequence[Sequence[str]] = ()
    exclude: Sequence[Sequence[str]] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    spelled: Callable[[str], str] = "{}=".format

    def train(self, table: Table, observer: Observer | None = None) -> tuple[Model, list[str]]:
        """Give the measured model, and a remark on each column that was left out unasked."""
        recipe, remarks = self._recipe(table)
        settings, file = self._settings(recipe), reading_of(table).for_model()
        return run_experiment(table.frame, recipe, settings, file, observer).model, remarks

    def _recipe(self, table: Table) -> tuple[Recipe, list[str]]:
        names = list(table.frame.columns)
        roles: dict[str, Any] = {
            role: find_column(name, names)
            for role in _ROLES
            if (name := getattr(self, role)) is not None
        }
        formulas = checked_formulas(self._formulas(), names)
        dropped = {find_column(name, [*names, *formulas]) for name in self.drop}
        kept = {find_column(name, names) for name in self.keep}
        reasons = {
            column.name: column.reason
            for column in profile_table(table)
            if column.reason and column.name not in {*kept, *dropped, *roles.values()}
        }
        remarks = [
            f"{name!r} is not a feature, as {why}. {self.spelled('keep')} uses it."
            for name, why in reasons.items()
        ]
        features = tuple(name for name in names if name not in dropped and name not in reasons)
        task, positive = self._task(table.frame[roles["target"]]), tuple(self.positive)
        used = tuple((name, text) for name, text in formulas.items() if name not in dropped)
        chosen: dict[str, Any] = {"features": features, "formulas": used, "positive": positive}
        chosen["event_level"] = self.event_value
        return Recipe(task=task, **chosen, **roles, **self._test()), remarks

    def _formulas(self) -> Any:
        if not self.formula:
            return self.parameters.get("formulas")
        if "formulas" in self.parameters and not is_automatic(self.parameters["formulas"]):
            raise self._not_both("formula", "formulas")
        names = [name for name, _ in self.formula]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ParameterError(f"More than one formula is named {repeated[0]!r}.")
        return {entry[0]: entry[1] for entry in self.formula}

    def _test(self) -> dict[str, Any]:
        if self.threshold is None:
            return {}
        if self.positive:
            raise self._not_both("positive", "threshold")
        if not (test := _THRESHOLD.fullmatch(self.threshold)):
            raise ParameterError(
                f"{self.spelled('threshold')} must be like '>=50' or '<0.5', "
                f"not {self.threshold!r}."
            )
        return {"threshold": float(test[2]), "threshold_test": test[1] or ">="}

    def _not_both(self, first: str, second: str) -> ParameterError:
        return ParameterError(f"Give {self.spelled(first)} or {self.spelled(second)}, not both.")

    def _task(self, target: pd.Series) -> str:
        makes_two = self.positive or self.threshold is not None
        if self.task not in (None, *TASK_CHOICES):
            raise ParameterError(f"task must be one of {listing(TASK_CHOICES)}, not {self.task!r}.")
        if self.event is None and (self.task == "survival" or self.event_value is not None):
            raise ParameterError(f"A time to an event needs {self.spelled('event')}, its column.")
        if self.event is not None and self.task in (None, "survival"):
            return REGRESSION
        if self.task == "binary" and not makes_two and target.nunique() > 2:
            raise ParameterError(
                f"{target.name!r} has {target.nunique():,} values. Make two classes with "
                f"{self.spelled('positive')} or {self.spelled('threshold')}."
            )
        if self.task:
            return REGRESSION if self.task == REGRESSION else CLASSIFICATION
        objective = self.parameters.get("objective")
        if makes_two or self.parameters.get("class_weight") or is_for_classes(objective):
            return CLASSIFICATION
        return REGRESSION if objective or self.exposure else infer_task(target)

    def _settings(self, recipe: Recipe) -> TrainingSettings:
        parameters = dict(self.parameters)
        if not is_automatic(parameters.get("formulas")):
            parameters["formulas"] = dict(recipe.formulas) or None
        if recipe.event is not None:
            parameters.setdefault("objective", CoxLoss.objective)
        if recipe.exposure:
            parameters.setdefault("objective", OBJECTIVE_WITH_EXPOSURE)
        if recipe.task == REGRESSION and parameters.get("class_weight"):
            raise ParameterError(f"{self.spelled('class_weight')} needs a classification.")
        if self.pair and "interactions" in parameters:
            raise self._not_both("pair", "interactions")
        if self.monotone and "monotone_constraints" in parameters:
            raise self._not_both("monotone", "monotone_constraints")
        if any(len(term) > 2 for term in self.exclude):
            raise ParameterError(
                f"{self.spelled('exclude')} takes one column, or the two of a pair. "
                "Repeat it for more."
            )
        for parameter, terms in (("interactions", self.pair), ("exclude", self.exclude)):
            if terms:
                parameters[parameter] = [
                    [find_column(name, recipe.feature_names) for name in term] for term in terms
                ]
        for name, direction in self.monotone:
            if direction not in _DIRECTIONS:
                raise ParameterError(
                    f"{self.spelled('monotone')} takes a column and 'up' or 'down', "
                    f"not {direction!r}."
                )
            constraints = parameters.setdefault("monotone_constraints", {})
            constraints[find_column(name, recipe.feature_names)] = _DIRECTIONS[direction]
        if self.smooth and "smoothness" in parameters:
            raise self._not_both("smooth", "smoothness")
        for name, amount in self.smooth:
            number = as_number(amount)
            smoothness = parameters.setdefault("smoothness", {})
            smoothness[find_column(name, recipe.feature_names)] = (
                amount if number is None else number
            )
        return TrainingSettings(**parameters)
