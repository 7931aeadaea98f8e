"""Scoring or checking a file of any length, in chunks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Floats
from ebm_engine.data import writing_csv
from ebm_engine.evaluation.drift.check import DataCheck
from ebm_engine.evaluation.drift.tally import Tally
from ebm_engine.evaluation.measuring import Measuring
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    Bins,
    Metrics,
    Model,
    ReadOptions,
    outdated_remarks,
)
from ebm_engine.scoring import (
    Chunk,
    Chunks,
    Outputs,
    ReasonStyle,
    Tell,
    added_columns,
    checked_reasons,
    input_names,
    score,
)
from ebm_engine.text import count

MoreColumns = Callable[[Bins], pd.DataFrame]


@dataclass(frozen=True)
class ScoredFile:
    """A ScoredFile sums up the scoring of one file.

    `notes` say how the file was read, and `warnings` what to look into beyond the check. `metrics`
    come from `measured_rows` rows, and are None if no row has a usable target.
    """

    rows: int
    notes: list[str]
    warnings: list[str]
    check: DataCheck
    metrics: Metrics | None
    measured_rows: int

    def as_dict(self) -> dict[str, Any]:
        """Turn the record into plain values, for JSON."""
        return {**vars(self), "check": self.check.as_dict()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "check": DataCheck.from_dict(stored["check"])})


def _quietly(done: int, total: int) -> None:
    """Ignore the progress, for when nobody watches it."""


class ScoredChunk(NamedTuple):
    """A ScoredChunk is a chunk with its outputs.

    `added` has the columns that go beside the chunk's own cells.
    """

    chunk: Chunk
    outputs: Outputs
    added: pd.DataFrame

    def as_written(self) -> pa.Table:
        cells, added = self.chunk.cells, self.added
        names = [*input_names(cells.column_names, added.columns), *added.columns]
        return pa.table([*cells.columns, *(pa.array(one) for _, one in added.items())], names=names)


def score_chunks(
    model: Model,
    chunks: Chunks,
    reasons: int,
    take: Callable[[ScoredChunk], object],
    tell: Tell = _quietly,
    offset: Floats | None = None,
    style: ReasonStyle | None = None,
    more: MoreColumns | None = None,
) -> ScoredFile:
    """Hand each scored chunk to `take`, while checking and measuring the rows.

    `tell(done_rows, total_rows)` is called between chunks, and may raise to cancel. An `offset`
    has a line for each row of the source. `more` gives further columns, such as a scorecard's.
    """
    reasons = checked_reasons(model, reasons, style)
    chunks.file.refuse_absent()
    tally, measuring, unscored = Tally(model), Measuring(model), 0
    for chunk in chunks.read(2 + len(model.intercept) + 4 * reasons, tell):
        outputs = score(model, chunk.frame, None if offset is None else offset[chunk.rows])
        added = added_columns(outputs, reasons, style)
        take(ScoredChunk(chunk, outputs, added.join(more(outputs.bins)) if more else added))
        tally.add(chunk.frame, outputs.bins)
        measuring.add(outputs)
        unscored += int(np.isnan(outputs.scores[:, 0]).sum())
    check, (metrics, remarks) = tally.finish(), measuring.finish()
    warnings = chunks.file.cells.notes.sentences(only_doubts=True)
    notes = [note for note in chunks.file.cells.notes.sentences() if note not in warnings]
    if model.schema.needs_init_score and offset is None:
        warnings.append(WITHOUT_INIT_SCORE)
    warnings += outdated_remarks(model)
    if unscored and (exposure := model.schema.exposure):
        cause = f"{exposure.name!r} is missing or negative"
        warnings.append(f"{count(unscored, 'row')} got no prediction, as {cause}.")
    return ScoredFile(chunks.rows, notes, warnings + remarks, check, metrics, measuring.rows)


def score_file(
    model: Model,
    path: Path,
    options: ReadOptions,
    out: Path,
    reasons: int = 0,
    tell: Tell = _quietly,
    style: ReasonStyle | None = None,
    more: MoreColumns | None = None,
) -> ScoredFile:
    """Write the file's own cells, and then the scores, to `out`: all of it or nothing."""
    chunks = Chunks(model, path, options, target=True)
    with writing_csv(out) as write:
        return score_chunks(
            model,
            chunks,
            reasons,
            lambda one: write(one.as_written()),
            tell,
            style=style,
            more=more,
        )


def check_chunks(model: Model, chunks: Chunks) -> DataCheck:
    """Say how a file differs from the training rows. Columns that it lacks are listed."""
    tally = Tally(model)
    for chunk in chunks.read(0, _quietly):
        tally.add(chunk.frame)
    return tally.finish(chunks.file.absent, chunks.file.spare)
