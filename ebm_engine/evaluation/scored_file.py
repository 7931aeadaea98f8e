"""Scoring or checking a file of any length, in chunks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from ebm_engine.data import ReadOptions, writing_csv
from ebm_engine.evaluation.drift.check import DataCheck
from ebm_engine.evaluation.drift.tally import Tally
from ebm_engine.evaluation.measuring import Measuring
from ebm_engine.evaluation.metrics import Metrics
from ebm_engine.model import Model
from ebm_engine.scoring import (
    Chunks,
    Tell,
    checked_reasons,
    count_unscored,
    features_of,
    scored_columns,
    unscored_remarks,
    with_exposure,
)


@dataclass(frozen=True)
class ScoredFile:
    """`notes` say how the file was read, and `warnings` what to look into beyond the check.

    `metrics` come from `measured_rows` rows, and are None if no row has a usable target.
    """

    rows: int
    notes: list[str]
    warnings: list[str]
    check: DataCheck
    metrics: Metrics | None
    measured_rows: int

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {**vars(self), "check": self.check.as_dict()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "check": DataCheck.from_dict(stored["check"])})


def _quietly(done: int, total: int) -> None:
    """For when nobody watches the progress."""


def score_file(
    model: Model,
    path: Path,
    options: ReadOptions,
    out: Path,
    reasons: int = 0,
    tell: Tell = _quietly,
) -> ScoredFile:
    """Write the file's own cells, and then the scores, to `out`: all of it or nothing.

    `tell(done_rows, total_rows)` is called between chunks, and may raise to cancel.
    """
    reasons = checked_reasons(model, reasons)
    chunks = Chunks(model, path, options, target=True)
    chunks.file.refuse_absent()
    tally, measuring, unscored = Tally(model), Measuring(model), 0
    with writing_csv(out) as write:
        for cells, frame in chunks.read(2 + len(model.intercept) + 4 * reasons, tell):
            features = features_of(model, frame)
            bins = model.bins(features)
            scores = with_exposure(model, frame, model.scores(bins, len(frame)))
            write(_with_input(cells, scored_columns(model, features, bins, scores, reasons)))
            tally.add(frame, bins)
            measuring.add(frame, scores)
            unscored += count_unscored(scores)
        check, (metrics, remarks) = tally.finish(), measuring.finish()
    doubts = chunks.file.cells.notes.sentences(only_doubts=True)
    notes = [note for note in chunks.file.cells.notes.sentences() if note not in doubts]
    warnings = doubts + unscored_remarks(model, unscored) + remarks
    return ScoredFile(chunks.rows, notes, warnings, check, metrics, measuring.rows)


def check_file(model: Model, path: Path, options: ReadOptions, tell: Tell = _quietly) -> DataCheck:
    """How the file differs from the training rows. Columns that it lacks are listed."""
    chunks, tally = Chunks(model, path, options, target=False), Tally(model)
    for _, frame in chunks.read(0, tell):
        tally.add(frame)
    return tally.finish(chunks.file.absent, chunks.file.spare)


def _with_input(cells: pa.Table, scored: pd.DataFrame) -> pa.Table:
    """The file's cells as they were, then the scores. A clashing input column gets a prefix."""
    taken, names = {*cells.column_names, *scored.columns}, []
    for name in cells.column_names:
        new = name
        while name in scored.columns and new in taken:
            new = f"input_{new}"
        names.append(new)
    added = [pa.array(column) for _, column in scored.items()]
    return pa.table([*cells.columns, *added], names=[*names, *scored.columns])
