"""Training settings, checked once."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from numbers import Integral, Real
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    MAX_BINS,
    USUAL_OBJECTIVE,
    LogLoss,
    Model,
    is_automatic,
    is_for_survival,
)
from ebm_engine.training.cuts import METHODS

SCHEDULES, OUTLIER_CHOICES = ("fast", "cyclic"), ("auto", "keep")
MAX_INTERACTION_BINS = 255  # a pair's cell must fit 16 bits
MAX_BAGS = 1024
# The parameters that have an entry for each feature.
BY_FEATURE = ("feature_types", "monotone_constraints", "smoothness", "bands", "special")
MULTIPLE = re.compile(r"(\d+(?:\.\d+)?)x")

_WHOLE_NUMBER_RANGES = {
    "max_bins": (3, MAX_BINS),
    "max_interaction_bins": (3, MAX_BINS),
    "outer_bags": (1, MAX_BAGS),
    "max_rounds": (0, None),
    "early_stopping_rounds": (0, None),
    "min_samples_leaf": (1, None),
    "max_leaves": (2, None),
}


@dataclass(frozen=True)
class TrainingSettings:
    """TrainingSettings hold the estimators' parameters, which their docstring explains.

    The last two are no parameters. `kept_pairs` names pairs that a model is given whatever they
    gain, as far as its features, `exclude`, and a count or a list in `interactions` allow.
    `kept_from` is a model whose `kept_terms` are taken as they are.
    """

    feature_names: Any = None
    feature_types: Any = None
    max_bins: int = 256
    max_interaction_bins: int = 64
    interactions: Any = "auto"
    exclude: Any = None
    validation_size: float = 0.125
    outer_bags: int = 16
    learning_rate: float | None = None
    max_rounds: int = 50_000
    early_stopping_rounds: int = 40
    early_stopping_tolerance: float = 1e-4
    min_samples_leaf: int = 1
    max_leaves: int = 3
    monotone_constraints: Any = None
    binning: str = "quantile"
    schedule: str = "fast"
    n_jobs: int | None = -1
    random_state: Any = 0
    objective: str | None = None
    class_weight: Any = None
    outliers: str = "auto"
    formulas: Any = None
    smoothness: Any = None
    bands: Any = None
    special: Any = None
    intervals: bool = False
    horizon: float | None = None
    kept_pairs: Sequence[Sequence[str]] = ()
    kept_from: Model | None = None

    def __post_init__(self) -> None:
        for name in (*BY_FEATURE, "class_weight"):
            if isinstance(given := getattr(self, name), pd.Series):  # by label, as a dict is
                object.__setattr__(
                    self, name, given.astype(object).where(given.notna(), None).to_dict()
                )
        for name, (low, high) in _WHOLE_NUMBER_RANGES.items():
            value = getattr(self, name)
            fits = _is_whole(value) and value >= low and (high is None or value <= high)
            bounds = f"of {low} or more" if high is None else f"from {low} to {high:,}"
            self._require(name, fits, f"a whole number {bounds}")
            object.__setattr__(self, name, int(value))
        rate, size = self.learning_rate, self.validation_size
        tolerance = self.early_stopping_tolerance
        self._require(
            "learning_rate",
            rate is None or (_is_real(rate) and 0 < rate <= 1),
            "above 0 and at most 1",
        )
        self._require(
            "validation_size",
            _is_real(size) and size >= 0 and (size < 1 or _is_whole(size)),
            "a share from 0 to below 1, or a number of rows",
        )
        self._require(
            "early_stopping_tolerance", _is_real(tolerance) and abs(tolerance) < 1, "below 1"
        )
        self._require("schedule", self.schedule in SCHEDULES, "'fast' or 'cyclic'")
        self._require("outliers", self.outliers in OUTLIER_CHOICES, "'auto' or 'keep'")
        self._require("binning", self.binning in METHODS, f"one of {', '.join(METHODS)}")
        jobs = self.n_jobs
        self._require(
            "n_jobs", jobs is None or (_is_whole(jobs) and jobs != 0), "a whole number, not 0"
        )
        self._require(
            "interactions",
            _is_pair_choice(self.interactions),
            "'auto', a count, a fraction, a multiple such as '3x', or a list of pairs",
        )
        weight = self.class_weight
        self._require(
            "class_weight",
            isinstance(weight, dict | None) or (isinstance(weight, str) and weight == "balanced"),
            "'balanced' or a dict",
        )
        self._require("intervals", isinstance(self.intervals, bool | np.bool_), "True or False")
        self._require(
            "validation_size",
            size > 0 or not self.intervals,
            "above 0 for intervals, which are measured on the rows that it leaves out",
        )
        if isinstance(horizon := cast(Any, self.horizon), timedelta):
            object.__setattr__(self, "horizon", horizon := horizon.total_seconds())
        self._require("horizon", horizon is None or (_is_real(horizon) and horizon >= 0), "a time")
        seed = self.random_state
        self._require(
            "random_state",
            seed is None or _is_whole(seed) or hasattr(seed, "bytes"),
            "None, a whole number or a NumPy random generator",
        )

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise ParameterError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")

    @property
    def rate(self) -> float:
        if self.learning_rate is None:
            return 0.5 if self.schedule == "fast" else 0.05
        return float(self.learning_rate)

    @property
    def chooses_link(self) -> bool:
        return is_automatic(self.objective)

    @property
    def seeks_formulas(self) -> bool:
        return is_automatic(self.formulas)

    def padded(self, columns: int, formulas: int) -> Self:
        """Let a list that has an entry for each of the columns say nothing of the formulas."""
        lists: dict[str, Any] = {
            name: [*entries, *[None] * formulas]
            for name in BY_FEATURE
            if hasattr(entries := getattr(self, name), "__len__")
            and not isinstance(entries, str | Mapping)
            and len(entries) == columns
        }
        return replace(self, **lists) if formulas else self

    def for_task(self, classifying: bool) -> Self:
        """Name the task's usual objective, if the user named none."""
        usual = LogLoss.objective if classifying else USUAL_OBJECTIVE
        return self if self.objective is not None else replace(self, objective=usual)

    def parameters(self, classifying: bool) -> dict[str, Any]:
        """Copy the settings as the task's estimator takes them."""
        own = "horizon" if is_for_survival(self.objective) else "intervals"
        others = {"kept_pairs", "kept_from", "class_weight", "horizon", "intervals"}
        others.remove("class_weight" if classifying else own)
        names = sorted({one.name for one in fields(self)} - others)
        return {name: deepcopy(getattr(self, name)) for name in names}

    def generator(self) -> np.random.Generator:
        seed = self.random_state
        if hasattr(seed, "bytes"):
            seed = int.from_bytes(seed.bytes(8), "little")
        return np.random.default_rng(None if seed is None else int(seed) % 2**64)


def _is_real(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_whole(value: Any) -> bool:
    return _is_real(value) and (isinstance(value, Integral) or float(value).is_integer())


def _is_pair_choice(value: Any) -> bool:
    if isinstance(value, str):
        return value == "auto" or MULTIPLE.fullmatch(value) is not None
    if _is_real(value):
        return bool(value >= 0 and (value < 1 or _is_whole(value)))
    return value is None or hasattr(value, "__len__")
