"""Putting questions to a file: where a model is off on it, and how two sets of its rows differ."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags
from ebm_engine.data import (
    LeftOut,
    Request,
    Rows,
    Source,
    column_rules,
    find_column,
    parse_condition,
    rows_meeting,
)
from ebm_engine.errors import DataError, warn
from ebm_engine.evaluation.change import Question, Side, ledger_of, table_weights
from ebm_engine.evaluation.measuring import has_target, known_targets, unweighted_remark
from ebm_engine.evaluation.performance.experience import Experience, experience_of
from ebm_engine.model import WITHOUT_INIT_SCORE, ColumnRule, Model, ReadOptions
from ebm_engine.scoring import Chunks, score, score_rows, warn_of_novelty
from ebm_engine.text import count, listing


class JudgedFile:
    """A JudgedFile is read as for scoring, and gives any of its other columns too.

    Every array has an entry for each row that the reading options keep.
    """

    def __init__(self, model: Model, source: Source, options: ReadOptions) -> None:
        self._model, self._options = model, options
        chunks = Chunks(model, source, options, target=True)
        self._file = chunks.file
        self._file.refuse_absent()
        frames = [chunk.frame for chunk in chunks.read(0, lambda done, total: None)]
        if not frames:
            raise DataError("The file has no rows.")
        self.frame = pd.concat(frames, ignore_index=True)
        self.outputs = score(model, self.frame)
        self.weights = table_weights(model, self.frame)
        self.values = known_targets(model, self.frame)

    def warn_of_doubts(self) -> None:
        model = self._model
        for doubt in self._file.cells.notes.sentences(only_doubts=True):
            warn(doubt)
        warn_of_novelty(model, self.frame, self.outputs.bins)
        if model.schema.needs_init_score:
            warn(WITHOUT_INIT_SCORE)
        if model.schema.weight and self.weights is None:
            warn(unweighted_remark(model.schema.weight))

    @property
    def names(self) -> list[str]:
        return [*self.frame.columns, *self._file.spare]

    def column(self, name: str) -> pd.Series:
        if (name := find_column(name, self.names)) in self.frame:
            return self.frame[name]
        cells = self._file.cells
        rule = column_rules(cells, self._options).get(name, ColumnRule())
        (typed,) = self._file.reader.read(
            [Request(name, cells.columns[cells.names.index(name)], rule)]
        )
        return typed[self._file.kept].reset_index(drop=True).rename(name)

    def meeting(self, conditions: Sequence[str]) -> Flags:
        """Mark the rows that meet all the conditions, such as "date >= 2024-11-01"."""
        chosen = np.full(len(self.frame), True)
        for condition in conditions:
            column = self.column(parse_condition(condition, self.names)[0])
            chosen &= rows_meeting(column.to_frame(), condition, self._file.reader.notations)
        if not chosen.any():
            raise DataError(f"No row has {' and '.join(conditions)}.")
        return chosen

    def sides(self, question: Question, selections: Sequence[Flags]) -> list[Side]:
        ledger = ledger_of(question, self.outputs, self.weights, self.values)
        sides = [ledger.side(chosen) for chosen in selections]
        if lost := sum(int(one.sum()) for one in selections) - sum(one.rows for one in sides):
            warn(f"The change leaves out {count(lost, 'row')} without a usable exposure or weight.")
        return sides

    def experience(self, klass: int) -> tuple[Experience, Flags]:
        rows, usable = self.known_rows()
        return experience_of(rows, score_rows(self._model, rows), klass), usable

    def known_rows(self) -> tuple[Rows, Flags]:
        """Give the rows that can be measured, and mark them."""
        model, frame, left_out = self._model, self.frame, LeftOut()
        if not has_target(model, frame):
            absent = [one.name for one in model.schema.target.columns if one.name not in frame]
            wanted = listing(absent) or "a named target"
            raise DataError(f"Judging needs what happened, and the file lacks {wanted}.")
        rows = Rows(
            frame, model.schema, self.values, model.classes, self.weights, self.outputs.offset
        )
        usable = left_out.usable(rows, frame[model.target_name])
        if not usable.any():
            raise DataError(" ".join(["No row can be used.", *left_out.sentences(model)]))
        for sentence in left_out.sentences(model):
            warn(sentence)
        return rows.take(usable), usable
