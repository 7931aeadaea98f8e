"""The rows that a model is validated on, and what is known of where they came from."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags
from ebm_engine.data import (
    Rows,
    find_column,
)
from ebm_engine.evaluation import (
    Experience,
    Performance,
    experience_of,
    find_all,
    ranking_table,
)
from ebm_engine.model import Finding, HoldoutMetrics, Model
from ebm_engine.scoring import Outputs, score_rows
from ebm_engine.studies.experiment import on_test_rows


@dataclass(frozen=True)
class Origin:
    """An Origin describes a file or a frame. Only a file has a `name` and a `sha256`.

    `left_out` counts the unusable rows by their fault, `notes` are the reader's, and `reasons` say
    why a column looks unfit to be a feature.
    """

    rows: int
    columns: Sequence[str]
    table_hash: str | None = None
    name: str | None = None
    sha256: str | None = None
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Sample:
    """A Sample is the training or the test `rows`. Their `table` has every column of the user's."""

    model: Model
    rows: Rows
    table: pd.DataFrame
    origin: Origin

    def column(self, name: str) -> pd.Series:
        return self.table[find_column(name, self.table.columns)]

    @cached_property
    def outputs(self) -> Outputs:
        return score_rows(self.model, self.rows)

    @cached_property
    def performance(self) -> Performance:
        return Performance(self.model, self.rows)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Tabulate the metrics with their intervals, and Gini and KS unless classes are many."""
        found = [self.performance.metrics()]
        if not (self.model.is_multiclass or self.model.is_survival):
            found.append(ranking_table(self.experience(int(self.model.is_binary))))
        return pd.concat(found)

    def experience(self, klass: int) -> Experience:
        return experience_of(self.rows, self.outputs, klass)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Evidence is a model with whichever of its rows are at hand."""

    model: Model
    training: Sample | None = None
    test: Sample | None = None

    @property
    def samples(self) -> list[Sample]:
        return [one for one in (self.training, self.test) if one]

    @property
    def is_test_given(self) -> bool:
        """Say whether the test rows came apart from the training table, on the user's word."""
        return bool(self.test and not (self.training and self.training.origin is self.test.origin))

    @property
    def is_same_table(self) -> bool | None:
        """Say whether the table is the one that trained the model, or None if that is unknown."""
        recorded = self.model.provenance and self.model.provenance.table
        if not (recorded and self.training and self.training.origin.table_hash):
            return None
        return recorded == self.training.origin.table_hash

    @cached_property
    def are_training_rows(self) -> bool:
        """Say whether the training rows fill each bin as those that trained the model did.

        That still holds if the table has gained a column, and it needs no recorded hash.
        """
        if self.training is None:
            return False
        bins = self.training.outputs.bins
        return bool(self.is_same_table) or all(
            bins[feature].min() >= 0
            and np.array_equal(np.bincount(axis[bins[feature]], minlength=len(counts)), counts)
            for feature, (axis, counts) in self.model.training_counts.items()
        )

    @property
    def doubt(self) -> str:
        """Say why the test figures may not be honest ones, if there is a reason."""
        if self.training and not self.are_training_rows:
            differs = "The table differs from the one that trained the model, and its "
            return (differs if self.is_same_table is False else "The ") + (
                "training rows are not those that the model learned from."
                + " The model may have seen the test rows, which would flatter it."
                * bool(self.test)
            )
        if self.test and self.is_test_given and self.repeated_rows == len(self.test.rows):
            return "Every test row is also among the training rows, which flatters the model."
        return ""

    @cached_property
    def repeated_rows(self) -> int:
        """Count the test rows whose features and target are exactly those of a training row."""
        if not (self.training and self.test):
            return 0
        training, test = (
            pd.util.hash_pandas_object(
                pd.DataFrame(
                    {at: _comparable(one.outputs.column(at)) for at in self.model.used_features}
                    | {-1: one.rows.values}
                ),
                index=False,
            )
            for one in self.samples
        )
        return int(test.isin(training).sum())

    @cached_property
    def measured(self) -> HoldoutMetrics | None:
        """Measure the model and having no model on the test rows, or else give what it recorded."""
        if self.test is None:
            return self.model.test_metrics
        fresh = replace(self.model, test_metrics=None)
        return on_test_rows(fresh, (self.training or self.test).rows, self.test.rows)

    @cached_property
    def findings(self) -> tuple[Finding, ...] | None:
        """Give the model's findings. A model that was fitted in Python is searched here."""
        if self.model.findings is not None or self.training is None:
            return self.model.findings
        return tuple(find_all(self.model, self.training.rows))


def _comparable(column: pd.Series) -> np.ndarray:
    """One table may hold as whole numbers what the other holds as floats."""
    is_number = pd.api.types.is_numeric_dtype(column)
    return column.to_numpy(np.float64, na_value=np.nan) if is_number else column.to_numpy(object)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def evidence_by_roles(
    model: Model, rows: Rows, table: pd.DataFrame, origin: Origin, training: Flags, test: Flags
) -> Evidence:
    """Part one table into its training and test rows."""
    samples = (
        Sample(model, rows.take(chosen), table[chosen], origin) if chosen.any() else None
        for chosen in (training, test)
    )
    return Evidence(model, *samples)
