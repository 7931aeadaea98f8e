"""Reading a new file as the training file was read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ebm_engine.data import (
    IN_MEMORY,
    Cells,
    ColumnReader,
    ColumnRule,
    LimitError,
    Limits,
    Reading,
    ReadOptions,
    Request,
    Storage,
    Table,
    column_rules,
    find_column,
    matching_column,
    parse_condition,
    read_cells,
    rows_meeting,
    rows_to_keep,
)
from ebm_engine.errors import DataError, EBMError
from ebm_engine.model import Model
from ebm_engine.scoring.outcomes import outcome_sources
from ebm_engine.scoring.sources import Source, Training
from ebm_engine.text import count, near_match

_MOST_NAMED = 10


class NewFile:
    """A file's cells, and the model's columns among them.

    `absent` lists the needed columns that it lacks, and `spare` the columns that are not needed.
    `kept` marks the rows that the user's conditions leave.
    """

    def __init__(
        self, model: Model, path: Path, options: ReadOptions, storage: Storage, *, target: bool
    ) -> None:
        self._training = Training(model)
        needed = self._training.needed()
        self.cells = cells = _cells_with(needed, path, options, self._training.options, storage)
        wanted = {s.name: s for s in (*(outcome_sources(model) if target else ()), *needed)}
        self._found = {name: matching_column(name, cells.names) for name in wanted}
        self._sources = [source for name, source in wanted.items() if self._found[name]]
        self.absent = [source.name for source in needed if not self._found[source.name]]
        self.spare = [name for name in cells.names if name not in self._found.values()]
        self._rules = column_rules(cells, options)
        self.kept = rows_to_keep(cells, options)
        self.reader = ColumnReader(
            cells, replace(options, merge_levels=False), self._training.habits
        )

    def refuse_absent(self) -> None:
        if self.absent:
            shown, more = self.absent[:_MOST_NAMED], len(self.absent) - _MOST_NAMED
            named = ", ".join(f"{name!r}{near_match(name, self.spare)}" for name in shown)
            rest = f" and {more:,} more" if more > 0 else ""
            raise DataError(f"The model needs the column(s) {named}{rest}.")

    def columns(self) -> Iterator[tuple[str, pd.Series]]:
        """One whole column at a time, so that how a cell is read never depends on a chunk."""
        names = [name for source in self._sources for name in (source.name, *source.parts)]
        conditions = _conditions_by_column(self._training.options.leave_out, names)
        for source in self._sources:
            for name, column in source.columns(self._typed(source)).items():
                for condition in conditions.get(name, ()):
                    self._note_rows_unlike_training(column.to_frame(name), condition)
                yield name, column

    def _typed(self, source: Source) -> pd.Series:
        found = find_column(source.name, self.cells.names)
        missing = (*source.missing, *self._rules.get(found, ColumnRule()).missing)
        cells = self.cells.columns[self.cells.names.index(found)]
        rule = ColumnRule(source.type, missing=missing)
        return self.reader.read([Request(source.name, cells, rule, source.unit)])[0]

    def _note_rows_unlike_training(self, frame: pd.DataFrame, condition: str) -> None:
        try:
            rows = int((rows_meeting(frame, condition) & self.kept).sum())
        except EBMError:  # it compared levels by an order that scoring does not keep
            return
        if rows:
            remark = (
                f"Training left out rows where {condition}. "
                f"{count(rows, 'row')} like that got a prediction."
            )
            self.cells.notes.add(remark, doubt=True)


def read_for_scoring(
    model: Model, path: Path, options: ReadOptions, *, target: bool = False
) -> tuple[Table, Cells]:
    """The model's columns, typed as in training, and the file's own cells.

    With `target`, the frame also has the target and weight columns, if the file does.
    """
    file = NewFile(model, path, options, IN_MEMORY, target=target)
    file.refuse_absent()
    cells = file.cells
    frame = pd.DataFrame(dict(file.columns()), index=pd.RangeIndex(cells.rows))
    if not file.kept.all():
        frame = frame[file.kept].reset_index(drop=True)
        cells.columns = [column.filter(file.kept) for column in cells.columns]
    notes = cells.notes.sentences(), cells.notes.sentences(only_doubts=True)
    return Table(frame, *notes, Reading(options, cells.form, file.reader.units)), cells


def _cells_with(
    needed: list[Source], path: Path, options: ReadOptions, trained: ReadOptions, storage: Storage
) -> Cells:
    """The file in the layout that it shows or, if that lacks columns, in the training file's."""
    layout: dict[str, Any] = {
        name: getattr(trained, name)
        for name in ("encoding", "separator", "header_row", "sheet")
        if getattr(options, name) is None and getattr(trained, name) is not None
    }
    attempts = [{}, *({name: value} for name, value in layout.items())]
    failures, lacking = [], []
    for attempt in attempts + [layout] * (len(layout) > 1):
        try:
            cells = read_cells(
                path, replace(options, **attempt), Limits.from_environment(), storage
            )
        except LimitError:
            raise
        except DataError as error:
            failures.append(error)
            continue
        absent = sum(matching_column(source.name, cells.names) is None for source in needed)
        if not absent:
            return cells
        if absent < len(needed) or not failures:
            lacking.append((absent, cells))
    if not lacking:
        raise failures[0]
    return min(lacking, key=lambda tried: tried[0])[1]


def _conditions_by_column(conditions: Sequence[str], names: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for condition in conditions:
        try:
            found.setdefault(parse_condition(condition, names)[0], []).append(condition)
        except EBMError:  # it was about a column that scoring does not need
            continue
    return found
