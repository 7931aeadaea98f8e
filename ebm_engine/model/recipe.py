"""What a user chose to train on: the target, the other columns' roles, and the test rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ebm_engine.errors import ParameterError

CLASSIFICATION, REGRESSION = TASKS = ("classification", "regression")
THRESHOLD_TESTS = {">=": ("≥", "<"), ">": (">", "≤"), "<=": ("≤", ">"), "<": ("<", "≥")}


@dataclass(frozen=True)
class Recipe:
    """A Recipe names the target, the other columns' roles, and how the test rows are chosen.

    A classification target can be made from `positive` levels, or from a `threshold`. Test rows are
    the latest by `time`, or else whole values of `group`, or else random. `formulas` has the name
    and text of each feature that is computed, and follows the columns in `features`. With an
    `event` column, the target of a regression is the time to that event, or to censoring.
    """

    target: str
    task: str
    features: tuple[str, ...]
    positive: tuple[str, ...] = ()
    threshold: float | None = None
    threshold_test: str = ">="
    weight: str | None = None
    exposure: str | None = None
    group: str | None = None
    time: str | None = None
    formulas: tuple[tuple[str, str], ...] = ()
    event: str | None = None
    event_level: str | None = None

    def __post_init__(self) -> None:
        used = (self.target, self.weight, self.exposure, self.group, self.event)
        object.__setattr__(
            self, "features", tuple(name for name in self.features if name not in used)
        )
        object.__setattr__(self, "positive", tuple(self.positive))
        object.__setattr__(self, "formulas", tuple(dict(self.formulas).items()))
        if self.target in (self.weight, self.exposure, self.group):
            raise ParameterError(
                f"The target {self.target!r} cannot also be the weight, exposure or group."
            )
        if self.task == REGRESSION and (self.positive or self.threshold is not None):
            raise ParameterError(
                "A positive class or a threshold makes a classification, not a regression."
            )
        if self.task == CLASSIFICATION and self.exposure:
            raise ParameterError(
                "An exposure needs a regression with a Poisson, gamma or Tweedie objective."
            )
        if self.event is not None and (self.task != REGRESSION or self.exposure):
            raise ParameterError("A time to an event has neither classes nor an exposure.")
        if self.event is not None and self.event in (self.target, self.weight, self.group):
            raise ParameterError(
                f"The event {self.event!r} cannot also be the time, weight or group."
            )
        if not self.feature_names:
            raise ParameterError("There is no feature to train on. Choose at least one.")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (*self.features, *(name for name, _ in self.formulas))

    def with_formulas(self, formulas: Mapping[str, str]) -> Self:
        return replace(self, formulas=tuple(formulas.items()))
